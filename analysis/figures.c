/* Works out a report's figures, and the temporary tables behind them. */
#include "analysis/report_parts.h"

#include <stdio.h>
#include <string.h>

static const char *column_type(const struct term *term)
{
    if (term_is_text(term))
        return "TEXT";
    return !strcmp(term->unit, "count") || !strcmp(term->unit, "bytes") ? "INT" : "REAL";
}

int block_create(const struct report *report, const struct block *block, const char *schema,
                 bool view, struct error *error)
{
    char columns[2048] = "";
    for (size_t i = 0, used = 0; i < block->term_count && used < sizeof columns; i++)
        used += snprintf(columns + used, sizeof columns - used, "%s%s%s%s", i ? ", " : "",
                         block->terms[i].name, view ? "" : " ",
                         view ? "" : column_type(&block->terms[i]));
    return query_finish(report_query(report, error, "CREATE %s %s.%s (%s)%s%s",
                                     view ? "VIEW" : "TABLE", schema, block->name, columns,
                                     view ? " AS\n" : "", view ? block->sql : ""),
                        error);
}

static int figures_read(struct report *report, const struct block *block, struct error *error)
{
    struct query *query = report_query(report, error, "%s", block->sql);
    int status = query ? query_step(query, error) : -1;
    if (status >= 0 && (size_t)query_columns(query) != block->term_count)
        status = error_set(error, "its columns and their definitions differ in number");
    for (size_t i = 0; status > 0 && i < block->term_count; i++)
        report->variables[block->first_variable + i].value =
            report_value(report, query, (int)i, &block->terms[i]);
    query_close(query);
    return status < 0 ? -1 : 0;
}

static int block_run(struct report *report, const struct block *block, struct error *error)
{
    const char *name = block->name, *sql = block->sql;
    switch (block->kind) {
    case BLOCK_FIGURES:
        return figures_read(report, block, error);
    case BLOCK_TABLE:
        if (block->lazy)
            return 0;
        if (block_create(report, block, "temp", false, error) < 0)
            return -1;
        return query_finish(report_query(report, error, "INSERT INTO temp.%s %s", name, sql),
                            error);
    case BLOCK_WORK:
    case BLOCK_SHORTHAND:
        return query_finish(report_query(report, error, "CREATE TEMP %s %s AS %s",
                                         block->kind == BLOCK_WORK ? "TABLE" : "VIEW", name, sql),
                            error);
    case BLOCK_RUN:
        return query_finish(report_query(report, error, "%s", sql), error);
    default:
        return 0;
    }
}

/* The site's prices, partitions and calibrations, as the table _setting. */
static int settings_insert(const struct report *report, struct error *error)
{
    const char *create = "CREATE TEMP TABLE _setting (section, name, key, text, number)";
    if (database_exec(report->database, create, error) < 0)
        return -1;
    struct query *insert =
        query_prepare(report->database, "INSERT INTO _setting VALUES (?, ?, ?, ?, ?)", error);
    int status = insert ? 0 : -1;
    for (size_t i = 0; status == 0 && i < report->rules->fact_count; i++) {
        const struct site_fact *fact = &report->rules->facts[i];
        query_bind_text(insert, 1, fact->setting->section);
        query_bind_text(insert, 2, fact->setting->name);
        query_bind_text(insert, 3, fact->setting->key);
        query_bind_text(insert, 4, fact->setting->value);
        query_bind_number(insert, 5, fact->number);
        status = query_step(insert, error);
    }
    query_close(insert);
    return status;
}

int figures_compute(struct report *report, struct error *error)
{
    if (settings_insert(report, error) < 0)
        return -1;
    for (size_t i = 0; i < report->catalog->block_count; i++) {
        const struct block *block = &report->catalog->blocks[i];
        if (block_run(report, block, error) < 0)
            return error_set(error, "cannot work out '%s': %s", block->name, error->text);
    }
    return report_text(report, "job.id") ? 0 : error_set(error, "it holds no job");
}
