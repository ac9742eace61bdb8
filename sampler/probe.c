#include "sampler/probe.h"

#include "common/array.h"
#include "common/plain.h"
#include "sampler/readers/intake.h"
#include "sampler/readers/reading.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct visit {
    struct probe *probe;
    const struct config *config;
    const char *source;
    bool failed;
};

static void line_add(struct visit *visit, const char *device, const char *figure, double number,
                     const char *text)
{
    if (!text && isnan(number))
        return;
    struct probe_line *line = ARRAY_APPEND(visit->probe->lines, visit->probe->count);
    visit->failed |= !line;
    if (!line)
        return;
    *line = (struct probe_line){.source = visit->source, .number = number};
    plain_copy(line->device, sizeof line->device, device ? device : "");
    plain_copy(line->figure, sizeof line->figure, figure);
    plain_copy(line->text, sizeof line->text, text ? text : "");
}

static void measure_visit(void *user, const struct measure *measure)
{
    line_add(user, measure->device, metrics[measure->metric].column, measure->value, NULL);
}

static void device_visit(void *user, const struct device *device)
{
    struct visit *visit = user;
    line_add(visit, device->name, "type", NAN, device->type);
    line_add(visit, device->name, "label", NAN,
             device->series == SERIES_FS ? filesystem_label(visit->config, device->name)
                                         : device->label);
    line_add(visit, device->name, "address", NAN, device->address);
    line_add(visit, device->name, "capacity_bytes", device->capacity_bytes, NULL);
}

static void detail_visit(void *user, const char *device, const char *name, double value)
{
    line_add(user, device, name, value, NULL);
}

static void note_visit(void *user, const char *kind, const char *text)
{
    struct visit *visit = user;
    const struct probe *probe = visit->probe;
    const struct probe_line *last = probe->count ? &probe->lines[probe->count - 1] : NULL;
    if (!last || last->source != visit->source || strcmp(last->text, text) != 0)
        line_add(visit, kind, "note", NAN, text);
}

static void row_visit(void *user, const struct row *row)
{
    const char *column = row->columns;
    for (size_t i = 0; i < row->count; i++) {
        char name[48];
        size_t length = strcspn(column, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, column);
        line_add(user, NULL, name, row->values[i].number, row->values[i].text);
        column += length + (column[length] == ',');
    }
}

static void source_probe(struct visit *visit, int index, struct request request)
{
    static const struct reading_visitor visitor = {measure_visit, device_visit, detail_visit,
                                                   note_visit, row_visit};
    bool is_program = source_table.entries[index].program;
    struct channel channel = CHANNEL_CLOSED;
    struct channel_answer answer = {0};
    struct error error;
    if ((is_program ? channel_start_program(&channel, &source_table, index, &error)
                    : channel_start_thread(&channel, &source_table, &error)) < 0) {
        note_visit(visit, "failed", error.text);
        return;
    }
    size_t before = visit->probe->count;
    request.sources = 1U << index;
    int result = channel_ask(&channel, request, NULL, 0);
    if (result == 0)
        result = channel_receive(&channel, &answer, channel_patience_s(&channel));
    if (result <= 0)
        note_visit(visit, "failed", result < 0 ? CHANNEL_LOST : CHANNEL_HUNG);
    else if (reading_visit(answer.reading, answer.size, &visitor, visit) < 0)
        note_visit(visit, "failed", "its reading was damaged");
    else if (visit->probe->count == before)
        note_visit(visit, "absent", "it shows no device");
    channel_close(&channel);
    channel_reap(&channel, 1);
}

int probe_read(struct probe *probe, const char *only, const char *root, const struct config *config,
               struct error *error)
{
    const char *events = config_text(config, "sampler", "events");
    struct request request = {.probing = true};
    if (snprintf(request.root, sizeof request.root, "%s", root) >= (int)sizeof request.root)
        return error_set(error, "the path %s is too long", root);
    snprintf(request.events, sizeof request.events, "%s", events ? events : "default");
    request.in_slurm = strcmp(root, "/") == 0 && getenv("SLURM_JOB_ID");
    struct visit visit = {.probe = probe, .config = config};
    for (size_t i = 0; i < source_table.count; i++) {
        visit.source = source_table.entries[i].title;
        if (!only || strcmp(only, visit.source) == 0)
            source_probe(&visit, (int)i, request);
    }
    return visit.failed ? error_set(error, "out of memory") : 0;
}
