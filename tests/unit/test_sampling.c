/* The bookkeeping of samples, fed with records as the kernel would write them. */
#include "sampler/events/budget.h"
#include "sampler/profile/collect.h"
#include "sampler/profile/sites.h"
#include "sampler/profile/tally.h"
#include "tests/unit/unit.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD_S 0.01

enum {
    FIRST_PID = 5000000, /* beyond any real one, so /proc has nothing to say */
    PROGRAM = 0x1000000,
    MPI = 0x2000000,
    LIBC = 0x3000000
};

static struct collector collector;
static struct tally tally;
static struct sites sites;
static struct marks marks;

static void setup(void)
{
    struct error error;
    code_init(&collector.code, classes_open("etc/classes.conf", &error));
    recent_restart(&collector.recent, 0, 0);
    collector.spaces.code = &collector.code;
}

static void teardown(void)
{
    collector_free(&collector);
    tally_free(&tally);
    sites_free(&sites);
}

static void process_start(int rank)
{
    static const char *const paths[] = {"/bin/solver", "/lib/libmpi.so.40", "/lib/libc.so.6"};
    struct space *space = spaces_get(&collector.spaces, FIRST_PID + rank);
    for (uint64_t i = 0; i < 3; i++)
        space_map(space, PROGRAM * (i + 1), PROGRAM, 0,
                  code_file_of(&collector.code, paths[i], i + 1, 0));
}

/* With `caller`, the sample is at the return from a system call. */
static void sample(int rank, double at_s, uint64_t address, uint64_t caller)
{
    struct {
        struct perf_event_header header;
        struct ring_sample body;
    } record = {{PERF_RECORD_SAMPLE, 0, sizeof record},
                {.address = address,
                 .pid = FIRST_PID + rank,
                 .tid = FIRST_PID + rank,
                 .steady_ns = (uint64_t)(at_s * 1e9),
                 .link = caller ? address : 0,
                 .stack = {42, LIBC + 8, caller},
                 .stack_bytes = sizeof record.body.stack}};
    collector_take(&collector, &record.header, &(struct record_origin){0, PERIOD_S, 1, 0});
}

static struct tally_spans settle(double now_s, double system_s)
{
    struct tally_spans spans = {.end_s = {now_s}, .count = 1};
    tally_prepare(&tally, &collector.recent, &collector.code, &marks);
    tally_add(&tally, &collector.recent, system_s, 256, &spans);
    sites_add(&sites, &collector.recent);
    recent_restart(&collector.recent, now_s, (double)collector.recent.offered);
    return spans;
}

enum column {
    OWN_S = 4,
    MPI_S = 8,
    SYSTEM_S = 10
};

struct sum {
    const char *phase;
    int rank; /* -1 for all */
    enum column column;
    double total;
};

static int row_sum(const struct row *row, void *user)
{
    struct sum *sum = user;
    if (strcmp(row->values[0].text, sum->phase) == 0 &&
        (sum->rank < 0 || row->values[2].number == FIRST_PID + sum->rank))
        sum->total += row->values[sum->column].number;
    return 0;
}

static double time_s(const char *phase, int rank, enum column column)
{
    struct rows rows = {0};
    struct sum sum = {phase, rank, column, 0};
    tally_rows(&tally, &rows);
    ck_assert_int_eq(rows_visit(rows.data, rows.size, row_sum, &sum), 0);
    rows_free(&rows);
    return sum.total;
}

START_TEST(yielding_for_mpi_is_mpi_time_and_other_kernel_time_is_not)
{
    /* For 10 s both ranks are in the kernel for 3 periods in 4: one reads, the other yields. */
    process_start(0);
    process_start(1);
    for (int i = 0; i < 250; i++) {
        sample(0, i * 4 * PERIOD_S, LIBC, PROGRAM);
        sample(1, i * 4 * PERIOD_S, LIBC, MPI);
    }
    ck_assert_double_eq_tol(settle(10, 15).mpi_s[0], 10, 0.01);
    ck_assert_double_eq_tol(time_s("", 0, OWN_S), 2.5, 0.01);
    ck_assert_double_eq_tol(time_s("", 0, SYSTEM_S), 7.5, 0.01);
    ck_assert_double_eq_tol(time_s("", 1, MPI_S), 10, 0.01);
    ck_assert_double_eq_tol(time_s("", 1, SYSTEM_S), 0, 0.01);
}
END_TEST

START_TEST(a_runtime_found_late_casts_doubt_until_that_time_is_outweighed)
{
    struct code *code = &collector.code;
    uint16_t number = code_file_of(code, "/bin/solver", 1, 0);
    struct code_file *file = &code->files[number];
    file->cpu_s = 10;
    code_settle(code);
    ck_assert_ptr_null(code_in_doubt(code));

    file->scanned = true;
    file->linked = (struct code_ranges){calloc(1, sizeof *file->linked.items), 1};
    file->linked.items->class = CLASS_MPI;
    ck_assert_ptr_eq(code_in_doubt(code), file);
    file->cpu_s = 1000;
    code_settle(code);
    ck_assert_ptr_null(code_in_doubt(code));
}
END_TEST

