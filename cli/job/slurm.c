/* A job's facts from its environment, and its state from all that is known. */
#include "cli/job/slurm.h"

#include "common/array.h"
#include "common/hostlist.h"
#include "sampler/file.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A job that started this much later than ours has only been given the same id. */
static const double SKEW_MOST_S = 3600;

static const struct variable {
    const char *name;
    enum fact fact;
    double scale; /* 0 for text */
} variables[] = {
    {"SLURM_JOB_ID", FACT_JOB_ID, 1},
    {"SLURM_CLUSTER_NAME", FACT_CLUSTER, 0},
    {"SLURM_JOB_NAME", FACT_NAME, 0},
    {"SLURM_JOB_USER", FACT_USER, 0},
    {"SLURM_JOB_ACCOUNT", FACT_ACCOUNT, 0},
    {"SLURM_JOB_PARTITION", FACT_PARTITION, 0},
    {"SLURM_JOB_QOS", FACT_QOS, 0},
    {"SLURM_JOB_NODELIST", FACT_NODE_LIST, 0},
    {"SLURM_JOB_CPUS_PER_NODE", FACT_NODE_CPUS, 0},
    {"SLURM_NTASKS", FACT_TASKS, 1},
    {"SLURM_CPUS_PER_TASK", FACT_CPUS_PER_TASK, 1},
    {"SLURM_MEM_PER_NODE", FACT_MEMORY_PER_NODE, 1 << 20},
    {"SLURM_MEM_PER_CPU", FACT_MEMORY_PER_CPU, 1 << 20},
    {"SLURM_MEM_PER_GPU", FACT_MEMORY_PER_GPU, 1 << 20},
};

double slurm_limit_s(double seconds)
{
    return seconds < 365 * 86400.0 ? seconds : NAN;
}

/* Makes the list of nodes anew, and returns how many they are. Each of the CPUs in `node_cpus`
 * stands for `threads`, and each node has `gpus`. */
static size_t nodes_list(struct facts *facts, double threads, double gpus)
{
    const char *list = facts->of[FACT_NODE_LIST];
    const char *cpus = facts->of[FACT_NODE_CPUS] ? facts->of[FACT_NODE_CPUS] : "";
    struct hostlist nodes = {0};
    struct error ignored;
    char *lines = NULL;
    size_t size;
    FILE *out =
        list && hostlist_expand(&nodes, list, &ignored) == 0 ? open_memstream(&lines, &size) : NULL;
    double count = NAN, repeats = 0, total = 0;
    for (size_t i = 0; out && i < nodes.count; i++) {
        if (repeats < 1) {
            const char *next = cpus + strcspn(cpus, "(,");
            count = text_number(cpus);
            repeats = strncmp(next, "(x", 2) ? 1 : fmax(text_number(next + 2), 1);
            cpus = strchrnul(next, ',');
            cpus += *cpus == ',';
        }
        double memory_bytes = fmax(fact_number(facts, FACT_MEMORY_PER_NODE),
                                   count * fact_number(facts, FACT_MEMORY_PER_CPU));
        if (gpus > 0)
            memory_bytes = fmax(memory_bytes, gpus * fact_number(facts, FACT_MEMORY_PER_GPU));
        fprintf(out, "%s %.0f %.0f %.0f\n", nodes.names[i], fmax(count * threads, -1),
                fmax(memory_bytes, -1), fmax(gpus, -1));
        total += count * threads;
        repeats--;
    }
    if (out && fclose(out) == 0) {
        fact_set(facts, FACT_NODES, lines);
        fact_set_number(facts, FACT_CPUS, total);
    }
    free(lines);
    size_t listed = nodes.count;
    hostlist_free(&nodes);
    return listed;
}

/* The environment says how the CPUs are spread, and the controller what they and the GPUs add up
 * to. It counts the threads of a core that --threads-per-core leaves unused. */
