/* Makes the spool folder of a job that would take a cluster to run, and ends the job. */
#include "cli/job/draft.h"
#include "cli/job/publish.h"
#include "common/array.h"
#include "launch/clock.h"
#include "tests/simulator/copy.h"
#include "tests/simulator/node.h"
#include "tests/simulator/solver.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLED_NODES = 4,
    DISTINCT_NODES = 1000
};

static const char usage[] =
    "usage: simulate [--nodes 1] [--seconds 86400] [--steps 1] [--cpus 128] [--tasks CPUS]\n"
    "                [--gpus 0] [--use 0.99] [--interval 1] [--id 1000] [--deadline S]\n"
    "                SPOOL [FILE.sqlite | BASE]\n"
    "Records a batch job whose steps follow each other on all nodes into the new folder SPOOL.\n"
    "The sampler runs on 4 nodes. Further parts are copies with tasks of their own, and past "
    "1,000\n"
    "links. Then, or if SPOOL exists, merges it into FILE.sqlite; or ends the job as the plugin\n"
    "would, with BASE.sqlite, .txt and .pdf. A node has 2 to 1,024 CPUs and up to 8 GPUs.";

static struct error error;

static void name_file(char path[PATH_MAX], const struct plan *plan, int node, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/n%d%s", plan->spool, node + 1, suffix);
}

static void record_nodes(const struct plan *plan)
{
    int status, sampled = (int)fmin(plan->nodes, SAMPLED_NODES);
    for (int node = 0; node < sampled; node++)
        if (fork() == 0)
            node_record(plan, node);
    for (int node = 0; node < sampled; node++)
        if (wait(&status) < 0 || status != 0)
            errx(EXIT_FAILURE, "a node was not recorded");
    /* The first node is unlike the rest, as it has the batch step. */
    for (int node = sampled; node < plan->nodes; node++) {
        char path[PATH_MAX], earlier[PATH_MAX];
        int model = 1 + node % ((node < DISTINCT_NODES ? SAMPLED_NODES : DISTINCT_NODES) - 1);
        name_file(path, plan, node, ".part");
        name_file(earlier, plan, model, ".part");
        if (node < DISTINCT_NODES)
            part_copy(earlier, path, (node - model) * (int)plan->tasks);
        else if (link(earlier, path) < 0)
            err(EXIT_FAILURE, "cannot make %s", path);
    }
}

static void record_job(const struct plan *plan)
{
    char path[PATH_MAX];
    name_file(path, plan, 0, ".launches");
    FILE *launches = mkdir(plan->spool, 0700) == 0 ? fopen(path, "we") : NULL;
    if (!launches)
        err(EXIT_FAILURE, "cannot make %s", plan->spool);
    for (int i = 0; i < plan->steps; i++) {
        double launched_s = plan_job_start_s(0) + plan_launch_age_s(plan, i);
        fprintf(launches, "%d\t%.6f\t%.6f\t%.0f\t%.0f\n", i, launched_s - LAUNCH_S, launched_s,
                plan->tasks * plan->nodes, plan->nodes);
    }
    fclose(launches);
    record_nodes(plan);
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
        {FACT_SUBMIT_TIME, plan->start_wall_s - 600},
        {FACT_START_TIME, plan->start_wall_s},
        {FACT_TIME_LIMIT, 60 * ceil(plan->seconds * 1.25 / 60)},
        {FACT_CPUS, plan->cpus * plan->nodes},
        {FACT_TASKS, plan->tasks * plan->nodes},
        {FACT_CPUS_PER_TASK, 1},
        {FACT_MEMORY_PER_CPU, BYTES_PER_CPU},
        {FACT_GPUS, plan->gpus * plan->nodes},
        {FACT_EXCLUSIVE, 1},
        {FACT_UMASK, 022},
        {FACT_START_STEADY, plan_job_start_s(0)},
        {FACT_END_STEADY, plan_job_start_s(0) + plan->seconds},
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
    facts_add_nodes(&facts, list, plan->cpus, plan->cpus * BYTES_PER_CPU, plan->gpus);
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
        publication.merging.deadline_s = plan->deadline > 0 ? clock_steady_s() + plan->deadline : 0;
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
    struct plan plan = {1, 86400, 1, 128, NAN, 0, 0.99, 1, 1000, 0, round(clock_wall_s()), NULL};
    static const struct option options[] = {
        {"nodes", 1, NULL, 0},
        {"seconds", 1, NULL, 1},
        {"steps", 1, NULL, 2},
        {"cpus", 1, NULL, 3},
        {"tasks", 1, NULL, 4},
        {"gpus", 1, NULL, 5},
        {"use", 1, NULL, 6},
        {"id", 1, NULL, 7},
        {"deadline", 1, NULL, 8},
        {"interval", 1, NULL, 9},
        {0},
    };
    double *values[] = {&plan.nodes, &plan.seconds, &plan.steps, &plan.cpus,     &plan.tasks,
                        &plan.gpus,  &plan.use,     &plan.id,    &plan.deadline, &plan.interval};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) >= 0;) {
        if (option == '?')
            errx(2, "%s", usage);
        *values[option] = strtod(optarg, NULL);
    }
    plan.tasks = fmin(plan.tasks, plan.cpus);
    if (optind == argc || argc - optind > 2 ||
        !(fmin(fmin(plan.nodes, plan.steps), plan.tasks) >= 1) ||
        !(plan.cpus >= 2 && plan.cpus <= 1024 && plan.gpus <= 8 && plan.interval > 0) ||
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
