/* Reports and digests as JSON, and what the exports share with them. */
#pragma once

#include "analysis/digest.h"
#include "analysis/report.h"

#include <stdio.h>

struct cJSON;

/* Every figure at the place that its name gives, and every table as an array of objects. */
int json_write(struct report *report, FILE *out, struct error *error);
int json_write_table(const struct table *table, FILE *out, struct error *error);
int json_write_digest(const struct digest *digest, FILE *out, struct error *error);

/* Writes `root`, which may be NULL for want of memory, and frees it. */
int json_print(struct cJSON *root, bool indented, FILE *out, struct error *error);