static void nodes_complete(struct facts *facts, const struct slurm_view *view)
{
    double nodes = (double)nodes_list(facts, 1, NAN);
    double threads = view->allocated_cpus / fact_number(facts, FACT_CPUS);
    bool is_even = threads > 1 && (nodes == 1 || threads == floor(threads));
    double gpus =
        facts->of[FACT_GPUS] ? fact_number(facts, FACT_GPUS) : fmax(view->gpus_per_node, 0) * nodes;
    bool is_alike = gpus == 0 || nodes == 1 || view->gpus_per_node * nodes == gpus;
    nodes_list(facts, is_even ? threads : 1, is_alike ? gpus / nodes : NAN);
}

static double variable_number(const char *name)
{
    const char *value = getenv(name);
    return value ? text_number(value) : NAN;
}

static void id_set(struct facts *facts)
{
    char id[64];
    double job = fact_number(facts, FACT_JOB_ID), array = NAN, index = NAN, restarts = NAN;
    /* srun and salloc leave those of a job that they were started from. */
    if (fact_is(facts, FACT_KIND, "batch") || fact_is(facts, FACT_KIND, "step")) {
        array = variable_number("SLURM_ARRAY_JOB_ID");
        index = variable_number("SLURM_ARRAY_TASK_ID");
        restarts = variable_number("SLURM_RESTART_COUNT");
    }
    fact_set_number(facts, FACT_ARRAY_JOB, array);
    fact_set_number(facts, FACT_ARRAY_TASK, index);
    fact_set_number(facts, FACT_RESTARTS, fmax(restarts, 0));
    int length = isnan(array + index) ? snprintf(id, sizeof id, "%.0f", job)
                                      : snprintf(id, sizeof id, "%.0f_%.0f", array, index);
    if (restarts > 0)
        snprintf(id + length, sizeof id - (size_t)length, ".r%.0f", restarts);
    fact_set(facts, FACT_ID, isnan(job) ? NULL : id);
}

void slurm_read_environment(struct facts *facts)
{
    for (const struct variable *it = variables; it < variables + COUNT(variables); it++) {
        double number = variable_number(it->name) * it->scale;
        if (it->scale == 0)
            fact_set(facts, it->fact, getenv(it->name));
        else if (number > 0)
            fact_set_number(facts, it->fact, number);
    }
    nodes_list(facts, 1, NAN);
    double limit_s =
        variable_number("SLURM_JOB_END_TIME") - variable_number("SLURM_JOB_START_TIME");
    fact_set_number(facts, FACT_TIME_LIMIT, slurm_limit_s(limit_s));
    fact_set_number(facts, FACT_HETEROGENEOUS, variable_number("SLURM_HET_SIZE") > 1);
    id_set(facts);
}

/* While nodes clean up, COMPLETING hides how the job ended, and only the reason hints at it. */
static const char *completing_state(const struct facts *facts, const struct slurm_view *view,
                                    const char *by_status)
{
    static const struct {
        const char *reason, *state;
    } reasons[] = {
        {"TimeLimit", "TIMEOUT"},      {"OutOfMemory", "OUT_OF_MEMORY"}, {"NodeDown", "NODE_FAIL"},
        {"NonZeroExitCode", "FAILED"}, {"RaisedSignal", "FAILED"},
    };
    for (size_t i = 0; i < COUNT(reasons); i++)
        if (strncmp(view->reason, reasons[i].reason, strlen(reasons[i].reason)) == 0)
            return reasons[i].state;
    if (view->preempted)
        return "PREEMPTED";
    /* A batch job's script ends before Slurm lets go of it; srun and salloc let go first. */
    bool let_go =
        !fact_is(facts, FACT_KIND, "batch") && by_status && !strcmp(by_status, "COMPLETED");
    return let_go ? by_status : by_status ? "CANCELLED" : "RUNNING";
}

static const char *state_decide(const struct facts *facts, const struct slurm_view *view,
                                const char *by_status)
{
    const struct facts *seen = &view->facts;
    if (fact_is(seen, FACT_STATE, "COMPLETING"))
        return completing_state(facts, view, by_status);
    bool lives = fact_is(seen, FACT_STATE, "RUNNING") || fact_is(seen, FACT_STATE, "SUSPENDED") ||
                 fact_is(seen, FACT_STATE, "CONFIGURING") || fact_is(seen, FACT_STATE, "STOPPED");
    return !lives ? seen->of[FACT_STATE] : by_status ? by_status : "RUNNING";
}

