#include "analysis/draft.h"

#include "common/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *draft_own(struct draft *draft, void *memory)
{
    void **slot = memory ? ARRAY_APPEND(draft->owned, draft->owned_count) : NULL;
    if (slot)
        return *slot = memory;
    free(memory);
    draft->failed = true;
    return NULL;
}

void *draft_allocate(struct draft *draft, size_t count, size_t size)
{
    return draft_own(draft, calloc(count ? count : 1, size));
}

const char *draft_text(struct draft *draft, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    return draft_own(draft, text) ? text : "";
}

const char *draft_join(struct draft *draft, const char *const *words, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(words[i]) + 1;
    char *text = draft_allocate(draft, size, 1), *end = text;
    for (size_t i = 0; text && i < count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), words[i]);
    return text ? text : "";
}

struct value draft_keep(struct draft *draft, struct value value)
{
    return value.text ? TEXT(draft_text(draft, "%s", value.text)) : value;
}

void draft_figure(struct draft *draft, const char *name, const char *label, const char *unit,
                  struct value value)
{
    if (!(draft->failed |= draft->digest.figure_count == COUNT(draft->figures)))
        draft->figures[draft->digest.figure_count++] =
            (struct figure){{.name = name, .label = label, .unit = unit}, value};
}

void draft_suggest(struct draft *draft, const char *option)
{
    if (!(draft->failed |= draft->digest.suggestion_count + 1 == COUNT(draft->suggestions)))
        draft->suggestions[draft->digest.suggestion_count++] = option;
}

struct value *draft_table(struct draft *draft, struct digest_table table)
{
    size_t count = table.table.row_count * table.table.column_count;
    struct value *cells = draft_allocate(draft, count, sizeof *cells);
    struct term *terms = draft_allocate(draft, table.table.column_count, sizeof *terms);
    draft->failed |= draft->digest.table_count == COUNT(draft->tables);
    if (!cells || !terms || draft->failed)
        return NULL;
    for (size_t i = 0; i < count; i++)
        cells[i] = NUMBER(NAN);
    table.table.columns =
        memcpy(terms, table.table.columns, table.table.column_count * sizeof *terms);
    table.table.cells = cells;
    draft->tables[draft->digest.table_count++] = table;
    return cells;
}

const struct digest *draft_finish(struct draft *draft, struct error *error)
{
    if (draft->failed) {
        error_set(error, "out of memory");
        return NULL;
    }
    draft->digest.figures = draft->figures;
    draft->digest.tables = draft->tables;
    draft->digest.suggestions = draft->suggestions;
    return &draft->digest;
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->owned_count; i++)
        free(draft->owned[i]);
    free(draft->owned);
    *draft = (struct draft){0};
}
