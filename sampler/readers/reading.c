#include "sampler/readers/reading.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Everything travels as rows. These stand where a table's name would, and are short because a
 * node may have a thousand mounts. */
#define MEASURE "=m"
#define DEVICE "=d"
#define DETAIL "=x"
#define NOTE "=n"

static void measure_add(struct reading *reading, const struct measure *measure)
{
    if (!isfinite(measure->value) || measure->value < 0)
        return;
    struct rows *rows = &reading->rows;
    rows_begin(rows, MEASURE, "m,d,v,f,r,a,p");
    rows_number(rows, measure->metric);
    rows_text(rows, measure->device);
    rows_number(rows, measure->value);
    rows_number(rows, measure->form);
    rows_number(rows, measure->range);
    rows_number(rows, measure->age_s);
    rows_number(rows, measure->peak);
}

void reading_counter_with(struct reading *reading, enum metric metric, const char *device,
                          double total, double range, double age_s)
{
    measure_add(reading,
                &(struct measure){metric, device, total, MEASURE_TOTAL, range, age_s, NAN});
}

void reading_counter(struct reading *reading, enum metric metric, const char *device, double total)
{
    reading_counter_with(reading, metric, device, total, NAN, NAN);
}

void reading_value(struct reading *reading, enum metric metric, const char *device, double value)
{
    measure_add(reading, &(struct measure){metric, device, value, MEASURE_VALUE, NAN, NAN, NAN});
}

void reading_mean(struct reading *reading, enum metric metric, const char *device, double mean,
                  double peak)
{
    measure_add(reading, &(struct measure){metric, device, mean, MEASURE_MEAN, NAN, NAN, peak});
}

void reading_device(struct reading *reading, const struct device *device)
{
    struct rows *rows = &reading->rows;
    rows_begin(rows, DEVICE, "s,n,t,l,a,c");
    rows_number(rows, device->series);
    rows_text(rows, device->name);
    rows_text(rows, device->type);
    rows_text(rows, device->label);
    rows_text(rows, device->address);
    rows_number(rows, device->capacity_bytes > 0 ? device->capacity_bytes : NAN);
}

void reading_detail(struct reading *reading, const char *device, const char *name, double value)
{
    if (!reading->probing || !isfinite(value))
        return;
    rows_begin(&reading->rows, DETAIL, "device,name,value");
    rows_text(&reading->rows, device);
    rows_text(&reading->rows, name);
    rows_number(&reading->rows, value);
}

void reading_note(struct reading *reading, const char *kind, const char *format, ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rows_begin(&reading->rows, NOTE, "kind,text");
    rows_text(&reading->rows, kind);
    rows_text(&reading->rows, text);
}

void reading_note_errno(struct reading *reading, const char *path)
{
    if (errno == ENOENT || errno == ENOTDIR)
        reading_note(reading, "absent", "there is no /%s", path);
    else if (errno == EACCES || errno == EPERM)
        reading_note(reading, "forbidden", "users may not read /%s", path);
    else if (errno == EBADMSG)
        reading_note(reading, "failed", "/%s is not in the expected form", path);
    else
        reading_note(reading, "failed", "cannot read /%s: %m", path);
}

struct visit {
    const struct reading_visitor *visitor;
    void *user;
};

static bool row_is(const struct row *row, const char *table, size_t count)
{
    return row->count == count && strcmp(row->table, table) == 0;
}

static bool is_index(double value, int count)
{
    return value >= 0 && value < count;
}

static int row_visit(const struct row *row, void *data)
{
    const struct reading_visitor *visitor = ((struct visit *)data)->visitor;
    void *user = ((struct visit *)data)->user;
    const struct row_value *v = row->values;
    if (row_is(row, MEASURE, 7) && is_index(v[3].number, MEASURE_FORMS) &&
        is_index(v[0].number, METRIC_COUNT) && v[2].number >= 0) {
        if (visitor->measure)
            visitor->measure(user, &(struct measure){(enum metric)v[0].number, v[1].text,
                                                     v[2].number, (enum measure_form)v[3].number,
                                                     v[4].number, v[5].number, v[6].number});
    } else if (row_is(row, DEVICE, 6) && is_index(v[0].number, SERIES_COUNT) && v[1].text) {
        if (visitor->device)
            visitor->device(user, &(struct device){(enum series)v[0].number, v[1].text, v[2].text,
                                                   v[3].text, v[4].text, v[5].number});
    } else if (row_is(row, DETAIL, 3) && v[1].text) {
        if (visitor->detail)
            visitor->detail(user, v[0].text, v[1].text, v[2].number);
    } else if (row_is(row, NOTE, 2) && v[0].text && v[1].text) {
        if (visitor->note)
            visitor->note(user, v[0].text, v[1].text);
    } else if (row->table[0] == '=') {
        return -1;
    } else if (visitor->row) {
        visitor->row(user, row);
    }
    return 0;
}

int reading_visit(const void *data, size_t size, const struct reading_visitor *visitor, void *user)
{
    return size ? rows_visit(data, size, row_visit, &(struct visit){visitor, user}) : 0;
}