static bool is_same_job(const struct facts *facts, const struct facts *seen)
{
    bool has_start = fact_is(facts, FACT_KIND, "batch");
    return seen->of[FACT_STATE] &&
           (!facts->of[FACT_USER] || fact_is(seen, FACT_USER, facts->of[FACT_USER])) &&
           !(has_start && fact_number(seen, FACT_START_TIME) >
                              fact_number(facts, FACT_START_TIME) + SKEW_MOST_S);
}

/* Slurm's account of the request replaces the environment's, which a job may have inherited. */
static void request_take(struct facts *facts, const struct slurm_view *view)
{
    const struct facts *seen = &view->facts;
    struct facts taken = *seen;
    taken.of[FACT_STATE] = taken.of[FACT_START_TIME] = NULL;
    if (facts->of[FACT_NAME])
        taken.of[FACT_NAME] = NULL;
    if (facts->of[FACT_NODE_LIST] && !seen->of[FACT_HETEROGENEOUS])
        taken.of[FACT_NODE_LIST] = NULL;
    /* As nodes finish, the controller takes their CPUs off the job's count. */
    if (!fact_is(seen, FACT_STATE, "RUNNING") && facts->of[FACT_CPUS] &&
        !seen->of[FACT_HETEROGENEOUS])
        taken.of[FACT_CPUS] = NULL;
    for (int fact = FACT_MEMORY_PER_NODE; fact <= FACT_MEMORY_PER_GPU; fact++)
        fact_clear(facts, fact);
    fact_clear(facts, FACT_TIME_LIMIT);
    facts_update(facts, &taken);
    if (!seen->of[FACT_NODES])
        nodes_complete(facts, view);
    /* srun and salloc were there before the job, while it queued. */
    double queued_s = fact_number(seen, FACT_START_TIME) - fact_number(facts, FACT_START_TIME);
    double room_s = fact_number(facts, FACT_END_STEADY) - fact_number(facts, FACT_START_STEADY);
    if (!fact_is(facts, FACT_KIND, "batch") && queued_s > 0 && !(queued_s > room_s))
        facts_move_start(facts, queued_s);
    /* One srun of a larger job is measured only on its own nodes. */
    if (fact_is(facts, FACT_KIND, "srun") && fact_is(seen, FACT_STATE, "RUNNING") &&
        facts->of[FACT_END_STEADY])
        fact_set(facts, FACT_KIND, "step");
}

/* salloc's shell stays open after the allocation has ended, perhaps for days. */
static void end_take(struct facts *facts, const struct slurm_view *view)
{
    /* The controller's times are whole seconds. */
    double lasted_s = view->end_time - fact_number(&view->facts, FACT_START_TIME) + 1;
    double end_s = fact_number(facts, FACT_START_STEADY) + lasted_s;
    if (!fact_is(&view->facts, FACT_STATE, "RUNNING") && lasted_s > 0 &&
        end_s < fact_number(facts, FACT_END_STEADY))
        fact_set_number(facts, FACT_END_STEADY, end_s);
}

void slurm_apply(struct facts *facts, const struct slurm_view *view, int status)
{
    const struct facts *seen = &view->facts;
    const char *by_status = facts_set_status(facts, status);
    bool is_salloc = fact_is(facts, FACT_KIND, "salloc");
    if (fact_number(seen, FACT_RESTARTS) > fact_number(facts, FACT_RESTARTS)) {
        fact_set(facts, FACT_STATE, "REQUEUED");
        fact_set(facts, FACT_TIME_LIMIT, seen->of[FACT_TIME_LIMIT]);
    } else if (is_same_job(facts, seen)) {
        fact_set(facts, FACT_STATE, state_decide(facts, view, by_status));
        request_take(facts, view);
        if (is_salloc)
            end_take(facts, view);
    } else if (is_salloc && view->forgotten) {
        /* It ended long ago, and the shell's status says nothing of how or when. */
        fact_clear(facts, FACT_END_STEADY);
    } else if (!(WIFSIGNALED(status) &&
                 (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL))) {
        /* Those two may as well mean a time limit as a cancellation. */
        fact_set(facts, FACT_STATE, by_status);
    }
}
