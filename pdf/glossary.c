#include "pdf/glossary.h"

#include "pdf/listing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COLUMN_GAP 16.0
#define TOPIC_HEIGHT 14.0
/* Neither the first nor the last page gets a column shorter than this, if it can be helped. */
#define SHORTEST_COLUMN 90.0
#define STYLE_TOPIC ((struct style){FACE_BOLD, 7.5, NAVY})
#define HEADING_HEIGHT 32.0

/* Returns the height, and draws nothing if `box` has none. */
static double entry_set(struct document *document, struct box box, size_t index, double size)
{
    const struct definition *entry = &document->definitions[index];
    struct phrase label = term_label(&entry->term);
    bool opens = entry->topic[0] && (index == 0 || strcmp(entry->topic, entry[-1].topic) != 0);
    if (opens && box.height > 0)
        typeset_line(document->canvas, (struct box){box.x, box.y + 4, box.width, TOPIC_HEIGHT - 4},
                     STYLE_TOPIC, LEFT, entry->topic);
    if (box.height > 0)
        document_footnote(document, label.text);
    box.y += opens * TOPIC_HEIGHT;
    return opens * TOPIC_HEIGHT +
           typeset_run_in(document->canvas, box, (struct style){FACE_BOLD, size, INK}, label.text,
                          (struct style){FACE_REGULAR, size, INK}, entry->term.meaning);
}

/* The height that each of two columns needs for the entries from `first` on. */
static double height_wanted(const struct document *document, const double *heights, size_t first)
{
    double sum = 0, tallest = 0;
    for (size_t i = first; i < document->definition_count; i++) {
        sum += heights[i];
        tallest = fmax(tallest, heights[i]);
    }
    return sum / 2 + tallest;
}

/* Fills `heights` for type of `size`, and returns the pages that it would add. */
static double pages_count(struct document *document, double *heights, double width, double size)
{
    for (size_t i = 0; i < document->definition_count; i++)
        heights[i] = entry_set(document, (struct box){.width = width}, i, size);
    double room = document_room(document) - HEADING_HEIGHT;
    double left =
        height_wanted(document, heights, 0) - (room >= SHORTEST_COLUMN ? room : -HEADING_HEIGHT);
    return ceil(left / document->body.height);
}

/* Returns the first entry that did not fit. */
static size_t column_draw(struct document *document, struct box box, const double *heights,
                          size_t next, double size)
{
    double bottom = box.y + box.height;
    for (size_t first = next;
         next < document->definition_count && (next == first || box.y + heights[next] <= bottom);
         next++)
        box.y += entry_set(document, box, next, size);
    return next;
}

void glossary_draw(struct document *document)
{
    size_t count = document->definition_count;
    double width = (document->body.width - COLUMN_GAP) / 2, size = 7;
    double *heights = calloc(count + 1, sizeof *heights);
    if (!heights)
        return;
    /* Smaller type is better than a last page of a few lines. */
    double pages = pages_count(document, heights, width, 6.2);
    if (pages_count(document, heights, width, size) > pages)
        pages_count(document, heights, width, size = 6.2);
    document_heading(document, "What the figures mean", NULL);
    for (size_t next = 0; next < count;) {
        double wanted = height_wanted(document, heights, next);
        document_keep(document, wanted < 2 * SHORTEST_COLUMN ? wanted : SHORTEST_COLUMN);
        double room = document_room(document);
        struct box box =
            document_take(document, wanted <= room ? wanted : fmin(room, wanted - SHORTEST_COLUMN));
        box.width = width;
        next = column_draw(document, box, heights, next, size);
        box.x += width + COLUMN_GAP;
        next = column_draw(document, box, heights, next, size);
        document_end_page(document);
    }
    free(heights);
}
