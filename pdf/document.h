/* A flow of blocks down pages with a running head and foot. A title waits for the first block
 * under it, so a part with nothing to show leaves no trace, and no title ends a page. */
#pragma once

#include "analysis/report.h"
#include "pdf/theme.h"
#include "pdf/typeset.h"

struct title {
    bool waiting;
    struct phrase text, note;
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
    struct term *terms; /* those shown so far, for the key; their text is borrowed */
    size_t term_count;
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
void document_define(struct document *document, const struct term *term);
