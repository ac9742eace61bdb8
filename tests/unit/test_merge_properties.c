/* Random jobs. The loop's index is the seed, and Check prints it with a failure. */
#include "tests/unit/spool.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEEDS 25
#define NODES 3
#define STEPS 8

static const char *const node_names[NODES] = {"n1", "n2", "n3"};
static struct error error;

/* Times are whole milliseconds of the job. A step runs on the first `nodes` nodes. */
struct plan {
    int span_ms;
    struct {
        int start_ms, end_ms, nodes;
        double cores, memory_bytes;
    } steps[STEPS];
};

struct clocks {
    double steady_ahead_s[NODES], wall_ahead_s[NODES];
    double wall_jump_s; /* between one step and the next */
};

struct run {
    struct recorder *recorder;
    int step, node, at_ms;
};

static int below(int limit)
{
    return (int)(lrand48() % limit);
}

static struct plan make_plan(int seed)
{
    srand48(seed);
    struct plan plan = {.span_ms = 100 + below(seed % 3 ? 20000 : 3000000)};
    for (int i = 0; i < STEPS; i++) {
        plan.steps[i].start_ms = below(plan.span_ms - 1);
        int room_ms = plan.span_ms - plan.steps[i].start_ms;
        plan.steps[i].end_ms = plan.steps[i].start_ms + 1 + below(room_ms) / (1 + below(8));
        plan.steps[i].nodes = 1 + below(NODES);
        plan.steps[i].cores = drand48() / 4;
        plan.steps[i].memory_bytes = 1 + below(1 << 30);
    }
    return plan;
}

static double steady_s(const struct clocks *clocks, int node, int at_ms)
{
    return SPOOL_START_S + clocks->steady_ahead_s[node] + at_ms / 1000.0;
}

static struct run start_run(struct spool *spool, const struct plan *plan,
                            const struct clocks *clocks, int step, int node)
{
    char name[16];
    snprintf(name, sizeof name, "%d", step);
    int at_ms = plan->steps[step].start_ms;
    struct step_start start = spool_step(node_names[node], name, steady_s(clocks, node, at_ms));
    start.wall_s =
        SPOOL_WALL_S + at_ms / 1000.0 + clocks->wall_ahead_s[node] + step * clocks->wall_jump_s;
    start.memory_method = "processes";
    if (node == 0)
        spool_launch(spool, "n1", name, start.steady_s, plan->steps[step].nodes);
    return (struct run){recorder_open(spool->folder, &start), step, node, at_ms};
}

/* Takes one sample of a random length. Returns whether the step goes on. */
static bool advance(struct run *run, const struct plan *plan, const struct clocks *clocks)
{
    int end_ms = plan->steps[run->step].end_ms;
    int length_ms = (int)fmin(1 + below(plan->span_ms / (1 + below(200)) + 1), end_ms - run->at_ms);
    double from_s = steady_s(clocks, run->node, run->at_ms);
    run->at_ms += length_ms;
    double to_s = steady_s(clocks, run->node, run->at_ms);
    struct recorder *recorder = run->recorder;
    recorder_add(recorder, METRIC_CPU_USER, NULL, from_s, to_s,
                 plan->steps[run->step].cores * length_ms / 1000);
    recorder_add(recorder, METRIC_WRITE_BYTES, NULL, from_s, to_s, 7.0 * length_ms);
    recorder_add(recorder, METRIC_MEMORY, NULL, from_s, to_s, plan->steps[run->step].memory_bytes);
    recorder_add(recorder, METRIC_NET_RX_BYTES, "eth0", from_s, to_s, length_ms);
    if (run->at_ms == end_ms)
        spool_end(recorder, to_s);
    else if (recorder_tick(recorder, to_s, below(10) == 0, &error) < 0)
        ck_abort_msg("%s", error.text);
    return run->at_ms < end_ms;
}

