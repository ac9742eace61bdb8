/* What a source of measurements is. It runs apart from the sampling loop, so it may block, and
 * talks to the sampler only through its readings. Each has a row in table.c. */
#pragma once

#include "sampler/job_process.h"
#include "store/metrics.h"
#include "store/rows.h"

#include <stdbool.h>

struct mounts;

/* Valid during one call. */
struct source_input {
    int root;              /* the folder that holds proc/ and sys/ ... */
    const char *root_path; /* ... and its path: "/", or a captured tree */
    double now_s;
    int job_cpus; /* on this node, or 0 where unknown */
    bool in_slurm;
    bool probing;       /* one reading for `profit probe`, with no job to look at */
    bool last;          /* the step has ended */
    const char *events; /* "default" or a list of PAPI events */
    const int *handed_fds;
    size_t handed_count;
    const struct job_process *processes; /* empty unless the source's row asks for them */
    size_t process_count;
    struct mounts *mounts; /* for mounts_refresh() */
};

/* Besides the calls below, a source may add rows of the schema's tables to `rows`. Those replace
 * the ones from its earlier readings. */
struct reading {
    struct rows rows;
    bool probing;
};

struct source {
    /* `state` is this many bytes, zeroed before the first reading. */
    size_t state_size;
    /* Returns whether another reading could tell more. */
    bool (*read)(void *state, const struct source_input *input, struct reading *reading);
    /* Releases what `state` holds. May be NULL, and is never called in a program of its own. */
    void (*close)(void *state);
};

/* In all of these a value of NAN is left out, and `device` is NULL for the node's own series. */

/* A running total, of which the runner takes differences. */
void reading_counter(struct reading *reading, enum metric metric, const char *device, double total);

/* The same, where more is known: it wraps to 0 at `range`, and began at 0 `age_s` ago. Either may
 * be NAN. */
void reading_counter_with(struct reading *reading, enum metric metric, const char *device,
                          double total, double range, double age_s);

/* A gauge's level, or a counter's amount, since the source's previous reading. */
void reading_value(struct reading *reading, enum metric metric, const char *device, double value);

/* A gauge's mean since it was last given, which may be several readings ago, and its peak or NAN.
 */
void reading_mean(struct reading *reading, enum metric metric, const char *device, double mean,
                  double peak);

/* A row of the table device. Give it before the device's values. */
struct device {
    enum series series;
    const char *name, *type, *label, *address;
    double capacity_bytes; /* 0 where it has none */
};
void reading_device(struct reading *reading, const struct device *device);

/* A figure that only `profit probe` shows. `name` ends in its unit. */
void reading_detail(struct reading *reading, const char *device, const char *name, double value);

/* Why figures are missing. `kind` is as in the table note. */
void reading_note(struct reading *reading, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Notes why `path`, beneath the root, could not be read, going by errno. */
void reading_note_errno(struct reading *reading, const char *path);

/* All of main() for a source that is a program of its own. It answers on descriptor 3, and ends
 * the process when that closes, even if the source hangs. */
_Noreturn void source_main(const struct source *source);
