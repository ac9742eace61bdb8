/* The parts of a job's report, in their order. Each adds nothing if it has nothing to show. */
#pragma once

#include "pdf/axis.h"
#include "pdf/document.h"

/* For lists of names, which end with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

void first_page_draw(struct document *document, struct report *report);
void account_draw(struct document *document, struct report *report);
void nodes_draw(struct document *document, struct report *report);
void timelines_draw(struct document *document, struct report *report);
void gpus_draw(struct document *document, struct report *report);
void placement_draw(struct document *document, struct report *report);
void counters_draw(struct document *document, struct report *report);
void key_draw(struct document *document, struct report *report);

/* Pieces that one part lends another */

bool figure_is(const struct report *report, const char *name, const char *text);

/* Bars of what was used against what was given. */
void usage_draw(struct document *document, struct report *report);

/* Draws findings in full for as long as they fit `room`, and returns how many. The rest get a line
 * each, as far as those fit. */
size_t findings_draw(struct document *document, struct report *report, double room);
void findings_continue(struct document *document, struct report *report, size_t first);

/* `over` is the table of nodes or that of GPUs. */
void box_plots_draw(struct document *document, struct report *report, const struct table *over);

/* From the job's start to its end. */
struct axis job_time_axis(const struct report *report);

/* The plots of the GPUs' series, or of all others. */
void series_draw(struct document *document, struct report *report, bool gpus);
