/* The table that says how each metric is spread over a job's nodes and GPUs. */
#pragma once

#include "analysis/report.h"

#define DISTRIBUTIONS "distributions"

/* Fills `table`, with memory that the report owns. */
void distributions_fill(struct report *report, struct table *table);
