/* Makes the spool folder of a job that would take a cluster to run, by feeding the real recorder
 * from simulated nodes on simulated clocks, and merges it. */
#include "cli/job/publish.h"
#include "common/array.h"
#include "launch/clock.h"
#include "tests/bench/machine.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define START_WALL_S 1.79e9
#define LAUNCH_S 0.02
#define DISTINCT_NODES 1000

static const char usage[] =
    "usage: simulate [--nodes 1] [--seconds 86400] [--steps 1] [--cpus 128] [--tasks CPUS]\n"
    "                [--gpus 0] [--use 0.99] [--id 1000] [--deadline S]\n"
    "                SPOOL [FILE.sqlite | BASE]\n"
    "Records a batch job whose steps follow each other on all nodes into the new folder SPOOL.\n"
    "Past 1,000 nodes, parts are links to earlier ones. Then, or if SPOOL exists, merges it into\n"
    "FILE.sqlite; or ends the job as the plugin would, with BASE.sqlite, .txt and .pdf.";

struct plan {
    double nodes, seconds, steps, cpus, tasks, gpus, use, id, deadline;
    const char *spool;
};

static struct error error;

static void name_file(char path[PATH_MAX], const struct plan *plan, int node, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/n%d%s", plan->spool, node + 1, suffix);
}

static double job_start_s(int node)
{
    return 86400 + 7777.7 * node;
}

static double launch_offset_s(const struct plan *plan, int step)
{
    return LAUNCH_S + step * plan->seconds / plan->steps;
}

