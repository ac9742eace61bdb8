#include "sampler/readers/intake.h"

#include "common/array.h"
#include "sampler/readers/counter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICES_MOST = 2048,
    NO_READER = -1
};

struct track {
    enum metric metric;
    struct counter counter;
    double known_from_s; /* since when it has been seen without a gap */
    double at_s;         /* its last reading */
};

struct known_device {
    enum series series;
    char *name; /* "" for the node's own series */
    char *type, *label, *address;
    double capacity_bytes;
    int reader;
    bool active;
    struct track *tracks;
    size_t track_count;
};

struct visit {
    struct intake *intake;
    const struct intake_origin *origin;
    double at_s;
    bool has_rows;
};

static const char *const device_kinds[SERIES_COUNT] = {
    [SERIES_NET] = "net", [SERIES_FS] = "fs", [SERIES_GPU] = "gpu", [SERIES_ENERGY] = "energy"};

static struct known_device *device_find(struct intake *intake, enum series series, const char *name)
{
    /* Devices come in the same order each time. */
    for (size_t i = 0; i < intake->device_count; i++) {
        size_t at = (intake->last_found + i) % intake->device_count;
        if (intake->devices[at].series == series && strcmp(intake->devices[at].name, name) == 0)
            return &intake->devices[intake->last_found = at];
    }
    intake->last_found = intake->device_count;
    char *copy = intake->device_count < DEVICES_MOST ? strdup(name) : NULL;
    struct known_device *device = copy ? ARRAY_APPEND(intake->devices, intake->device_count) : NULL;
    if (!device) {
        free(copy);
        return NULL;
    }
    *device = (struct known_device){.series = series,
                                    .name = copy,
                                    .capacity_bytes = NAN,
                                    .reader = NO_READER,
                                    .active = series == SERIES_SAMPLE || series == SERIES_GPU};
    return device;
}

static struct track *track_find(struct known_device *device, enum metric metric, double since_s)
{
    for (size_t i = 0; i < device->track_count; i++)
        if (device->tracks[i].metric == metric)
            return &device->tracks[i];
    struct track *track = ARRAY_APPEND(device->tracks, device->track_count);
    if (track)
        *track = (struct track){.metric = metric, .known_from_s = since_s, .at_s = since_s};
    return track;
}

/* Until now the device was kept out of the file, though known to be idle. */
static void device_wake(struct intake *intake, struct known_device *device)
{
    device->active = true;
    for (size_t i = 0; i < device->track_count; i++) {
        const struct track *track = &device->tracks[i];
        if (track->at_s > track->known_from_s)
            recorder_add(intake->recorder, track->metric, device->name, track->known_from_s,
                         track->at_s, 0);
    }
}

static double track_amount(const struct visit *visit, struct track *track, struct measure measure)
{
    bool started = track->counter.started;
    if (visit->origin->first)
        measure.age_s = NAN;
    double amount = counter_advance(&track->counter, &measure, visit->at_s - track->at_s);
    if (isnan(amount) && started)
        recorder_note(visit->intake->recorder, visit->origin->entry->name, "bound",
                      "a counter was reset or jumped, so its total leaves out that stretch");
    return amount;
}

static void measure_visit(void *user, const struct measure *measure)
{
    const struct visit *visit = user;
    const struct intake_origin *origin = visit->origin;
    enum series series = metrics[measure->metric].series;
    if (!measure->device != !device_kinds[series])
        return;
    struct known_device *device =
        device_find(visit->intake, series, measure->device ? measure->device : "");
    if (device && device->reader == NO_READER)
        device->reader = origin->reader;
    if (!device || (series == SERIES_GPU && device->reader != origin->reader))
        return;
    struct track *track = track_find(device, measure->metric, origin->since_s);
    if (!track || visit->at_s <= track->at_s)
        return;

    double from_s =
        measure->form == MEASURE_VALUE ? fmax(track->at_s, origin->since_s) : track->at_s;
    double value =
        measure->form == MEASURE_TOTAL ? track_amount(visit, track, *measure) : measure->value;
    /* After a pause in the readings, a mean does not reach back to the last one. */
    if (origin->first && measure->form == MEASURE_MEAN)
        from_s = origin->since_s;
    if (value > 0 && !device->active)
        device_wake(visit->intake, device);
    if (isnan(value))
        track->known_from_s = visit->at_s;
    else if (device->active)
        recorder_add(visit->intake->recorder, measure->metric, measure->device, from_s, visit->at_s,
                     value);
    if (measure->peak > 0)
        recorder_peak(visit->intake->recorder, measure->metric, measure->device, measure->peak);
    track->at_s = visit->at_s;
}