/* The steps' samples are split at random, and their writes interleave in any order. */
static void record(struct spool *spool, const char *name, const struct plan *plan,
                   const struct clocks *clocks)
{
    spool_open(spool, name, NODES, plan->span_ms / 1000.0);
    struct run runs[STEPS * NODES];
    int count = 0;
    for (int step = 0; step < STEPS; step++)
        for (int node = 0; node < NODES && node < plan->steps[step].nodes; node++)
            runs[count++] = start_run(spool, plan, clocks, step, node);
    while (count > 0) {
        struct run *run = &runs[below(count)];
        if (!advance(run, plan, clocks))
            *run = runs[--count];
    }
    spool_merge(spool);
}

struct totals {
    double cpu_s, write_bytes, peak_bytes, rx_bytes;
};

/* Goes through the plan from each start or end of a step to the next. */
static struct totals expect(const struct plan *plan, int node)
{
    struct totals totals = {0};
    for (int at_ms = 0, next_ms; at_ms < plan->span_ms; at_ms = next_ms) {
        double cores = 0, memory_bytes = 0;
        int running = 0;
        next_ms = plan->span_ms;
        for (int i = 0; i < STEPS; i++) {
            if (plan->steps[i].nodes <= node || plan->steps[i].end_ms <= at_ms)
                continue;
            bool started = plan->steps[i].start_ms <= at_ms;
            next_ms = (int)fmin(next_ms, started ? plan->steps[i].end_ms : plan->steps[i].start_ms);
            running += started;
            cores += started * plan->steps[i].cores;
            memory_bytes += started * plan->steps[i].memory_bytes;
        }
        totals.cpu_s += cores * (next_ms - at_ms) / 1000;
        totals.write_bytes += 7.0 * running * (next_ms - at_ms);
        totals.rx_bytes += running ? next_ms - at_ms : 0;
        totals.peak_bytes = fmax(totals.peak_bytes, memory_bytes);
    }
    return totals;
}

static double of_node(const struct spool *spool, const char *what, int node)
{
    char sql[256];
    snprintf(sql, sizeof sql, "SELECT %s WHERE node_id = %d", what, node + 1);
    return spool_number(spool, sql);
}

START_TEST(totals_and_peaks_do_not_depend_on_how_samples_are_split_or_ordered)
{
    struct plan plan = make_plan(_i);
    struct spool spool;
    record(&spool, "spool", &plan, &(struct clocks){0});
    ck_assert_msg(spool.result.complete, "%s", spool.result.problem);
    for (int node = 0; node < NODES; node++) {
        struct totals totals = expect(&plan, node);
        ck_assert_double_eq_tol(of_node(&spool, "total(cpu_user_s) FROM sample", node),
                                totals.cpu_s, 1e-7);
        ck_assert_double_eq_tol(of_node(&spool, "total(cpu_user_s) FROM step_node", node),
                                totals.cpu_s, 1e-7);
        ck_assert_double_eq(of_node(&spool, "total(write_bytes) FROM sample", node),
                            totals.write_bytes);
        ck_assert_double_eq(of_node(&spool, "max(memory_bytes_max) FROM sample", node),
                            totals.peak_bytes);
        ck_assert_double_eq(
            of_node(&spool, "total(rx_bytes) FROM net_sample JOIN device ON id = device_id", node),
            totals.rx_bytes);
    }
    ck_assert_double_eq(spool_number(&spool, "SELECT count(*) FROM sample WHERE NOT coalesce("
                                             "cpu_user_s >= 0 AND write_bytes >= 0 AND "
                                             "memory_bytes <= memory_bytes_max, 0)"),
                        0);
}

