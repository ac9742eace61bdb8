/* Figures as columns of labels and values. Unknown ones are left out. */
#pragma once

#include "pdf/document.h"

enum {
    MOST_FACTS = 48
};

/* Starts zeroed. */
struct facts {
    struct figure items[MOST_FACTS];
    size_t count;
};

void facts_add(struct facts *facts, const struct figure *figure);

/* `names` ends with NULL. One that ends in a dot stands for all figures that begin so. */
void facts_gather(struct facts *facts, const struct report *report, const char *const *names);

/* Sets them in `columns` columns within `box`, and returns the height. Draws nothing if `box` has
 * none. */
double facts_set(struct document *document, struct box box, const struct facts *facts,
                 size_t columns);

/* As the document's next block. */
void facts_draw(struct document *document, const struct facts *facts);
void facts_draw_named(struct document *document, const struct report *report,
                      const char *const *names);
