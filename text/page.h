/* The pieces from which text output is laid out. No line is wider than PAGE_COLUMNS. */
#pragma once

#include "analysis/report.h"
#include "common/units.h"

#include <stdio.h>

enum {
    PAGE_COLUMNS = 80,
    LABEL_COLUMNS = 24
};

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN,
    STYLE_CYAN
};

struct page {
    FILE *out;
    bool colour;
};

void page_styled(const struct page *page, enum style style, const char *text);

/* After an empty line. */
void page_heading(const struct page *page, const char *title);

/* Wraps `text`, starting with `lead` and indenting the other lines as far. */
void page_wrap(const struct page *page, enum style style, const char *lead, const char *text);
void page_wrapf(const struct page *page, enum style style, const char *lead, const char *format,
                ...) __attribute__((format(printf, 4, 5)));

/* A label, and a value in a column of its own. Nothing where `text` is NULL or empty. */
void page_pair(const struct page *page, const char *label, const char *text);

/* The same for a figure, which may be NULL or unknown. */
void page_figure(const struct page *page, const struct figure *figure);

/* A label, `share` as a bar and in per cent, and a remark. No bar where `share` is NAN. */
void page_bar(const struct page *page, const char *label, double share, const char *remark);

/* Options to paste into a job script. */
void page_options(const struct page *page, const char *const *options, size_t count);

/* The text, or else the number in `unit`, held in `room`; NULL if unknown. */
const char *value_show(struct value value, const char *unit, struct formatted *room);
