/* Runs profit-job-start and `profit job-end`, as the user and with a deadline. */
#pragma once

#include "launch/spawn.h"

#include <limits.h>

/* Makes the job's spool folder, and writes its path. Returns false, having told the user why if
 * they asked for a report, when there is none. `output` names the job's standard output, or is
 * NULL to go by this process's. `spawn` has the environment; for a batch job it is that of the
 * sampler, which is then running. */
bool job_start(const char *kind, const char *output, struct spawn spawn, char spool[PATH_MAX]);

struct job_end {
    const char *spool;
    const char *id;                  /* as reports name it, or empty if the job never started */
    int status;                      /* a wait status, or -1 */
    const char *fault;               /* of the batch step's sampler, or empty */
    double start_s, end_s;           /* on the steady clock */
    double left_s;                   /* until the time limit, or NAN */
    const struct identity *identity; /* for a batch job, which root ends */
    char *const *environment;
};

/* Makes the report. */
void job_end(const struct job_end *end);