START_TEST(series_do_not_depend_on_the_nodes_clocks)
{
    struct plan plan = make_plan(_i);
    struct clocks skewed = {.wall_jump_s = below(7200) - 3600};
    for (int node = 1; node < NODES; node++) {
        skewed.steady_ahead_s[node] = drand48() * 1e7;
        skewed.wall_ahead_s[node] = (drand48() - 0.5) * 1e5;
    }
    struct spool right, wrong;
    record(&right, "right", &plan, &(struct clocks){0});
    record(&wrong, "wrong", &plan, &skewed);
    static const char *const queries[] = {
        "SELECT elapsed_s FROM job",
        "SELECT start_time FROM job",
        "SELECT sum(start_s * step_id + end_s) FROM step_node",
        "SELECT sum(cpu_user_s * (bin + 1)) / max(bin + 1) FROM sample",
    };
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol(spool_number(&right, queries[i]), spool_number(&wrong, queries[i]),
                                1e-4);
}

/* A step of three records, each worth 2 s of CPU. Fills in where each ends. */
static void record_three(struct spool *spool, off_t ends[3])
{
    struct step_start start = spool_step("n1", "0", SPOOL_START_S);
    struct recorder *recorder = recorder_open(spool->folder, &start);
    for (int i = 0; i < 3; i++) {
        double to_s = SPOOL_START_S + 2 * (i + 1);
        recorder_add(recorder, METRIC_CPU_USER, NULL, to_s - 2, to_s, 2);
        if (i < 2)
            ck_assert_int_eq(recorder_tick(recorder, to_s, false, &error), 1);
        else
            spool_end(recorder, to_s);
        struct stat status;
        ck_assert_int_eq(stat(unit_path("spool/n1.part"), &status), 0);
        ends[i] = status.st_size;
    }
}

START_TEST(a_cut_at_any_byte_loses_only_what_follows_and_no_later_step)
{
    struct spool spool;
    off_t ends[3];
    spool_open(&spool, "spool", 1, 10);
    spool_launch(&spool, "n1", "0", SPOOL_START_S, 1);
    record_three(&spool, ends);
    for (off_t size = ends[2] - 1; size >= 0; size--) {
        ck_assert_int_eq(truncate(unit_path("spool/n1.part"), size), 0);
        spool_run(&spool, spool_step("n1", "1", SPOOL_START_S + 7), 1, 0.5, 1);
        spool_merge(&spool);
        ck_assert(!spool.result.complete);
        ck_assert_ptr_nonnull(strstr(spool.result.problem, "node n1 is cut short (step 0)"));
        double cpu_s = spool_number(&spool, "SELECT sum(cpu_user_s) FROM sample");
        ck_assert_double_eq_tol(cpu_s, 0.5 + 2 * (size >= ends[0]) + 2 * (size >= ends[1]), 1e-9);
    }
}

START_TEST(a_wrong_byte_anywhere_loses_one_record_and_is_noticed)
{
    struct spool spool;
    off_t ends[3];
    spool_open(&spool, "spool", 1, 6);
    record_three(&spool, ends);
    FILE *file = fopen(unit_path("spool/n1.part"), "r+e");
    ck_assert_ptr_nonnull(file);
    srand48(1);
    for (off_t at = 0; at < ends[2]; at++) {
        unsigned char right;
        ck_assert_int_eq(pread(fileno(file), &right, 1, at), 1);
        unsigned char wrong = right ^ (1 + below(255));
        ck_assert_int_eq(pwrite(fileno(file), &wrong, 1, at), 1);
        spool_merge(&spool);
        ck_assert_str_eq(spool_text(&spool, "SELECT status FROM node"), "partial");
        ck_assert_double_eq_tol(spool_number(&spool, "SELECT sum(cpu_user_s) FROM sample"), 4,
                                1e-9);
        ck_assert_int_eq(pwrite(fileno(file), &right, 1, at), 1);
    }
    fclose(file);
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, totals_and_peaks_do_not_depend_on_how_samples_are_split_or_ordered,
                        0, SEEDS);
    tcase_add_loop_test(tests, series_do_not_depend_on_the_nodes_clocks, 0, SEEDS);
    tcase_add_test(tests, a_cut_at_any_byte_loses_only_what_follows_and_no_later_step);
    tcase_add_test(tests, a_wrong_byte_anywhere_loses_one_record_and_is_noticed);
}
