/* Builds a digest, and owns all that it points to. Without memory a call does nothing or returns
 * NULL, and draft_finish() fails. */
#pragma once

#include "analysis/digest.h"

#include <math.h>

/* Starts zeroed. */
struct draft {
    struct digest digest;
    struct digest_table tables[12];
    struct figure figures[24];
    const char *suggestions[8];
    void **owned;
    size_t owned_count;
    bool failed;
};

#define TERM(key, text, measure)                                                                   \
    {                                                                                              \
        .name = (key), .label = (text), .unit = (measure)                                          \
    }
#define NUMBER(number) ((struct value){(number), NULL})
#define TEXT(text) ((struct value){NAN, (text)})

/* Zeroed memory, and text, that last as long as the draft. */
void *draft_allocate(struct draft *draft, size_t count, size_t size);
const char *draft_text(struct draft *draft, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `words`, between spaces. */
const char *draft_join(struct draft *draft, const char *const *words, size_t count);

/* `value`, with its text copied. */
struct value draft_keep(struct draft *draft, struct value value);

void draft_figure(struct draft *draft, const char *name, const char *label, const char *unit,
                  struct value value);
void draft_suggest(struct draft *draft, const char *option);

/* Adds `table` with a copy of its terms and room for its rows, and returns the cells, all unknown.
 */
struct value *draft_table(struct draft *draft, struct digest_table table);

const struct digest *draft_finish(struct draft *draft, struct error *error);
void draft_free(struct draft *draft);
