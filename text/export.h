/* A finished job in the formats of other tools. What was not measured is left out. */
#pragma once

#include "analysis/report.h"

#include <stdio.h>

/* The "JS1:" line that Jobstats keeps in a job's AdminComment, and that reportseff reads. */
int jobstats_write(struct report *report, FILE *out, struct error *error);

/* The two files of a job in ClusterCockpit's archive. With `subcluster` NULL, that is the job's
 * partition. Nothing is written for a job that ClusterCockpit cannot hold. */
int cockpit_write(struct report *report, const char *subcluster, FILE *meta, FILE *data,
                  struct error *error);

/* Fails for such a job. */
int cockpit_check(const struct report *report, struct error *error);
