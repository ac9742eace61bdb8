/* What the files of the summary share. */
#pragma once

#include "analysis/listing.h"

/* The columns of the table of jobs. */
enum {
    JOB_ID,
    JOB_USER,
    JOB_NAME,
    JOB_CPU_USE,
    JOB_MEMORY_USE,
    JOB_WASTED,
    JOB_MAIN_PROBLEM,
    JOB_STATE,
    JOB_EXIT_CODE,
    JOB_ACCOUNT,
    JOB_PARTITION,
    JOB_CLUSTER,
    JOB_ARRAY,
    JOB_START,
    JOB_ELAPSED,
    JOB_TIME_LIMIT,
    JOB_NODES,
    JOB_CORES,
    JOB_GPUS,
    JOB_CORE_HOURS,
    JOB_CPU_TIME,
    JOB_MEMORY_PEAK,
    JOB_MEMORY_LIMIT,
    JOB_GPU_USE,
    JOB_ENERGY,
    JOB_FINDINGS,
    JOB_SUGGESTED,
    JOB_FILE,
    JOB_COLUMNS
};

/* What one task of an array should ask for. NAN where that is not known. */
struct need {
    const char *shape; /* its suggested options other than memory and time, between spaces */
    const char *memory_option;
    double memory_bytes, time_s;
    bool partly_known; /* it failed or was not fully measured */
};

struct summary_job {
    struct value cells[JOB_COLUMNS];
    struct need need;
    const char **finding_ids;
    double *finding_costs;
    size_t finding_count;
};

struct need need_read(struct draft *draft, const struct report *report);

/* Adds the table of arrays; and where all jobs are tasks of one, its spread, its outliers and the
 * suggested options. Reorders `jobs`. */
void arrays_add(struct draft *draft, struct summary_job **jobs, size_t count);

/* Adds the totals by user, account, state and finding. */
void totals_add(struct draft *draft, struct summary_job *const *jobs, size_t count);

/* Unknown values come last. */
int value_order(struct value a, struct value b);

/* A sum that is unknown until it has a known part. */
double sum_known(double sum, double number);

bool job_completed(const struct summary_job *job);
