#include "text/json.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

/* cJSON writes a number that is not finite as null. */
static cJSON *value_make(struct value value)
{
    return value.text ? cJSON_CreateString(value.text) : cJSON_CreateNumber(value.number);
}

/* Adds `item` at a place such as "job.id", making the objects on the way. */
static void place(cJSON *object, const char *name, cJSON *item)
{
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        char key[128];
        snprintf(key, sizeof key, "%.*s", (int)(dot - name), name);
        cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, key);
        object = inner ? inner : cJSON_AddObjectToObject(object, key);
    }
    if (!cJSON_AddItemToObject(object, name, item))
        cJSON_Delete(item);
}

static void figures_add(cJSON *root, const struct figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        place(root, figures[i].term.name, value_make(figures[i].value));
}

/* A row is kept as its text, on a line of its own: as items, a large job's would take gigabytes. */
static cJSON *row_flatten(cJSON *object)
{
    char *text = cJSON_PrintUnformatted(object), *line = NULL;
    if (!text || asprintf(&line, "\n\t\t%s", text) < 0) {
        free(text);
        return object;
    }
    cJSON *flat = cJSON_CreateRaw(line);
    free(line);
    free(text);
    cJSON_Delete(flat ? object : NULL);
    return flat ? flat : object;
}

static void table_add(cJSON *root, const char *name, const struct table *table)
{
    cJSON *rows = cJSON_CreateArray();
    const struct value *cell = table->cells;
    for (size_t row = 0; row < table->row_count; row++) {
        cJSON *object = cJSON_CreateObject();
        for (size_t column = 0; column < table->column_count; column++)
            cJSON_AddItemToObjectCS(object, table->columns[column].name, value_make(*cell++));
        cJSON_AddItemToArray(rows, row_flatten(object));
    }
    place(root, name, rows);
}

/* "counters.PAPI_TOT_INS" is a published name, so these totals are an object. */
static void counters_add(cJSON *root, const struct table *table)
{
    cJSON *totals = cJSON_AddObjectToObject(root, "counters");
    for (size_t row = 0; row < table->row_count; row++)
        if (table_cell(table, row, "event").text)
            cJSON_AddNumberToObject(totals, table_cell(table, row, "event").text,
                                    table_cell(table, row, "value").number);
}

static void text_add(cJSON *object, const char *name, const char *text)
{
    place(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void findings_add(cJSON *root, const struct report *report)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    cJSON *array = cJSON_AddArrayToObject(root, "findings");
    for (const struct finding *finding = findings; finding < findings + count; finding++) {
        cJSON *object = cJSON_CreateObject();
        text_add(object, "id", finding->id);
        text_add(object, "severity", finding->severity);
        text_add(object, "title", finding->title);
        text_add(object, "text", finding->text);
        text_add(object, "advice", finding->advice);
        text_add(object, "cost", finding->cost);
        cJSON_AddNumberToObject(object, "cost_core_hours", finding->cost_core_hours);
        cJSON_AddItemToArray(array, object);
    }
}

static void suggestions_add(cJSON *root, const char *const *options, size_t count)
{
    cJSON *array = cJSON_AddArrayToObject(root, "suggested_sbatch");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(options[i]));
}

int json_print(cJSON *root, bool indented, FILE *out, struct error *error)
{
    char *text = indented ? cJSON_Print(root) : cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    if (!text)
        return error_set(error, "out of memory");
    fprintf(out, "%s\n", text);
    free(text);
    return 0;
}

int json_write(struct report *report, FILE *out, struct error *error)
{
    cJSON *root = cJSON_CreateObject();
    size_t count;
    text_add(root, "verdict", report_verdict(report));
    findings_add(root, report);
    const char *const *options = report_suggestions(report, &count);
    suggestions_add(root, options, count);
    const struct figure *figures = report_figures(report, &count);
    figures_add(root, figures, count);
    for (const char *const *name = report_table_names(report); *name; name++) {
        const struct table *table = report_table(report, *name);
        if (!table) {
            cJSON_Delete(root);
            return error_set(error, "cannot read the table %s", *name);
        }
        bool counters = !strcmp(*name, "counters");
        if (counters)
            counters_add(root, table);
        table_add(root, counters ? "counter_details" : *name, table);
    }
    return json_print(root, true, out, error);
}

int json_write_table(const struct table *table, FILE *out, struct error *error)
{
    cJSON *root = cJSON_CreateObject();
    table_add(root, table->name, table);
    return json_print(root, true, out, error);
}

int json_write_digest(const struct digest *digest, FILE *out, struct error *error)
{
    cJSON *root = cJSON_CreateObject();
    text_add(root, "verdict", digest->verdict);
    suggestions_add(root, digest->suggestions, digest->suggestion_count);
    figures_add(root, digest->figures, digest->figure_count);
    for (size_t i = 0; i < digest->table_count; i++)
        table_add(root, digest->tables[i].table.name, &digest->tables[i].table);
    return json_print(root, true, out, error);
}
