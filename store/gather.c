#include "store/gather.h"

#include "common/array.h"
#include "store/pack.h"
#include "store/part.h"

#include <stdlib.h>

#define DEVICES_MOST 256
#define GAP_TICKS 2000 /* less than this between two spans is jitter */

/* One metric's open row. Times are ticks. */
struct tally {
    unsigned long long from, to; /* equal while it is empty */
    double sum, weight;
    double peak; /* or NAN */
};

struct gather_device {
    char *name;
    struct tally tallies[METRIC_COUNT];
};

static const bool vital[METRIC_COUNT] = {
    [METRIC_CPU_USER] = true,   [METRIC_CPU_SYSTEM] = true,  [METRIC_SUSPENDED] = true,
    [METRIC_MEMORY] = true,     [METRIC_STEP_MEMORY] = true, [METRIC_OOM_KILLS] = true,
    [METRIC_READ_BYTES] = true, [METRIC_WRITE_BYTES] = true,
};

static struct gather_device *add_device(struct gather *gather, const char *name)
{
    char *copy = gather->device_count < DEVICES_MOST ? strdup(name) : NULL;
    struct gather_device *device =
        copy ? ARRAY_APPEND(gather->devices, gather->device_count) : NULL;
    if (!device) {
        free(copy);
        gather->overflowed = true;
        return NULL;
    }
    device->name = copy;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        device->tallies[metric].peak = NAN;
    return device;
}

/* The first device is the node itself. */
static struct gather_device *find_device(struct gather *gather, const char *name)
{
    if (gather->device_count == 0 && !add_device(gather, ""))
        return NULL;
    if (!name)
        return gather->devices;
    for (size_t i = 0; i < gather->device_count; i++)
        if (strcmp(gather->devices[i].name, name) == 0)
            return &gather->devices[i];
    return add_device(gather, name);
}

static void put_tally(struct gather_items *out, const struct gather *gather, size_t device,
                      enum metric metric)
{
    const struct tally *tally = &gather->devices[device].tallies[metric];
    struct rows *items = &out->bytes;
    if (out->device != device) {
        out->device = device;
        pack_varint(items, ITEM_DEVICE);
        pack_string(items, gather->devices[device].name);
    }
    if (out->from != tally->from || out->to != tally->to) {
        out->from = tally->from;
        out->to = tally->to;
        pack_varint(items, ITEM_SPAN);
        pack_varint(items, tally->from);
        pack_varint(items, tally->to - tally->from);
    }
    pack_varint(items, ITEM_METRIC + metric);
    if (metrics[metric].kind == KIND_COUNTER) {
        rows_number(items, fmax(tally->sum, 0));
        return;
    }
    double mean = tally->weight > 0 ? fmin(tally->sum / tally->weight, tally->peak) : NAN;
    mean = mean > 1e6 ? round(mean) : mean;
    rows_number(items, mean);
    rows_number(items, tally->peak == mean ? NAN : tally->peak);
}

static void close_tally(struct gather *gather, struct gather_device *device, enum metric metric)
{
    struct tally *tally = &device->tallies[metric];
    put_tally(&gather->items, gather, (size_t)(device - gather->devices), metric);
    /* A correction downwards is taken from later rows, so that no total ever falls. */
    double owed = metrics[metric].kind == KIND_COUNTER ? fmin(tally->sum, 0) : 0;
    *tally = (struct tally){.from = tally->to, .to = tally->to, .sum = owed, .peak = NAN};
}

static unsigned long long ticks(double age_s)
{
    return age_s > 0 ? (unsigned long long)(age_s * (1 / PART_TICK_S) + 0.5) : 0;
}

void gather_add(struct gather *gather, enum metric metric, const char *device, double from_s,
                double to_s, double value, double row_s)
{
    struct gather_device *owner =
        isfinite(value + from_s + to_s) ? find_device(gather, device) : NULL;
    if (!owner)
        return;
    struct tally *tally = &owner->tallies[metric];
    unsigned long long from = ticks(from_s);
    unsigned long long to = ticks(to_s);
    bool gap = from > tally->to + GAP_TICKS;
    from = gap ? from : tally->to;
    to = to > from ? to : from + 1;
    if (tally->to > tally->from && isfinite(row_s) && (gap || to_s - from_s > 2 * row_s))
        close_tally(gather, owner, metric);
    if (tally->to == tally->from)
        tally->from = from;
    tally->to = to;
    if (metrics[metric].kind == KIND_COUNTER) {
        tally->sum += value;
        return;
    }
    tally->sum += value * (double)(to - from);
    tally->weight += (double)(to - from);
    if (!(tally->peak >= value))
        tally->peak = value;
}

void gather_peak(struct gather *gather, enum metric metric, const char *device, double value)
{
    bool usable = isfinite(value) && metrics[metric].kind == KIND_GAUGE;
    struct gather_device *owner = usable ? find_device(gather, device) : NULL;
    if (owner)
        owner->tallies[metric].peak = fmax(owner->tallies[metric].peak, value);
}

void gather_close(struct gather *gather, enum gather_choice choice)
{
    for (size_t i = 0; i < gather->device_count; i++) {
        struct gather_device *device = &gather->devices[i];
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            struct tally *tally = &device->tallies[metric];
            if (choice == GATHER_LAST && tally->to == tally->from && !isnan(tally->peak))
                tally->to++;
            if (tally->to > tally->from && (choice != GATHER_VITAL || vital[metric]))
                close_tally(gather, device, (enum metric)metric);
        }
    }
}

void gather_peek(const struct gather *gather, struct rows *items)
{
    struct gather_items out = gather->items;
    out.bytes = *items;
    rows_append(&out.bytes, gather->items.bytes.data, gather->items.bytes.size);
    out.bytes.failed |= gather->items.bytes.failed;
    for (size_t i = 0; i < gather->device_count; i++)
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (gather->devices[i].tallies[metric].to > gather->devices[i].tallies[metric].from)
                put_tally(&out, gather, i, (enum metric)metric);
    *items = out.bytes;
}

void gather_restart(struct gather *gather)
{
    const struct rows *bytes = &gather->items.bytes;
    gather->items =
        (struct gather_items){.bytes = {.data = bytes->data, .capacity = bytes->capacity}};
}

void gather_free(struct gather *gather)
{
    for (size_t i = 0; i < gather->device_count; i++)
        free(gather->devices[i].name);
    free(gather->devices);
    rows_free(&gather->items.bytes);
}
