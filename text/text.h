/* A report as text. The caller checks the stream for write errors. */
#pragma once

#include "analysis/digest.h"
#include "analysis/report.h"

#include <stdio.h>

/* The whole report, at most 80 columns wide. */
void text_write(struct report *report, const struct config *config, bool colour, FILE *out);

/* At most 11 lines for the job's standard error, to which the caller adds one naming the files. */
void text_write_brief(struct report *report, FILE *out);

/* A summary of many jobs, or a comparison. */
void text_write_digest(const struct digest *digest, bool colour, FILE *out);

/* One screen for a running job: bars, trend lines and the findings so far. */
void text_write_live(struct report *report, bool colour, FILE *out);
