/* A node's part: records that its steps append, each with one write.
 *
 * record  struct record_frame, then in the encoding of store/pack.h:
 *         the step's name, its start, the record's number, its time, flags;
 *         with RECORD_FACTS, those of struct part_facts; with RECORD_END, the wait status;
 *         with RECORD_SNAPSHOT, its size and rows; and items up to the record's end
 * item    ITEM_SPAN, its start in microseconds of the step's age, and its length
 *         ITEM_DEVICE and its name, or "" for the node
 *         ITEM_NOTE, its source, kind and text
 *         ITEM_METRIC + a metric, its value in the last span and device, and for a gauge its peak
 *
 * A record needs no other to be understood. One that was torn fails its checksum, and reading goes
 * on at the next frame. One that was written twice is known by its number. */
#pragma once

#include "common/error.h"
#include "store/metrics.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PART_SUFFIX ".part"
#define RECORD_MAGIC "\xf7Pr1"
#define PART_TICK_S 1e-6

struct record_frame {
    char magic[4];
    uint32_t size, crc; /* of what follows */
};

enum {
    RECORD_FACTS = 1,
    RECORD_END = 2,
    RECORD_SNAPSHOT = 4
};

enum {
    ITEM_SPAN,
    ITEM_DEVICE,
    ITEM_NOTE,
    ITEM_METRIC
};

/* Beyond this many nodes a job keeps less detail of each. */
#define LARGE_JOB_NODES 64

/* The most bins that the series of a job of this size get. */
static inline int part_bins_most(double nodes)
{
    double bins = 72000 / (nodes > 1 ? nodes : 1);
    return bins > 600 ? 600 : bins < 36 ? 36 : (int)bins;
}

struct part_bytes {
    const unsigned char *data;
    size_t size;
};

/* As in struct step_start. NAN and NULL where the step's first record is lost. */
struct part_facts {
    double wall_s, interval_s, tasks, cpus, memory_limit_bytes;
    const char *cpu_method, *memory_method;
};

/* Times are the node's steady clock. */
struct part_step {
    const char *name;
    double start_s, end_s; /* it ends with its last record */
    struct part_facts facts;
    bool closed;
    bool damaged; /* a record before its last is lost */
    int status;   /* a wait status, or -1 */
    struct part_bytes snapshot;
    struct part_bytes *items; /* of each record */
    size_t record_count;
};

/* Everything in it points into the bytes that were parsed. */
struct part {
    struct part_step *steps;
    size_t step_count;
    bool torn; /* some bytes belong to no whole record */
};

/* Fails only for lack of memory. The caller calls part_free() either way. `known_whole`
 * saves the checksums, for bytes that were parsed before and were not torn. */
int part_parse(struct part *part, struct part_bytes bytes, bool known_whole, struct error *error);
void part_free(struct part *part);

/* A counter's amount, or a gauge's mean and peak. A gauge may have a peak alone. */
struct piece {
    enum metric metric;
    const char *device; /* the same pointer for as long as the device stays */
    double from_s, to_s, value, peak;
};

struct part_visitor {
    void (*piece)(const struct piece *piece, void *user);
    void (*note)(const char *source, const char *kind, const char *text, void *user);
    void *user;
    double shift_s; /* is added to the times of pieces */
};

/* Returns false if some items made no sense. The rest have been visited. */
bool part_visit(const struct part_step *step, const struct part_visitor *visitor);
