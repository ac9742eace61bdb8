/* Many jobs at once: a row each, totals, and for job arrays the spread and one request for all. */
#pragma once

#include "analysis/digest.h"

struct summary;

/* NULL without memory. */
struct summary *summary_open(void);
void summary_close(struct summary *summary);

/* Copies what it needs of `report`, which came from `path`. One thread at a time. */
void summary_add(struct summary *summary, const struct report *report, const char *path);

/* To be called once, after at least one job. Copies of a job's file count as one job. The summary
 * owns the result. */
const struct digest *summary_digest(struct summary *summary, size_t unreadable,
                                    struct error *error);