START_TEST(a_mark_that_arrives_late_still_splits_the_samples)
{
    process_start(0);
    for (int i = 0; i < 1000; i++)
        sample(0, (i + 0.5) * PERIOD_S, i < 300 ? PROGRAM : MPI, 0);
    marks = (struct marks){&(struct mark){3, 0}, 1, {"exchange"}, 1, 0};
    settle(10, 0);
    ck_assert_double_eq_tol(time_s("", 0, OWN_S), 3, 1e-4);
    ck_assert_double_eq_tol(time_s("exchange", 0, MPI_S), 7, 1e-4);
    ck_assert_double_eq(time_s("exchange", 0, OWN_S), 0);
}
END_TEST

START_TEST(countless_short_processes_keep_their_time_in_few_rows)
{
    for (int i = 0; i < 50000; i++) {
        sample(i, i * PERIOD_S, PROGRAM, 0);
        collector.spaces.now_s += 1000;
        spaces_sweep(&collector.spaces);
        if (i % 5000 == 4999)
            settle(i * PERIOD_S, 0);
    }
    ck_assert_uint_le(tally.count, 257);
    ck_assert_double_eq_tol(time_s("", -1, OWN_S), 50000 * PERIOD_S, 0.01);
}
END_TEST

START_TEST(memory_is_flat_and_shares_stay_right_over_endless_code)
{
    unsigned short random[3] = {0};
    size_t early_bytes = 0;
    for (int rank = 0; rank < 128; rank++)
        process_start(rank);
    for (int minute = 0; minute < 30; minute++) {
        for (int i = 0; i < 30000; i++) {
            /* A fifth in MPI, a fifth in the program's first 4 KiB and the rest all over it. */
            double choice = erand48(random);
            uint64_t offset = (uint64_t)nrand48(random) % (choice < 0.4 ? 4096 : PROGRAM);
            sample(i % 128, minute * 60 + i / 500.0, (choice < 0.2 ? MPI : PROGRAM) + offset, 0);
        }
        settle(minute * 60 + 60, 0);
        if (minute == 5)
            early_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
    }
    ck_assert_uint_le(mallinfo2().uordblks + mallinfo2().hblkhd, early_bytes + 65536);
    ck_assert_uint_le(sites.count, SITES_MOST);
    double first_s = 0;
    for (size_t i = 0; i < sites.count; i++)
        first_s +=
            sites.items[i].file == 1 && sites.items[i].offset < 4096 ? sites.items[i].cpu_s : 0;
    ck_assert_double_eq_tol(first_s / sites.cpu_s, 0.2, 0.01);
    ck_assert_double_eq_tol(time_s("", -1, MPI_S) / sites.cpu_s, 0.2, 0.01);
}
END_TEST

/* 128 ranks get 40 samples each. `slow` of them compute all the time, and the others for 60%. */
static void wide_node_sample(int slow)
{
    unsigned short random[3] = {1, 2, 3};
    for (int rank = 0; rank < 128; rank++) {
        process_start(rank);
        for (int i = 0; i < 40; i++)
            sample(rank, i * PERIOD_S, rank < slow || erand48(random) < 0.6 ? PROGRAM : MPI, 0);
    }
    settle(1, 0);
}

START_TEST(chance_makes_no_rank_of_a_wide_node_look_busier_and_hides_none_that_is)
{
    static const int slow[] = {0, 1, 16, 64};
    wide_node_sample(slow[_i]);
    double most = 0, mean = 0;
    for (int rank = 0; rank < 128; rank++) {
        double share = time_s("", rank, OWN_S) / (40 * PERIOD_S);
        most = fmax(most, share);
        mean += share / 128;
    }
    ck_assert_double_eq_tol(most, slow[_i] ? 1 : 0.6, 0.03);
    ck_assert_double_eq_tol(mean, 0.6 + 0.4 * slow[_i] / 128, 0.03);
}
END_TEST

START_TEST(a_node_has_one_rate_of_samples_whatever_its_ranks)
{
    for (int ranks = 4; ranks <= 512; ranks *= 2)
        for (int age_s = 1; age_s < 1000000; age_s *= 10)
            ck_assert_double_le(ranks / budget_period_s(age_s, ranks), 200);
    ck_assert_double_eq_tol(1 / budget_period_s(10, 2), 97, 1e-9);
    ck_assert_double_eq_tol(1 / budget_period_s(86400, 2), 7, 1e-9);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_checked_fixture(tests, setup, teardown);
    tcase_add_test(tests, yielding_for_mpi_is_mpi_time_and_other_kernel_time_is_not);
    tcase_add_test(tests, a_runtime_found_late_casts_doubt_until_that_time_is_outweighed);
    tcase_add_test(tests, a_mark_that_arrives_late_still_splits_the_samples);
    tcase_add_test(tests, countless_short_processes_keep_their_time_in_few_rows);
    tcase_add_test(tests, memory_is_flat_and_shares_stay_right_over_endless_code);
    tcase_add_loop_test(
        tests, chance_makes_no_rank_of_a_wide_node_look_busier_and_hides_none_that_is, 0, 4);
    tcase_add_test(tests, a_node_has_one_rate_of_samples_whatever_its_ranks);
}
