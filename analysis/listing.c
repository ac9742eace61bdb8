#include "analysis/listing.h"

void listing_fill(struct draft *draft, const struct listing_column *columns, size_t count,
                  const struct report *report, struct value *row)
{
    for (size_t i = 0; i < count; i++) {
        const struct figure *figure =
            columns[i].figure ? report_figure(report, columns[i].figure) : NULL;
        row[i] = figure ? draft_keep(draft, figure->value) : NUMBER(NAN);
    }
}

const char *listing_findings(struct draft *draft, const struct report *report)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    const char **ids = draft_allocate(draft, count, sizeof *ids);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = findings[i].id;
    return draft_join(draft, ids, ids ? count : 0);
}

struct value *listing_table(struct draft *draft, const char *title,
                            const struct listing_column *columns, size_t count, size_t shown_count,
                            size_t row_count)
{
    struct term *terms = draft_allocate(draft, count, sizeof *terms);
    for (size_t i = 0; terms && i < count; i++)
        terms[i] = columns[i].term;
    return draft_table(
        draft, (struct digest_table){title, {"jobs", terms, count, row_count, NULL}, shown_count});
}
