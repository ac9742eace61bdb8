/* A JOB of the command line, as a report judged by today's rules. */
#pragma once

#include "analysis/report.h"

/* The site's configuration and rules, read once for any number of jobs. */
struct judge {
    struct config *config;
    struct rules *rules;
};

/* Holds nothing after a failure. */
int judge_open(struct judge *judge, struct error *error);
void judge_close(struct judge *judge);

/* `job` is as in cli/job_file.h. The caller closes the report before the judge. */
struct report *judge_job(const struct judge *judge, const char *job, struct error *error);
