/* The parts of the text report, which the brief and the live view share. */
#pragma once

#include "text/page.h"

/* "Job 1234 (name)". */
void section_title(const struct page *page, const struct report *report, const char *lead);

/* Time, CPU, memory, swap and GPUs, each as used of available. */
void section_usage(const struct page *page, const struct report *report);

void section_nodes(const struct page *page, struct report *report);
void section_gpus(const struct page *page, struct report *report);

/* From the account of the core-hours to what measuring cost. */
void section_details(const struct page *page, struct report *report);

enum style severity_style(const char *severity);

/* A figure in its own unit. */
struct formatted figure_show(const struct report *report, const char *name);