/* Samples only as often as rows are closed or written. More would add up to the same rows. */
static void record_step(const struct plan *plan, struct machine *machine, struct machine_step step,
                        const char *name, double end_s)
{
    char node[16];
    snprintf(node, sizeof node, "n%d", machine->index + 1);
    struct step_start start = {
        .node = node,
        .step = name,
        .steady_s = step.start_s,
        .wall_s = START_WALL_S + step.start_s - machine->job_start_s,
        .interval_s = 1,
        .job_nodes = (int)plan->nodes,
        .tasks = step.tasks,
        .cpus = machine->cpus,
        .memory_limit_bytes = machine->cpus * MACHINE_BYTES_PER_CPU,
        .cpu_method = "cgroup",
        .memory_method = "cgroup",
    };
    struct recorder *recorder = recorder_open(plan->spool, &start);
    if (!recorder)
        err(EXIT_FAILURE, "cannot record");
    recorder_note(recorder, "counters", "absent", "a simulated node has no hardware counters");
    for (double now_s = step.start_s; now_s < end_s;) {
        double from_s = now_s;
        now_s = fmin(now_s + floor(fmin(recorder_row_s(recorder, now_s), 60)), end_s);
        machine_sample(machine, &step, recorder, from_s, now_s);
        if (now_s == end_s || recorder_snapshot_due(recorder, now_s))
            machine_snapshot(machine, &step, recorder, now_s);
        if (now_s < end_s && recorder_tick(recorder, now_s, false, &error) < 0)
            errx(EXIT_FAILURE, "%s", error.text);
    }
    if (recorder_end(recorder, end_s, 0, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    recorder_close(recorder);
}

static void record_node(const struct plan *plan, int node)
{
    double start_s = job_start_s(node);
    struct machine machine = {
        node,      (int)plan->cpus, (int)plan->gpus,
        plan->use, start_s,         {(unsigned short)node, (unsigned short)plan->id, 1}};
    if (node == 0) {
        struct machine_step batch = {start_s, 1, .batch = true, .reads_node = true, .first = true};
        record_step(plan, &machine, batch, "batch", start_s + plan->seconds);
    }
    for (int i = 0; i < plan->steps; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        struct machine_step step = {start_s + launch_offset_s(plan, i) + LAUNCH_S, (int)plan->tasks,
                                    .reads_node = node > 0, .first = node > 0 && i == 0};
        record_step(plan, &machine, step, name,
                    start_s + launch_offset_s(plan, i + 1) - 2 * LAUNCH_S);
    }
}

static void record_job(const struct plan *plan)
{
    char path[PATH_MAX];
    char earlier[PATH_MAX];
    name_file(path, plan, 0, ".launches");
    FILE *launches = mkdir(plan->spool, 0700) == 0 ? fopen(path, "we") : NULL;
    if (!launches)
        err(EXIT_FAILURE, "cannot make %s", plan->spool);
    for (int i = 0; i < plan->steps; i++) {
        double launched_s = job_start_s(0) + launch_offset_s(plan, i);
        fprintf(launches, "%d\t%.6f\t%.6f\t%.0f\t%.0f\n", i, launched_s - LAUNCH_S, launched_s,
                plan->tasks * plan->nodes, plan->nodes);
    }
    fclose(launches);
    for (int node = 0; node < plan->nodes; node++) {
        name_file(path, plan, node, ".part");
        name_file(earlier, plan, 1 + node % (DISTINCT_NODES - 1), ".part");
        if (node < DISTINCT_NODES)
            record_node(plan, node);
        else if (link(earlier, path) < 0)
            err(EXIT_FAILURE, "cannot make %s", path);
    }
}

static void save_facts(const struct plan *plan)
{
    const struct {
        enum fact fact;
        double number;
    } numbers[] = {
        {FACT_ID, plan->id},
        {FACT_KEY, plan->id},
        {FACT_JOB_ID, plan->id},
        {FACT_EXIT_CODE, 0},
        {FACT_SUBMIT_TIME, START_WALL_S - 600},
        {FACT_START_TIME, START_WALL_S},
        {FACT_TIME_LIMIT, 60 * ceil(plan->seconds * 1.25 / 60)},
        {FACT_CPUS, plan->cpus * plan->nodes},
        {FACT_TASKS, plan->tasks * plan->nodes},
        {FACT_CPUS_PER_TASK, 1},
        {FACT_MEMORY_PER_CPU, MACHINE_BYTES_PER_CPU},
        {FACT_GPUS, plan->gpus * plan->nodes},
        {FACT_EXCLUSIVE, 1},
        {FACT_UMASK, 022},
        {FACT_START_STEADY, job_start_s(0)},
        {FACT_END_STEADY, job_start_s(0) + plan->seconds},
    };
    static const char *const texts[FACT_COUNT] = {
        [FACT_KIND] = "batch",      [FACT_CLUSTER] = "simulated",    [FACT_NAME] = "solver",
        [FACT_USER] = "alice",      [FACT_ACCOUNT] = "physics",      [FACT_PARTITION] = "main",
        [FACT_STATE] = "COMPLETED", [FACT_VERSION] = PROFIT_VERSION, [FACT_FOLDER] = ".",
        [FACT_HOST] = "n1",
    };
    struct facts facts = {0};
    for (int fact = 0; fact < FACT_COUNT; fact++)
        fact_set(&facts, (enum fact)fact, texts[fact]);
    for (size_t i = 0; i < COUNT(numbers); i++)
        fact_set_number(&facts, numbers[i].fact, numbers[i].number);
    char list[32];
    snprintf(list, sizeof list, plan->nodes > 1 ? "n[1-%.0f]" : "n1", plan->nodes);
    fact_set(&facts, FACT_NODE_LIST, list);
    facts_add_nodes(&facts, list, plan->cpus, plan->cpus * MACHINE_BYTES_PER_CPU, plan->gpus);
    if (facts_save(&facts, plan->spool, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    facts_free(&facts);
}

static void finish_job(const struct plan *plan, const char *target)
{
    const char *spool = plan->spool;
    struct facts facts = {0};
    struct publication publication = {.spool = spool, .facts = &facts, .summary = stdout};
    if (facts_load(&facts, spool, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    if (fnmatch("*.sqlite", target, 0) == 0) {
        struct merge_result result;
        char *draft = publication.draft;
        if (facts_merge(&facts, spool, (struct merge_job){0}, draft, &result, &error) < 0)
            errx(EXIT_FAILURE, "%s", error.text);
        if (rename(draft, target) < 0)
            err(EXIT_FAILURE, "cannot write %s", target);
    } else {
        fact_set(&facts, FACT_BASE, target);
        publication.deadline_s = plan->deadline > 0 ? clock_steady_s() + plan->deadline : 0;
        struct config *config = config_open(NULL, &publication.problem);
        publication.config = config;
        publish(&publication);
        config_close(config);
        publication_tell(&publication, stdout);
        unlink(publication.draft);
    }
    if (publication.problem.text[0] && !(plan->deadline > 0 && publication.files[0]))
        errx(EXIT_FAILURE, "%s", publication.problem.text);
    facts_free(&facts);
}

int main(int argc, char **argv)
{
    struct plan plan = {1, 86400, 1, 128, NAN, 0, 0.99, 1000, 0, NULL};
    static const struct option options[] = {
        {"nodes", 1, NULL, 0},    {"seconds", 1, NULL, 1},
        {"steps", 1, NULL, 2},    {"cpus", 1, NULL, 3},
        {"tasks", 1, NULL, 4},    {"gpus", 1, NULL, 5},
        {"use", 1, NULL, 6},      {"id", 1, NULL, 7},
        {"deadline", 1, NULL, 8}, {0},
    };
    double *values[] = {&plan.nodes, &plan.seconds, &plan.steps, &plan.cpus,    &plan.tasks,
                        &plan.gpus,  &plan.use,     &plan.id,    &plan.deadline};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) >= 0;) {
        if (option == '?')
            errx(2, "%s", usage);
        *values[option] = strtod(optarg, NULL);
    }
    plan.tasks = fmin(plan.tasks, plan.cpus);
    if (optind == argc || argc - optind > 2 ||
        !(fmin(fmin(plan.nodes, plan.steps), plan.tasks) >= 1) ||
        !(plan.seconds / plan.steps > 4 * LAUNCH_S))
        errx(2, "%s", usage);
    plan.spool = argv[optind];
    if (access(plan.spool, F_OK) < 0) {
        record_job(&plan);
        save_facts(&plan);
    }
    if (argv[optind + 1])
        finish_job(&plan, argv[optind + 1]);
    return 0;
}
