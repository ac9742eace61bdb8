#include "store/merge/grid.h"

#include "common/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEVICES_MOST 1024
#define IDLE_CORES 0.01
#define SLIVER 0.01 /* of a bin: a step that ran for less of it may leave no reading there */

/* Where the sum of the steps' peaks changes. */
struct grid_edge {
    double time_s, change;
};

struct deposit {
    const struct grid *grid;
    struct line *line;
    double rate; /* the value for each second */
};

/* What is known to be zero on a node where no step ran at all. */
static const enum metric plain_metrics[] = {
    METRIC_CPU_USER,   METRIC_CPU_SYSTEM,  METRIC_THREADS,    METRIC_MEMORY,
    METRIC_READ_BYTES, METRIC_WRITE_BYTES, METRIC_READ_CALLS, METRIC_WRITE_CALLS,
};

static int bin_at(const struct grid *grid, double time_s)
{
    double bin = time_s * grid->bins_per_s;
    return bin >= grid->bins ? grid->bins - 1 : bin > 0 ? (int)bin : 0;
}

static bool line_start(struct grid *grid, struct line *line)
{
    line->values = calloc(3 * (size_t)grid->bins + 1, sizeof *line->values);
    if (!line->values) {
        grid->failed = true;
        return false;
    }
    line->covered_s = line->values + grid->bins;
    line->peaks = line->covered_s + grid->bins;
    for (int bin = 0; bin < grid->bins; bin++)
        line->peaks[bin] = NAN;
    return true;
}

static void line_free(struct line *line)
{
    free(line->values);
    free(line->cover.stretches);
    free(line->edges);
}

static struct grid_device *find_device(struct grid *grid, const char *name)
{
    size_t index = 0;
    while (index < grid->device_count && strcmp(grid->devices[index].name, name) != 0)
        index++;
    if (index == DEVICES_MOST)
        return NULL;
    struct grid_device *device = index < grid->device_count
                                     ? &grid->devices[index]
                                     : ARRAY_APPEND(grid->devices, grid->device_count);
    if (!device) {
        grid->failed = true;
        return NULL;
    }
    grid->last_device = index;
    device->name = name;
    return device;
}

static struct line *make_line(struct grid *grid, const char *name, enum metric metric)
{
    struct grid_device *device = find_device(grid, name);
    if (!device)
        return NULL;
    if (!device->lines[metric]) {
        device->lines[metric] = calloc(1, sizeof(struct line));
        grid->failed = !device->lines[metric] || !line_start(grid, device->lines[metric]);
    }
    return grid->failed ? NULL : device->lines[metric];
}

static inline struct line *find_line(struct grid *grid, const char *name, enum metric metric)
{
    if (grid->failed || !grid->devices)
        return NULL;
    const struct grid_device *last = &grid->devices[grid->last_device];
    return last->name == name && last->lines[metric] ? last->lines[metric]
                                                     : make_line(grid, name, metric);
}

/* What lies outside the grid goes to its first or last bin, so nothing is lost. */
static void deposit(struct stretch stretch, void *user)
{
    const struct deposit *into = user;
    int last = bin_at(into->grid, stretch.to_s);
    double from_s = stretch.from_s;
    for (int bin = bin_at(into->grid, from_s); bin <= last; bin++) {
        double to_s = bin == last ? stretch.to_s : (bin + 1) * into->grid->bin_s;
        if (to_s > from_s) {
            into->line->values[bin] += into->rate * (to_s - from_s);
            into->line->covered_s[bin] += to_s - from_s;
            from_s = to_s;
        }
    }
}

static void raise_peaks(const struct grid *grid, struct line *line, struct stretch when,
                        double peak)
{
    /* To touch a bin's border is not to be in it. */
    int first = bin_at(grid, when.from_s + PART_TICK_S / 4);
    int last = bin_at(grid, when.to_s - PART_TICK_S / 4);
    for (int bin = first; bin == first || bin <= last; bin++)
        if (!(line->peaks[bin] >= peak))
            line->peaks[bin] = peak;
}

static void add_edge(struct grid *grid, struct line *line, double time_s, double change)
{
    if (line->edge_count > 0 && line->edges[line->edge_count - 1].time_s == time_s) {
        line->edges[line->edge_count - 1].change += change;
        return;
    }
    struct grid_edge *edge = ARRAY_APPEND(line->edges, line->edge_count);
    if (edge)
        *edge = (struct grid_edge){time_s, change};
    grid->failed |= !edge;
}

void grid_start(struct grid *grid)
{
    grid->bins_per_s = 1 / grid->bin_s;
    line_start(grid, &grid->busy);
    line_start(grid, &grid->blind);
    find_device(grid, "");
}

static void mark_time(struct grid *grid, struct line *line, double from_s, double to_s)
{
    struct deposit into = {grid, line, 0};
    if (!grid->failed && to_s > from_s)
        grid->failed = cover_add(&line->cover, (struct stretch){from_s, to_s}, deposit, &into);
}

void grid_add_step(struct grid *grid, double from_s, double to_s)
{
    mark_time(grid, &grid->busy, from_s, to_s);
}

void grid_add_missing(struct grid *grid, double from_s, double to_s)
{
    mark_time(grid, &grid->busy, from_s, to_s);
    mark_time(grid, &grid->blind, from_s, to_s);
}

