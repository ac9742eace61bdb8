/* A flow of blocks down pages with a running head and foot. A title waits for the first block
 * under it, so a part with nothing to show leaves no trace, and no title ends a page. */
#pragma once

#include "analysis/report.h"
#include "pdf/theme.h"
#include "pdf/typeset.h"

#include <stdint.h>

struct title {
    bool waiting;
    struct phrase text, note;
};

/* A term, whose text is borrowed, and the title under which it first appeared. */
struct definition {
    struct term term;
    char topic[48];
};

struct document {
    struct canvas *canvas;
    const struct config *config;
    struct fonts fonts;
    struct point paper;
    struct box body; /* the part of a page that blocks go in */
    double y;        /* where the next one goes */
    bool page_ended;
    struct title section, heading;
    char topic[48];
    struct definition *definitions; /* for the key */
    size_t definition_count;
    uint64_t footnoted_pages; /* a bit for each; the last stands for all from there on */
};

int document_open(struct document *document, const struct config *config, struct error *error);

/* Puts `title` on every page, writes the file and frees the document. */
int document_finish(struct document *document, const char *title, FILE *out, struct error *error);

/* `note` may be NULL. */
void document_section(struct document *document, const char *text, const char *note);
void document_heading(struct document *document, const char *text, const char *note);

/* Makes sure that `height` is free below the waiting titles, on a new page if need be. */
void document_keep(struct document *document, double height);
/* The same, and hands that space over. */
struct box document_take(struct document *document, double height);
double document_room(const struct document *document);
void document_end_page(struct document *document);

void document_paragraph(struct document *document, struct style style, const char *text);

/* Has the current page's foot explain the mark of node-wide figures, if `text` holds it. */
void document_footnote(struct document *document, const char *text);

/* Keeps `term` for the key, under the latest title or topic. */
void document_topic(struct document *document, const char *topic);
void document_define(struct document *document, const struct term *term);
