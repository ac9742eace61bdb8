#include "store/recorder.h"

#include "launch/append.h"
#include "store/gather.h"
#include "store/pack.h"
#include "store/part.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#define LAG_S_LEAST 2.0
#define LAG_S_MOST 60.0
#define BACKLOG_BYTES_MOST (512 << 10)
#define NOTES_MOST 64

struct recorder {
    char *path, *step;
    double start_s, interval_s;
    int job_nodes;
    struct gather gather;
    struct rows facts, snapshot; /* each empty once it is in a record */
    struct rows backlog;         /* whole records that are not known to be written */
    uint64_t records;
    double tick_age_s, row_age_s, write_age_s, snapshot_age_s; /* when each last happened */
    double row_s;
    uint32_t notes[NOTES_MOST]; /* their checksums */
    size_t note_count;
};

struct recorder *recorder_open(const char *spool, const struct step_start *start)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    recorder->start_s = start->steady_s;
    recorder->row_s = recorder->interval_s = start->interval_s > 0 ? start->interval_s : 1;
    recorder->job_nodes = start->job_nodes;
    recorder->step = strdup(start->step);
    if (asprintf(&recorder->path, "%s/%s" PART_SUFFIX, spool, start->node) < 0)
        recorder->path = NULL;
    struct rows *facts = &recorder->facts;
    rows_number(facts, start->wall_s);
    rows_number(facts, recorder->interval_s);
    rows_number(facts, start->tasks);
    rows_number(facts, start->cpus);
    rows_number(facts, start->memory_limit_bytes);
    pack_string(facts, start->cpu_method);
    pack_string(facts, start->memory_method);
    if (recorder->step && recorder->path && !facts->failed)
        return recorder;
    recorder_close(recorder);
    return NULL;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    gather_free(&recorder->gather);
    rows_free(&recorder->facts);
    rows_free(&recorder->snapshot);
    rows_free(&recorder->backlog);
    free(recorder->step);
    free(recorder->path);
    free(recorder);
}

/* While the part cannot be written, the open rows just grow wider. So totals and peaks survive. */
static bool backlog_full(const struct recorder *recorder)
{
    return recorder->backlog.size > BACKLOG_BYTES_MOST;
}

void recorder_add(struct recorder *recorder, enum metric metric, const char *device, double from_s,
                  double to_s, double value)
{
    gather_add(&recorder->gather, metric, device, from_s - recorder->start_s,
               to_s - recorder->start_s, value,
               backlog_full(recorder) ? INFINITY : recorder->row_s);
}

void recorder_peak(struct recorder *recorder, enum metric metric, const char *device, double value)
{
    gather_peak(&recorder->gather, metric, device, value);
}

void recorder_note(struct recorder *recorder, const char *source, const char *kind,
                   const char *text)
{
    struct rows *items = &recorder->gather.items.bytes;
    size_t before = items->size;
    pack_varint(items, ITEM_NOTE);
    pack_string(items, source);
    pack_string(items, kind);
    pack_string(items, text);
    if (items->failed)
        return;
    uint32_t sum = crc32_z(0, items->data + before, items->size - before);
    bool fresh = recorder->note_count < NOTES_MOST;
    for (size_t i = 0; i < recorder->note_count; i++)
        fresh &= recorder->notes[i] != sum;
    if (fresh)
        recorder->notes[recorder->note_count++] = sum;
    else
        items->size = before;
}

/* Only the last snapshot counts, and they are most of a part's bytes. */
bool recorder_snapshot_due(const struct recorder *recorder, double now_s)
{
    double last_s = recorder->snapshot_age_s;
    double wait_s = fmin(last_s / 2, 3600 + last_s / 20);
    if (recorder->job_nodes > LARGE_JOB_NODES && last_s > 0)
        wait_s = fmax(3 * last_s, recorder->job_nodes / 4.0);
    return now_s - recorder->start_s - last_s > fmax(wait_s, LAG_S_LEAST) - 0.1;
}

void recorder_snapshot(struct recorder *recorder, double now_s, const struct rows *rows)
{
    recorder->snapshot_age_s = now_s - recorder->start_s;
    if (rows->failed)
        return;
    rows_free(&recorder->snapshot);
    rows_append(&recorder->snapshot, rows->data, rows->size);
}

/* As wide as the bins would be if the job ended now. A large job's get there sooner, and may be
 * wider than the lag. */
double recorder_row_s(const struct recorder *recorder, double now_s)
{
    double age_s = now_s - recorder->start_s;
    double bin_s = age_s / part_bins_most(recorder->job_nodes);
    double row_s = recorder->job_nodes > LARGE_JOB_NODES
                       ? fmax(bin_s, fmin(age_s / 20, recorder->job_nodes / 4.0))
                       : fmin(bin_s, LAG_S_MOST);
    return fmax(row_s, recorder->interval_s);
}

