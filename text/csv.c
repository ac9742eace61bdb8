#include "text/csv.h"

#include <math.h>
#include <string.h>

/* A spreadsheet takes text that starts with one of these for a formula, even in quotes. */
static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@\t\r", *text);
}

/* Where the list separator is ';', a spreadsheet splits there whatever our quotes say, so what
 * follows one is guarded too. */
static void cell_write(const char *text, FILE *out)
{
    bool quoted = text[strcspn(text, ",;\"\n\r")] != '\0';
    if (quoted)
        fputc('"', out);
    for (const char *c = text; *c; c++) {
        if ((c == text || c[-1] == ';') && starts_formula(c))
            fputc('\'', out);
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    if (quoted)
        fputc('"', out);
}

static void value_write(struct value value, FILE *out)
{
    if (value.text)
        cell_write(value.text, out);
    else if (isfinite(value.number))
        fprintf(out, "%.15g", value.number);
}

void csv_write_table(const struct table *table, FILE *out)
{
    size_t last = table->column_count - 1;
    for (size_t column = 0; column <= last; column++)
        fprintf(out, "%s%c", table->columns[column].name, column < last ? ',' : '\n');
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        value_write(table->cells[i], out);
        fputc(i % table->column_count < last ? ',' : '\n', out);
    }
}

/* `row` counts from 1, and is 0 for what is no table. */
static void row_write(const char *section, size_t row, const char *name, struct value value,
                      const char *unit, FILE *out)
{
    cell_write(section, out);
    fprintf(out, ",%.0zu,", row);
    cell_write(name, out);
    fputc(',', out);
    value_write(value, out);
    fprintf(out, ",%s\n", unit);
}

static void text_row_write(const char *section, size_t row, const char *name, const char *text,
                           FILE *out)
{
    row_write(section, row, name, (struct value){NAN, text}, "text", out);
}

static void advice_write(const struct report *report, FILE *out)
{
    size_t count;
    text_row_write("figures", 0, "verdict", report_verdict(report), out);
    const struct finding *finding = report_findings(report, &count);
    for (size_t row = 1; row <= count; row++, finding++) {
        text_row_write("findings", row, "id", finding->id, out);
        text_row_write("findings", row, "severity", finding->severity, out);
        text_row_write("findings", row, "text", finding->text, out);
        text_row_write("findings", row, "advice", finding->advice, out);
        row_write("findings", row, "cost_core_hours",
                  (struct value){finding->cost_core_hours, NULL}, "core-hours", out);
    }
    const char *const *options = report_suggestions(report, &count);
    for (size_t i = 0; i < count; i++)
        text_row_write("suggested_sbatch", i + 1, "option", options[i], out);
}

void csv_write(struct report *report, FILE *out)
{
    size_t count;
    fputs("section,row,name,value,unit\n", out);
    const struct figure *figures = report_figures(report, &count);
    for (size_t i = 0; i < count; i++)
        row_write("figures", 0, figures[i].term.name, figures[i].value, figures[i].term.unit, out);
    advice_write(report, out);
    for (const char *const *name = report_table_names(report); *name; name++) {
        const struct table *table = report_table(report, *name);
        for (size_t i = 0; table && i < table->row_count * table->column_count; i++) {
            const struct term *column = &table->columns[i % table->column_count];
            row_write(*name, i / table->column_count + 1, column->name, table->cells[i],
                      column->unit, out);
        }
    }
}