static void text_keep(char **kept, const char *text)
{
    if (!*kept && text)
        *kept = strdup(text);
}

const char *filesystem_label(const struct config *config, const char *mount_point)
{
    size_t count, longest = 0;
    const struct setting *settings = config_settings(config, &count);
    const char *label = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *path = settings[i].value;
        size_t length = strlen(path);
        while (length > 1 && path[length - 1] == '/')
            length--;
        /* An automounter puts its mounts beneath the path that the site named. */
        if (strcmp(settings[i].section, "filesystems") == 0 && length > longest &&
            strncmp(path, mount_point, length) == 0 &&
            (mount_point[length] == '\0' || mount_point[length] == '/')) {
            label = settings[i].key;
            longest = length;
        }
    }
    return label;
}

static void device_visit(void *user, const struct device *seen)
{
    struct intake *intake = ((struct visit *)user)->intake;
    struct known_device *device = device_find(intake, seen->series, seen->name);
    if (!device || device->type)
        return;
    text_keep(&device->type, seen->type);
    text_keep(&device->label, seen->series == SERIES_FS
                                  ? filesystem_label(intake->config, seen->name)
                                  : seen->label);
    text_keep(&device->address, seen->address);
    device->capacity_bytes = seen->capacity_bytes;
}

static void note_visit(void *user, const char *kind, const char *text)
{
    const struct visit *visit = user;
    const struct source_entry *entry = visit->origin->entry;
    if (!entry->optional || strcmp(kind, "absent") != 0)
        recorder_note(visit->intake->recorder, entry->name, kind, text);
}

static void row_visit(void *user, const struct row *row)
{
    struct visit *visit = user;
    struct rows *rows = visit->origin->rows;
    if (!visit->has_rows) {
        rows_free(rows);
        *rows = (struct rows){0};
    }
    visit->has_rows = true;
    rows_begin(rows, row->table, row->columns);
    for (size_t i = 0; i < row->count; i++) {
        if (row->values[i].text)
            rows_text(rows, row->values[i].text);
        else
            rows_number(rows, row->values[i].number);
    }
}

void intake_add(struct intake *intake, const struct intake_origin *origin,
                const struct channel_answer *answer)
{
    static const struct reading_visitor visitor = {
        .measure = measure_visit, .device = device_visit, .note = note_visit, .row = row_visit};
    struct visit visit = {intake, origin, answer->head.at_s, false};
    if (reading_visit(answer->reading, answer->size, &visitor, &visit) < 0)
        recorder_note(intake->recorder, origin->entry->name, "failed", "a reading was damaged");
}

void intake_release(struct intake *intake, int reader)
{
    for (size_t i = 0; i < intake->device_count; i++)
        if (intake->devices[i].reader == reader)
            intake->devices[i].reader = NO_READER;
}

void intake_snapshot(const struct intake *intake, struct rows *rows)
{
    for (size_t i = 0; i < intake->device_count; i++) {
        const struct known_device *device = &intake->devices[i];
        if (!device->active || !device_kinds[device->series])
            continue;
        rows_begin(rows, "device", "kind,name,type,label,address,capacity_bytes");
        rows_text(rows, device_kinds[device->series]);
        rows_text(rows, device->name);
        rows_text(rows, device->type);
        rows_text(rows, device->label);
        rows_text(rows, device->address);
        rows_number(rows, device->capacity_bytes);
    }
}

void intake_free(struct intake *intake)
{
    for (size_t i = 0; i < intake->device_count; i++) {
        struct known_device *device = &intake->devices[i];
        free(device->name);
        free(device->type);
        free(device->label);
        free(device->address);
        free(device->tracks);
    }
    free(intake->devices);
}