/* Turns what is pending into a record of the backlog. */
static void seal_record(struct recorder *recorder, double now_s, int flags, int status)
{
    struct rows *out = &recorder->backlog;
    size_t begin = out->size;
    struct record_frame frame = {0};
    flags |=
        (recorder->facts.size ? RECORD_FACTS : 0) | (recorder->snapshot.size ? RECORD_SNAPSHOT : 0);
    rows_append(out, &frame, sizeof frame);
    pack_string(out, recorder->step);
    rows_number(out, recorder->start_s);
    pack_varint(out, recorder->records);
    rows_number(out, now_s);
    pack_varint(out, (uint64_t)flags);
    rows_append(out, recorder->facts.data, recorder->facts.size);
    if (flags & RECORD_END)
        pack_varint(out, status < 0 ? 0 : (uint64_t)status + 1);
    if (flags & RECORD_SNAPSHOT)
        pack_varint(out, recorder->snapshot.size);
    rows_append(out, recorder->snapshot.data, recorder->snapshot.size);
    rows_append(out, recorder->gather.items.bytes.data, recorder->gather.items.bytes.size);
    recorder->records++;
    if (out->failed || recorder->gather.items.bytes.failed) {
        /* The gap in the numbers tells the merge of the loss. */
        out->size = begin;
        out->failed = false;
    } else {
        memcpy(frame.magic, RECORD_MAGIC, sizeof frame.magic);
        frame.size = (uint32_t)(out->size - begin - sizeof frame);
        frame.crc = crc32(0, out->data + begin + sizeof frame, frame.size);
        memcpy(out->data + begin, &frame, sizeof frame);
    }
    rows_free(&recorder->facts);
    rows_free(&recorder->snapshot);
    gather_restart(&recorder->gather);
}

static int write_backlog(struct recorder *recorder, struct error *error)
{
    if (append_whole(recorder->path, recorder->backlog.data, recorder->backlog.size) != 0)
        return error_errno(error, "cannot write %s", recorder->path);
    rows_free(&recorder->backlog);
    return 0;
}

int recorder_tick(struct recorder *recorder, double now_s, bool urgent, struct error *error)
{
    double age_s = now_s - recorder->start_s;
    /* The next call is taken to be as far off as the last was, less some jitter. */
    double pace_s = age_s - recorder->tick_age_s;
    recorder->tick_age_s = age_s;
    recorder->row_s = recorder_row_s(recorder, now_s);
    double lag_s = fmin(fmax((age_s + pace_s) / 10, LAG_S_LEAST), LAG_S_MOST);
    bool write_due = urgent || age_s - recorder->write_age_s + 0.98 * pace_s > lag_s;
    bool row_due =
        age_s - recorder->row_age_s + 0.5 * fmin(pace_s, recorder->row_s) > recorder->row_s ||
        urgent || (write_due && recorder->row_s <= LAG_S_MOST);
    if (!backlog_full(recorder)) {
        if (row_due || write_due)
            gather_close(&recorder->gather, row_due ? GATHER_ALL : GATHER_VITAL);
        if (row_due)
            recorder->row_age_s = age_s;
        if (write_due)
            seal_record(recorder, now_s, 0, -1);
    }
    if (!write_due)
        return 0;
    recorder->write_age_s = age_s;
    return write_backlog(recorder, error) < 0 ? -1 : 1;
}

int recorder_end(struct recorder *recorder, double now_s, int status, struct error *error)
{
    if (recorder->gather.overflowed)
        recorder_note(recorder, "parts", "bound", "the node has more devices than are recorded");
    gather_close(&recorder->gather, GATHER_LAST);
    seal_record(recorder, now_s, RECORD_END, status);
    return write_backlog(recorder, error);
}

void recorder_save(const struct recorder *recorder, double now_s, struct rows *saved)
{
    pack_string(saved, recorder->path);
    pack_string(saved, recorder->step);
    rows_number(saved, recorder->start_s);
    rows_number(saved, now_s);
    pack_varint(saved, recorder->records);
    pack_varint(saved, recorder->facts.size);
    rows_append(saved, recorder->facts.data, recorder->facts.size);
    gather_peek(&recorder->gather, saved);
}

struct recorder *recorder_restore(const void *saved, size_t size)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    struct unpack in = {.at = saved, .end = (const unsigned char *)saved + size};
    recorder->path = strdup(unpack_string(&in));
    recorder->step = strdup(unpack_string(&in));
    recorder->start_s = unpack_number(&in);
    recorder->row_s = recorder->interval_s = 1;
    double saved_s = unpack_number(&in);
    recorder->records = unpack_varint(&in);
    size_t facts_size = unpack_varint(&in);
    const void *facts = unpack_bytes(&in, facts_size);
    if (in.failed || !recorder->path || !recorder->step) {
        recorder_close(recorder);
        return NULL;
    }
    rows_append(&recorder->facts, facts, facts_size);
    rows_append(&recorder->gather.items.bytes, in.at, (size_t)(in.end - in.at));
    /* If the original did write this record, its number makes the merge pass over this one. */
    seal_record(recorder, saved_s, 0, -1);
    return recorder;
}

void recorder_mark_loss(struct recorder *recorder)
{
    recorder->records++;
}

bool recorder_part_exists(const char *spool, const char *node)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s" PART_SUFFIX, spool, node);
    return access(path, F_OK) == 0;
}
