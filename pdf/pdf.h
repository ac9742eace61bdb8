/* A report as PDF. */
#pragma once

#include "analysis/report.h"

#include <stdio.h>

/* Writes nothing to `out` unless the whole document could be made. */
int pdf_write(struct report *report, const struct config *config, FILE *out, struct error *error);
