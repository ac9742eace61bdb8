#include "store/part.h"

#include "common/array.h"
#include "store/pack.h"

#include <stdlib.h>
#include <zlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#define TIME_S_MOST 1e10 /* keeps arithmetic on times finite */

struct record {
    uint64_t number, flags;
    struct part_step step; /* as this record alone tells it */
    struct part_bytes items;
};

/* Finds a step by its name while parsing. */
struct known_step {
    size_t index;
    uint64_t next_number;
    UT_hash_handle hh;
};

static void unpack_facts(struct unpack *in, struct part_facts *facts)
{
    facts->wall_s = unpack_number(in);
    facts->interval_s = unpack_number(in);
    facts->tasks = unpack_number(in);
    facts->cpus = unpack_number(in);
    facts->memory_limit_bytes = unpack_number(in);
    facts->cpu_method = unpack_string(in);
    facts->memory_method = unpack_string(in);
    if (!(fabs(facts->wall_s) < TIME_S_MOST))
        facts->wall_s = NAN;
}

static bool unpack_record(struct unpack *in, struct record *record)
{
    struct part_step *step = &record->step;
    *step = (struct part_step){.facts = {NAN, NAN, NAN, NAN, NAN, NULL, NULL}, .status = -1};
    step->name = unpack_string(in);
    step->start_s = unpack_number(in);
    record->number = unpack_varint(in);
    step->end_s = unpack_number(in);
    record->flags = unpack_varint(in);
    if (record->flags & RECORD_FACTS)
        unpack_facts(in, &step->facts);
    if (record->flags & RECORD_END)
        step->status = (int)(unpack_varint(in) & 0x1ffff) - 1;
    if (record->flags & RECORD_SNAPSHOT) {
        step->snapshot.size = unpack_varint(in);
        step->snapshot.data = unpack_bytes(in, step->snapshot.size);
    }
    record->items = (struct part_bytes){in->at, (size_t)(in->end - in->at)};
    return !in->failed && fabs(step->start_s) < TIME_S_MOST && fabs(step->end_s) < TIME_S_MOST;
}

/* Returns the size of the whole record at the start of `bytes`, or 0. */
static size_t take_record(struct part_bytes bytes, bool known_whole, struct record *record)
{
    struct record_frame frame;
    if (bytes.size < sizeof frame)
        return 0;
    memcpy(&frame, bytes.data, sizeof frame);
    const unsigned char *body = bytes.data + sizeof frame;
    if (memcmp(frame.magic, RECORD_MAGIC, sizeof frame.magic) != 0 ||
        frame.size > bytes.size - sizeof frame ||
        (!known_whole && crc32(0, body, frame.size) != frame.crc))
        return 0;
    struct unpack in = {.at = body, .end = body + frame.size};
    return unpack_record(&in, record) ? sizeof frame + frame.size : 0;
}

static struct known_step *find_step(struct part *part, struct known_step **index,
                                    const struct part_step *first)
{
    struct known_step *known;
    HASH_FIND_STR(*index, first->name, known);
    if (known)
        return known;
    struct part_step *step = ARRAY_APPEND(part->steps, part->step_count);
    known = step ? calloc(1, sizeof *known) : NULL;
    if (!known)
        return NULL;
    *step = *first;
    known->index = part->step_count - 1;
    HASH_ADD_KEYPTR(hh, *index, first->name, strlen(first->name), known);
    if (known->hh.tbl)
        return known;
    free(known);
    return NULL;
}

static int add_record(struct part *part, struct known_step **index, const struct record *record)
{
    struct known_step *known = find_step(part, index, &record->step);
    if (!known)
        return -1;
    struct part_step *step = &part->steps[known->index];
    if (record->step.start_s != step->start_s) {
        step->damaged = true; /* a second sampler took the same name */
        return 0;
    }
    if (record->number < known->next_number)
        return 0;
    step->damaged |= record->number > known->next_number;
    known->next_number = record->number + 1;
    step->end_s = fmax(step->start_s, fmax(step->end_s, record->step.end_s));
    if (record->flags & RECORD_END) {
        step->closed = true;
        step->status = record->step.status;
    }
    if (record->flags & RECORD_SNAPSHOT)
        step->snapshot = record->step.snapshot;
    struct part_bytes *items = ARRAY_APPEND(step->items, step->record_count);
    if (items)
        *items = record->items;
    return items ? 0 : -1;
}

int part_parse(struct part *part, struct part_bytes bytes, bool known_whole, struct error *error)
{
    *part = (struct part){0};
    struct known_step *index = NULL;
    int status = 0;
    while (bytes.size > 0 && status == 0) {
        struct record record;
        size_t size = take_record(bytes, known_whole, &record);
        if (size > 0) {
            status = add_record(part, &index, &record);
        } else {
            const unsigned char *next =
                memmem(bytes.data + 1, bytes.size - 1, RECORD_MAGIC, strlen(RECORD_MAGIC));
            size = next ? (size_t)(next - bytes.data) : bytes.size;
            part->torn = true;
        }
        bytes.data += size;
        bytes.size -= size;
    }
    struct known_step *known = index;
    HASH_CLEAR(hh, index);
    while (known) {
        struct known_step *next = known->hh.next;
        free(known);
        known = next;
    }
    return status < 0 ? error_set(error, "out of memory") : 0;
}

void part_free(struct part *part)
{
    for (size_t i = 0; i < part->step_count; i++)
        free(part->steps[i].items);
    free(part->steps);
    *part = (struct part){0};
}

static void visit_span(struct unpack *in, double start_s, struct piece *piece)
{
    double from = (double)unpack_varint(in);
    double to = from + (double)unpack_varint(in);
    piece->from_s = start_s + from * PART_TICK_S;
    piece->to_s = start_s + to * PART_TICK_S;
}

static void visit_note(struct unpack *in, const struct part_visitor *visitor)
{
    const char *source = unpack_string(in);
    const char *kind = unpack_string(in);
    const char *text = unpack_string(in);
    if (!in->failed)
        visitor->note(source, kind, text, visitor->user);
}

static void visit_metric(struct unpack *in, struct piece *piece, const struct part_visitor *visitor)
{
    piece->value = unpack_number(in);
    piece->peak = NAN;
    if (metrics[piece->metric].kind == KIND_GAUGE) {
        double peak = unpack_number(in);
        piece->peak = isnan(peak) ? piece->value : peak;
    }
    if (!in->failed)
        visitor->piece(piece, visitor->user);
}

bool part_visit(const struct part_step *step, const struct part_visitor *visitor)
{
    bool sound = true;
    for (size_t i = 0; i < step->record_count; i++) {
        struct part_bytes items = step->items[i];
        struct unpack in = {.at = items.data, .end = items.data + items.size};
        struct piece piece = {.device = ""};
        while (in.at < in.end) {
            uint64_t item = unpack_varint(&in);
            if (item == ITEM_SPAN) {
                visit_span(&in, step->start_s + visitor->shift_s, &piece);
            } else if (item == ITEM_DEVICE) {
                piece.device = unpack_string(&in);
            } else if (item == ITEM_NOTE) {
                visit_note(&in, visitor);
            } else if (item - ITEM_METRIC < METRIC_COUNT) {
                piece.metric = (enum metric)(item - ITEM_METRIC);
                visit_metric(&in, &piece, visitor);
            } else {
                unpack_fail(&in);
            }
        }
        sound &= !in.failed;
    }
    return sound;
}