static void add_value(struct grid *grid, struct line *line, const struct piece *piece, bool once)
{
    struct stretch when = {piece->from_s, piece->to_s};
    double length_s = when.to_s - when.from_s;
    bool counter = metrics[piece->metric].kind == KIND_COUNTER;
    int bin = bin_at(grid, when.from_s);
    /* Nearly every piece lies in one bin, and goes on from the one before. */
    if (bin == bin_at(grid, when.to_s) && (!once || cover_extend(&line->cover, when))) {
        line->values[bin] += counter ? piece->value : piece->value * length_s;
        line->covered_s[bin] += length_s;
        return;
    }
    struct deposit into = {grid, line, counter ? piece->value / length_s : piece->value};
    if (once)
        grid->failed = cover_add(&line->cover, when, deposit, &into);
    else
        deposit(when, &into);
}

void grid_add(struct grid *grid, const struct piece *piece)
{
    struct line *line =
        piece->to_s > piece->from_s ? find_line(grid, piece->device, piece->metric) : NULL;
    if (!line)
        return;
    const struct metric_info *metric = &metrics[piece->metric];
    bool once = metric->scope == SCOPE_ONCE || (metric->scope == SCOPE_MEMORY && grid->memory_once);
    if (!isnan(piece->value))
        add_value(grid, line, piece, once);
    if (!grid->has_peak[piece->metric] || isnan(piece->peak))
        return;
    raise_peaks(grid, line, (struct stretch){piece->from_s, piece->to_s}, piece->peak);
    if (!once) {
        add_edge(grid, line, piece->from_s, piece->peak);
        add_edge(grid, line, piece->to_s, -piece->peak);
    }
}

static int compare_edges(const void *a, const void *b)
{
    double difference =
        ((const struct grid_edge *)a)->time_s - ((const struct grid_edge *)b)->time_s;
    return (difference > 0) - (difference < 0);
}

/* Peaks add up only for as long as their rows overlap. */
static void add_up_peaks(const struct grid *grid, struct line *line)
{
    if (line->edge_count == 0)
        return;
    qsort(line->edges, line->edge_count, sizeof *line->edges, compare_edges);
    double sum = 0;
    for (size_t i = 0; i + 1 < line->edge_count; i++) {
        struct stretch when = {line->edges[i].time_s, line->edges[i + 1].time_s};
        sum += line->edges[i].change;
        if (when.to_s - when.from_s > 2 * PART_TICK_S && sum >= 1)
            raise_peaks(grid, line, when, sum);
    }
}

static void finish_line(const struct grid *grid, struct line *line, enum metric id)
{
    const struct metric_info *metric = &metrics[id];
    bool own = metric->scope != SCOPE_ONCE;
    add_up_peaks(grid, line);
    for (int bin = 0; bin < grid->bins; bin++) {
        double busy_s = grid->busy.covered_s[bin];
        double covered_s = line->covered_s[bin];
        if (covered_s < PART_TICK_S / 2 && (metric->kind == KIND_GAUGE || line->values[bin] == 0))
            covered_s = 0;
        if (covered_s == 0) {
            line->values[bin] = own && busy_s < SLIVER * grid->bin_s ? 0 : NAN;
        } else if (metric->kind == KIND_GAUGE) {
            /* The job's own level is zero between steps. Time with no reading is left out. */
            double known_s = own ? fmin(covered_s + grid->bin_s - busy_s, grid->bin_s) : covered_s;
            line->values[bin] /= fmax(known_s, PART_TICK_S / 2);
        }
        line->peaks[bin] = fmax(line->peaks[bin], line->values[bin]);
    }
}

/* A batch script that waits for a step with no data must not make the node look idle. */
static void hide_false_idleness(const struct grid *grid, double *user_s, double *system_s)
{
    for (int bin = 0; bin < grid->bins; bin++)
        if (grid->blind.covered_s[bin] > grid->bin_s / 2 &&
            user_s[bin] + system_s[bin] < IDLE_CORES * grid->bin_s)
            user_s[bin] = system_s[bin] = NAN;
}

void grid_finish(struct grid *grid, double cpus)
{
    if (grid->busy.cover.count == 0)
        for (size_t i = 0; i < COUNT(plain_metrics); i++)
            find_line(grid, "", plain_metrics[i]);
    if (grid->failed)
        return;
    for (size_t i = 0; i < grid->device_count; i++)
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            if (grid->devices[i].lines[metric])
                finish_line(grid, grid->devices[i].lines[metric], (enum metric)metric);
    struct line **lines = grid->devices[0].lines;
    if (!lines[METRIC_CPU_USER] || !lines[METRIC_CPU_SYSTEM])
        return;
    hide_false_idleness(grid, lines[METRIC_CPU_USER]->values, lines[METRIC_CPU_SYSTEM]->values);
    if (cpus > 0)
        grid_spill(grid, lines[METRIC_CPU_USER]->values, lines[METRIC_CPU_SYSTEM]->values, cpus);
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < grid->device_count; i++) {
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            if (grid->devices[i].lines[metric])
                line_free(grid->devices[i].lines[metric]);
            free(grid->devices[i].lines[metric]);
        }
    }
    free(grid->devices);
    line_free(&grid->busy);
    line_free(&grid->blind);
}
