/* What is known about a job as a whole, as text. The job's start saves it in the spool folder, and
 * its end adds to it. */
#pragma once

#include "common/error.h"

#include <limits.h>
#include <stdbool.h>

#define DRAFT_PREFIX "profit-draft-"
/* For fnmatch(): what mkostemp() puts in the place of XXXXXX. */
#define SCRATCH_PATTERN "[[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]]"

/* Columns of the table job. */
/* clang-format off */
#define FACT_COLUMNS(X) \
    X(ID, id) X(KEY, key) X(KIND, kind) X(JOB_ID, slurm_job_id) X(ARRAY_JOB, array_job_id) \
    X(ARRAY_TASK, array_task_id) X(RESTARTS, restart_count) X(HETEROGENEOUS, heterogeneous) \
    X(CLUSTER, cluster) X(NAME, name) X(USER, user) X(ACCOUNT, account) X(PARTITION, partition) \
    X(QOS, qos) X(STATE, state) X(EXIT_CODE, exit_code) X(SIGNAL, signal) \
    X(SUBMIT_TIME, submit_time) X(START_TIME, start_time) X(TIME_LIMIT, time_limit_s) \
    X(NODE_LIST, node_list) X(CPUS, cpus) X(TASKS, tasks) X(TASKS_PER_NODE, tasks_per_node) \
    X(CPUS_PER_TASK, cpus_per_task) X(MEMORY_PER_NODE, memory_per_node_bytes) \
    X(MEMORY_PER_CPU, memory_per_cpu_bytes) X(MEMORY_PER_GPU, memory_per_gpu_bytes) \
    X(GPUS, gpus) X(EXCLUSIVE, exclusive) X(TIME_MIN, time_min_s) X(NAMED_NODES, named_nodes) \
    X(VERSION, profit_version)

/* The rest. `base` is the path of the report less its ending, and `folder` is where that lies.
 * `nodes` has a line "LIST CPUS MEMORY_BYTES GPUS" for each kind of node, with -1 for unknown.
 * `node_cpus` is like "4(x2),8": the counts of the nodes of `node_list`, in order.
 * `folder_inode` tells the folder under another name. `unasked` is set where only the site wanted
 * the report. */
#define FACT_OTHERS(X) \
    X(FOLDER, folder) X(BASE, base) X(FORMATS, formats) X(UMASK, umask) X(HOST, host) \
    X(START_STEADY, start_steady_s) X(END_STEADY, end_steady_s) X(NODES, nodes) \
    X(NODE_CPUS, node_cpus) X(PROCESS, process) X(FOLDER_INODE, folder_inode) X(UNASKED, unasked)
/* clang-format on */

enum fact {
#define FACT_CONSTANT(id, name) FACT_##id,
    FACT_COLUMNS(FACT_CONSTANT) FACT_OTHERS(FACT_CONSTANT) FACT_COUNT
#undef FACT_CONSTANT
};

/* Starts zeroed. A fact that is not known is NULL. */
struct facts {
    char *of[FACT_COUNT];
};

/* Copies `text`. NULL and NAN leave the fact as it was. */
void fact_set(struct facts *facts, enum fact fact, const char *text);
void fact_set_number(struct facts *facts, enum fact fact, double number);
void fact_clear(struct facts *facts, enum fact fact);
double fact_number(const struct facts *facts, enum fact fact);
bool fact_is(const struct facts *facts, enum fact fact, const char *text);

/* Adds a line to FACT_NODES. */
void facts_add_nodes(struct facts *facts, const char *list, double cpus, double memory_bytes,
                     double gpus);

/* Sets the exit code or signal from a wait status, and returns the state that it implies. */
const char *facts_set_status(struct facts *facts, int status);

/* Makes the job start later, on both clocks. */
void facts_move_start(struct facts *facts, double later_s);

/* Copies every fact that `from` knows. */
void facts_update(struct facts *facts, const struct facts *from);

/* For a job of `profit run`: whether that process is known to have ended. */
bool facts_run_is_gone(const struct facts *facts);

int facts_save(const struct facts *facts, const char *spool, struct error *error);
int facts_load(struct facts *facts, const char *spool, struct error *error);
void facts_free(struct facts *facts);
