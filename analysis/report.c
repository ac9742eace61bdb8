#include "analysis/report_parts.h"

#include "common/array.h"
#include "common/plain.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_BYTES_MOST = 65536
};

void *report_own(struct report *report, void *memory)
{
    void **slot = memory ? ARRAY_APPEND(report->owned, report->owned_count) : NULL;
    if (slot)
        return *slot = memory;
    free(memory);
    error_set(&report->failure, "out of memory");
    return NULL;
}

const char *report_keep(struct report *report, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strnlen(text, TEXT_BYTES_MOST) + 1;
    char *copy = report_own(report, malloc(size));
    return copy ? plain_copy(copy, size, text) : NULL;
}

struct value report_value(struct report *report, const struct query *query, int column,
                          const struct term *term)
{
    if (term_is_text(term))
        return (struct value){NAN, report_keep(report, query_text(query, column))};
    return (struct value){query_number(query, column), NULL};
}

struct query *report_query(const struct report *report, struct error *error, const char *format,
                           ...)
{
    char *sql;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&sql, format, arguments);
    va_end(arguments);
    if (length < 0) {
        error_errno(error, "cannot hold a query");
        return NULL;
    }
    struct query *query = catalog_prepare(report->catalog, report->database, sql, error);
    free(sql);
    if (query)
        catalog_bind(query, report->variables);
    return query;
}

int query_finish(struct query *query, struct error *error)
{
    int status = query ? query_step(query, error) : -1;
    query_close(query);
    return status < 0 ? -1 : 0;
}

static struct report *report_new(const struct rules *rules, struct error *error)
{
    const struct catalog *catalog = &rules->catalog;
    struct report *report = calloc(1, sizeof *report);
    if (report)
        report->variables = malloc(catalog->variable_count * sizeof *report->variables);
    if (!report || !report->variables) {
        error_errno(error, "cannot hold the report");
        free(report);
        return NULL;
    }
    report->rules = rules;
    report->catalog = catalog;
    for (size_t i = 0; i < catalog->variable_count; i++)
        report->variables[i] = (struct figure){catalog->variables[i], {NAN, NULL}};
    return report;
}

/* Takes `database`, which may be NULL after a failure. */
static struct report *report_analyse(struct database *database, const char *path,
                                     const struct rules *rules, bool store,
                                     const struct report *finer, struct error *error)
{
    struct report *report = database ? report_new(rules, error) : NULL;
    if (!report) {
        database_close(database);
        return NULL;
    }
    report->database = database;
    if (database_exec(database, "PRAGMA temp_store = MEMORY; BEGIN", error) < 0 ||
        figures_compute(report, error) < 0 || report_judge(report, error) < 0 ||
        (store && stored_write(report, finer ? finer : report, error) < 0) ||
        database_exec(database, "COMMIT", error) < 0 || report_check(report, error) < 0) {
        error_set(error, "%s: %s", path, error->text);
        report_close(report);
        return NULL;
    }
    return report;
}

struct report *report_open(const char *path, const struct rules *rules, struct error *error)
{
    return report_analyse(database_open(path, error), path, rules, false, NULL, error);
}

struct report *report_create(const char *path, const struct rules *rules, struct error *error)
{
    return report_create_coarse(path, rules, NULL, error);
}

struct report *report_create_coarse(const char *path, const struct rules *rules,
                                    const struct report *finer, struct error *error)
{
    return report_analyse(database_edit(path, error), path, rules, true, finer, error);
}

struct report *report_open_stored(const char *path, const struct rules *rules, struct error *error)
{
    struct database *database = database_open(path, error);
    struct report *report = database ? report_new(rules, error) : NULL;
    if (report && stored_read(report, database, error) < 0) {
        error_set(error, "%s: %s", path, error->text);
        report_close(report);
        report = NULL;
    }
    database_close(database);
    return report;
}

int report_check(const struct report *report, struct error *error)
{
    return *report->failure.text ? error_set(error, "%s", report->failure.text) : 0;
}

void report_close(struct report *report)
{
    if (!report)
        return;
    database_close(report->database);
    for (size_t i = 0; i < report->owned_count; i++)
        free(report->owned[i]);
    free(report->owned);
    free(report->findings);
    free(report->variables);
    free(report);
}

const struct figure *report_figures(const struct report *report, size_t *count)
{
    *count = report->catalog->figure_count;
    return report->variables;
}

const struct figure *report_figure(const struct report *report, const char *name)
{
    int index = catalog_variable(report->catalog, name, strlen(name));
    return index < 0 ? NULL : &report->variables[index];
}

double report_number(const struct report *report, const char *name)
{
    const struct figure *figure = report_figure(report, name);
    return figure ? figure->value.number : NAN;
}

const char *report_text(const struct report *report, const char *name)
{
    const struct figure *figure = report_figure(report, name);
    return figure ? figure->value.text : NULL;
}

const char *const *report_table_names(const struct report *report)
{
    return report->catalog->table_names;
}

const char *const *report_series_names(const struct report *report)
{
    return report->catalog->series_names;
}

const char *report_verdict(const struct report *report)
{
    return report->verdict;
}

const struct finding *report_findings(const struct report *report, size_t *count)
{
    *count = report->finding_count;
    return report->findings;
}

const char *const *report_suggestions(const struct report *report, size_t *count)
{
    *count = report->suggestion_count;
    return report->suggestions;
}
