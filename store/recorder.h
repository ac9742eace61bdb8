/* Records one step on one node: gathers readings into rows that widen with age, and appends them
 * to the node's part. All times are the node's steady clock, given by the caller. Uses no SQLite.
 */
#pragma once

#include "common/error.h"
#include "store/metrics.h"
#include "store/rows.h"

#include <stdbool.h>

struct step_start {
    const char *node;
    const char *step;  /* "batch", "interactive", a number, or "run" */
    double steady_s;   /* when it began ... */
    double wall_s;     /* ... and the same moment on the wall clock */
    double interval_s; /* the narrowest row */
    int job_nodes;     /* larger jobs get wider rows */
    int tasks;         /* on this node */
    int cpus;          /* the job's on this node, or 0 where unknown */
    double memory_limit_bytes;
    const char *cpu_method;    /* as in the table node */
    const char *memory_method; /* "cgroup" makes the metrics of scope MEMORY the job's */
};

struct recorder;

/* Touches no file. Copies its arguments. */
struct recorder *recorder_open(const char *spool, const struct step_start *start);

/* A counter's amount within the span, or a gauge's level through it. `device` is NULL for the
 * node's own series. A metric's spans come in order, at whatever rate; a gap is unknown. */
void recorder_add(struct recorder *recorder, enum metric metric, const char *device, double from_s,
                  double to_s, double value);

/* A level that a gauge touched since its last span began. It raises the maximum, not the mean. */
void recorder_peak(struct recorder *recorder, enum metric metric, const char *device, double value);

/* A row of the table note. Repeats are dropped. */
void recorder_note(struct recorder *recorder, const char *source, const char *kind,
                   const char *text);

/* A snapshot is all of the step's rows for tables that are not series; it replaces the one before.
 * They are due ever more rarely, and once more before recorder_end(). */
bool recorder_snapshot_due(const struct recorder *recorder, double now_s);
void recorder_snapshot(struct recorder *recorder, double now_s, const struct rows *rows);

/* How wide rows are by now. Reading a counter more often than this gains nothing. */
double recorder_row_s(const struct recorder *recorder, double now_s);

/* Call after each sample. Closes the rows that are due, and writes when the part would otherwise
 * lag too far, or at once if `urgent`. Returns 1 if it wrote, 0 if not, and -1 if it could not:
 * then the data is kept, within a bound, for the next try. */
int recorder_tick(struct recorder *recorder, double now_s, bool urgent, struct error *error);

/* Writes what is left with the end mark. `status` is the worst wait status of the node's tasks,
 * or -1. */
int recorder_end(struct recorder *recorder, double now_s, int status, struct error *error);
void recorder_close(struct recorder *recorder);

/* Appends all that is yet to be written but the snapshot. Call before recorder_tick(). */
void recorder_save(const struct recorder *recorder, double now_s, struct rows *saved);

/* A recorder that goes on from there, for a process that has died. NULL if the bytes make no sense.
 */
struct recorder *recorder_restore(const void *saved, size_t size);

/* Leaves out a record's number, so that the step counts as cut short however it ends. */
void recorder_mark_loss(struct recorder *recorder);

/* Whether any step has written a part for this node yet. */
bool recorder_part_exists(const char *spool, const char *node);
