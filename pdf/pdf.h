/* A report as PDF. */
#pragma once

#include "analysis/digest.h"
#include "analysis/report.h"

#include <stdio.h>

/* Writes nothing to `out` unless the whole document could be made. */
int pdf_write(struct report *report, const struct config *config, FILE *out, struct error *error);

/* Whether the fonts that `config` names, or the default one, can be embedded. */
int pdf_check_fonts(const struct config *config, struct error *error);

int pdf_write_digest(const struct digest *digest, const struct config *config, FILE *out,
                     struct error *error);
