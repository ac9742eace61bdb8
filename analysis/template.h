/* The wording of findings: text in which {FIGURE} or {SQL EXPRESSION | UNIT} stands for a value,
 * and {if CONDITION}, {elif CONDITION}, {else} and {end} choose what is said. */
#pragma once

#include "analysis/catalog.h"

struct template;

/* Borrows `catalog`, and `database`, on which its expressions run. */
struct template *template_parse(const struct catalog *catalog, struct database *database,
                                const char *text, struct error *error);
void template_free(struct template *template);

/* The caller frees the text, which has no leading, trailing or repeated spaces. */
char *template_render(const struct template *template, const struct figure *variables,
                      struct error *error);

/* An SQL expression over variables, and its value as a number: NAN where it is unknown. */
struct query *expression_prepare(const struct catalog *catalog, struct database *database,
                                 const char *text, struct error *error);
int expression_number(struct query *expression, const struct figure *variables, double *number,
                      struct error *error);
