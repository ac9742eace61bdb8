/* The results that a job's file keeps: store/schema/report.sql. */
#include "analysis/report_parts.h"
#include "common/array.h"

#include <math.h>
#include <string.h>

#define VERDICT "verdict"

enum {
    STORED_ROWS_MOST = 10000
};

struct inserts {
    struct query *figure, *definition, *finding, *suggestion;
};

static int row_insert(struct query *insert, const struct value *values, int count,
                      struct error *error)
{
    for (int i = 0; i < count; i++) {
        if (values[i].text)
            query_bind_text(insert, i + 1, values[i].text);
        else
            query_bind_number(insert, i + 1, values[i].number);
    }
    return query_step(insert, error);
}

static int term_insert(struct query *insert, const char *place, const struct term *term,
                       struct error *error)
{
    const struct value row[] = {{NAN, place},      {NAN, term->name},       {NAN, term->label},
                                {NAN, term->unit}, {term->node_wide, NULL}, {NAN, term->meaning}};
    return row_insert(insert, row, COUNT(row), error);
}

static int tables_write(const struct report *report, struct query *definition, struct error *error)
{
    for (size_t i = 0; i < report->catalog->block_count; i++) {
        const struct block *block = &report->catalog->blocks[i];
        if (block->kind != BLOCK_TABLE || !*block->option)
            continue;
        bool view = !strcmp(block->option, "view");
        if (block_create(report, block, "main", view, error) < 0)
            return -1;
        if (!view &&
            query_finish(report_query(report, error, "INSERT INTO main.%s SELECT * FROM temp.%s",
                                      block->name, block->name),
                         error) < 0)
            return -1;
        for (size_t j = 0; j < block->term_count; j++)
            if (term_insert(definition, block->name, &block->terms[j], error) < 0)
                return -1;
    }
    return 0;
}

static int results_write(const struct report *report, const struct inserts *inserts,
                         struct error *error)
{
    int status = row_insert(inserts->figure,
                            (struct value[]){{NAN, VERDICT}, {NAN, report->verdict}}, 2, error);
    for (size_t i = 0; status == 0 && i < report->catalog->figure_count; i++) {
        const struct figure *figure = &report->variables[i];
        status = term_insert(inserts->definition, "figure", &figure->term, error);
        if (status == 0 && (figure->value.text || !isnan(figure->value.number)))
            status =
                row_insert(inserts->figure,
                           (struct value[]){{NAN, figure->term.name}, figure->value}, 2, error);
    }
    for (size_t i = 0; status == 0 && i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        const struct value row[] = {{NAN, finding->id},
                                    {NAN, finding->severity},
                                    {NAN, finding->title},
                                    {NAN, finding->text},
                                    {NAN, finding->advice},
                                    {NAN, finding->cost},
                                    {finding->cost_core_hours, NULL}};
        status = row_insert(inserts->finding, row, COUNT(row), error);
    }
    for (size_t i = 0; status == 0 && i < report->suggestion_count; i++)
        status =
            row_insert(inserts->suggestion, &(struct value){NAN, report->suggestions[i]}, 1, error);
    return status;
}

int stored_write(struct report *report, const struct report *results, struct error *error)
{
    struct database *database = report->database;
    struct inserts inserts = {
        query_prepare(database,
                      "INSERT INTO figure VALUES (?1, CASE ?2 WHEN +CAST(?2 AS INTEGER) THEN "
                      "CAST(?2 AS INTEGER) ELSE ?2 END)",
                      error),
        query_prepare(database, "INSERT INTO definition VALUES (?, ?, ?, ?, ?, ?)", error),
        query_prepare(database, "INSERT INTO finding VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", error),
        query_prepare(database, "INSERT INTO suggestion VALUES (?)", error),
    };
    bool written = inserts.figure && inserts.definition && inserts.finding && inserts.suggestion &&
                   results_write(results, &inserts, error) == 0 &&
                   tables_write(report, inserts.definition, error) == 0;
    query_close(inserts.figure);
    query_close(inserts.definition);
    query_close(inserts.finding);
    query_close(inserts.suggestion);
    return written ? 0 : -1;
}

static void figure_take(struct report *report, const struct query *query)
{
    const char *name = query_text(query, 0);
    int index = name ? catalog_variable(report->catalog, name, strlen(name)) : -1;
    if (index >= 0)
        report->variables[index].value =
            report_value(report, query, 1, &report->variables[index].term);
    else if (name && !strcmp(name, VERDICT))
        report->verdict = report_keep(report, query_text(query, 1));
}

static void finding_take(struct report *report, const struct query *query)
{
    const char *texts[6];
    for (int i = 0; i < 6; i++)
        if (!(texts[i] = report_keep(report, query_text(query, i))) && i < 5)
            return;
    struct finding *finding = ARRAY_APPEND(report->findings, report->finding_count);
    if (finding)
        *finding = (struct finding){
            texts[0], texts[1], texts[2], texts[3], texts[4], texts[5], query_number(query, 6)};
    else
        error_errno(&report->failure, "cannot hold the findings");
}

static void suggestion_take(struct report *report, const struct query *query)
{
    const char *option = report_keep(report, query_text(query, 0));
    if (option && report->suggestion_count + 1 < COUNT(report->suggestions))
        report->suggestions[report->suggestion_count++] = option;
}

int stored_read(struct report *report, struct database *database, struct error *error)
{
    static const struct {
        const char *sql;
        void (*take)(struct report *report, const struct query *query);
    } parts[] = {
        {"SELECT name, value FROM figure", figure_take},
        {"SELECT id, severity, title, text, advice, cost, cost_core_hours FROM finding",
         finding_take},
        {"SELECT option FROM suggestion", suggestion_take},
    };
    for (size_t i = 0; i < COUNT(parts); i++) {
        struct query *query = query_prepare(database, parts[i].sql, error);
        int status = -1, rows = 0;
        while (query && (status = query_step(query, error)) > 0 && ++rows <= STORED_ROWS_MOST)
            parts[i].take(report, query);
        query_close(query);
        if (status != 0)
            return status < 0 ? -1 : error_set(error, "it holds too many results");
    }
    if (!report->verdict || !report_text(report, "job.id"))
        return error_set(error, "it holds no finished report");
    return report_check(report, error);
}
