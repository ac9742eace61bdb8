/* The last part: what was not measured and why, what measuring cost, and what each figure means. */
#include "pdf/parts/parts.h"

#include "pdf/facts.h"
#include "pdf/glossary.h"
#include "pdf/listing.h"

#include <math.h>

#define LABEL_WIDTH 70.0
#define STYLE_TERM ((struct style){FACE_BOLD, 7.5, INK})

static void entry_draw(struct document *document, const char *label, const char *text)
{
    struct canvas *canvas = document->canvas;
    double width = document->body.width - LABEL_WIDTH;
    double height = fmax(typeset_height(canvas, LABEL_WIDTH - 6, STYLE_TERM, label),
                         typeset_height(canvas, width, STYLE_CELL, text));
    struct box box = document_take(document, height + 1);
    typeset_block(canvas, (struct box){box.x, box.y, LABEL_WIDTH - 6, box.height}, STYLE_TERM, LEFT,
                  label);
    typeset_block(canvas, (struct box){box.x + LABEL_WIDTH, box.y, width, box.height}, STYLE_CELL,
                  LEFT, text);
}

static void note_draw(struct document *document, const struct table *notes, size_t row,
                      double job_nodes)
{
    struct phrase source = value_format(table_cell(notes, row, "source"), "text");
    struct phrase text = value_format(table_cell(notes, row, "text"), "text");
    struct phrase node = value_format(table_cell(notes, row, "node"), "text");
    double nodes = table_cell(notes, row, "nodes").number;
    if (nodes == 1 && job_nodes > 1)
        text = phrase("%s (on %s)", text.text, node.text);
    else if (nodes > 1 && nodes < job_nodes)
        text = phrase("%s (on %.0f nodes, such as %s)", text.text, nodes, node.text);
    entry_draw(document, source.text, text.text);
}

void key_draw(struct document *document, struct report *report)
{
    const struct table *notes = report_table(report, "notes");
    document_section(document, "Key", NULL);
    document_heading(document, "What was not measured, or not exactly",
                     "What is unknown shows as a dash or a gap, or is left out. It is never taken "
                     "for zero.");
    for (size_t row = 0; notes && row < notes->row_count; row++)
        note_draw(document, notes, row, report_number(report, "job.nodes"));
    if (canvas_lacks_glyphs(document->canvas))
        entry_draw(document, "font",
                   "a box stands for a character that the fonts lack; copying it gives the right "
                   "one, and the site can name another font as [pdf] fallback_font");

    document_heading(document, "What measuring cost", NULL);
    facts_draw_named(document, report, NAMES("overhead.", "job.bin_s"));
    glossary_draw(document);
}
