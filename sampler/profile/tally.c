#include "sampler/profile/tally.h"

#include "common/array.h"
#include "sampler/profile/pooling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_MOST = 4096,
    /* The most time in the kernel that a sample at the return from a short call can vouch for. */
    KERNEL_PER_CALL_SAMPLE = 40
};

/* The step's system time goes first to where the kernel was seen, and the rest to where it may have
 * been. */
struct kernel_scale {
    double seen, likely;
};

static double kernel_likelihood(const struct sample *sample)
{
    return sample->absent_s * (sample->at_call ? 20 : 1) + sample->user_s / 100;
}

static struct kernel_scale kernel_scale_of(const struct recent *recent, double system_s)
{
    double seen_s = 0, likelihood = 0;
    for (size_t i = 0; i < recent->count; i++) {
        seen_s += recent->items[i].kernel_s;
        likelihood += kernel_likelihood(&recent->items[i]);
    }
    if (seen_s > system_s)
        return (struct kernel_scale){system_s / seen_s, 0};
    return (struct kernel_scale){1, (system_s - seen_s) / likelihood};
}

static double sample_kernel_s(const struct sample *sample, struct kernel_scale scale)
{
    return sample->kernel_s * scale.seen + kernel_likelihood(sample) * scale.likely;
}

static uint8_t phase_number(struct tally *tally, const char *label)
{
    for (int i = 0; i < tally->phase_count; i++)
        if (strcmp(tally->phases[i], label) == 0)
            return (uint8_t)i;
    char *copy = tally->phase_count < (int)COUNT(tally->phases) ? strdup(label) : NULL;
    if (copy)
        tally->phases[tally->phase_count++] = copy;
    return tally->phase_count ? (uint8_t)(tally->phase_count - 1) : 0;
}

static int sample_compare(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->tid != b->tid ? a->tid - b->tid : a->phase - b->phase;
}

void tally_prepare(struct tally *tally, struct recent *recent, const struct code *code,
                   const struct marks *marks)
{
    const char *last_label = NULL;
    uint8_t phase = 0;
    for (size_t i = 0; i < recent->count; i++) {
        struct sample *sample = &recent->items[i];
        const char *label = marks_label_at(marks, recent->from_s + sample->at_s);
        if (label != last_label)
            phase = phase_number(tally, label);
        last_label = label;
        enum code_class class = code_class_at(code, sample->place);
        if (class == CLASS_CALLER)
            class = code_class_at(code, sample->caller);
        sample->class = class == CLASS_CALLER ? CLASS_OWN : class;
        sample->phase = phase;
        tally->user_s += sample->user_s;
    }
    if (recent->count)
        qsort(recent->items, recent->count, sizeof *recent->items, sample_compare);
}

/* Yielding, polling and futexes are the runtime's time, though spent in the kernel. Such short
 * calls are often sampled as they return, and that tells who made them. */
static double runtime_share(const double call_s[TIMES], enum code_class class, double kernel_s)
{
    double all_s = 0;
    for (int i = 0; i < TIMES; i++)
        all_s += call_s[i];
    if (call_s[class] <= 0 || kernel_s <= 0)
        return 0;
    return fmin(call_s[class] / all_s, KERNEL_PER_CALL_SAMPLE * call_s[class] / kernel_s);
}

static size_t span_at(const struct tally_spans *spans, double at_s)
{
    size_t span = 0;
    while (span + 1 < spans->count && at_s > spans->end_s[span])
        span++;
    return span;
}

/* The samples are those of one thread in one phase. */
static void row_fill(struct tally_row *row, const struct sample *samples, size_t count,
                     double from_s, struct kernel_scale scale, struct tally_spans *spans)
{
    *row = (struct tally_row){
        .task = samples->task, .pid = samples->pid, .tid = samples->tid, .phase = samples->phase};
    double call_s[TIMES] = {0}, kernel_s = 0;
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        row->time_s[sample->class] += sample->user_s;
        call_s[sample->class] += sample->at_call ? sample->user_s : 0;
        kernel_s += sample_kernel_s(sample, scale);
        row->samples++;
        /* A thread that is busy now may go on to outdo those that have ended. */
        row->rank += 100 * sample->user_s;
    }
    double mpi = runtime_share(call_s, CLASS_MPI, kernel_s);
    double openmp = runtime_share(call_s, CLASS_OPENMP, kernel_s);
    row->time_s[CLASS_MPI] += kernel_s * mpi;
    row->time_s[CLASS_OPENMP] += kernel_s * openmp;
    row->time_s[TIME_SYSTEM] = kernel_s * fmax(1 - mpi - openmp, 0);

    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        size_t span = span_at(spans, from_s + sample->at_s);
        kernel_s = sample_kernel_s(sample, scale);
        spans->mpi_s[span] += kernel_s * mpi + (sample->class == CLASS_MPI ? sample->user_s : 0);
        spans->openmp_s[span] +=
            kernel_s * openmp + (sample->class == CLASS_OPENMP ? sample->user_s : 0);
    }
}

static int row_compare(const void *left, const void *right)
{
    const struct tally_row *a = left, *b = right;
    if (a->task != b->task)
        return a->task - b->task;
    if (a->tid != b->tid)
        return a->tid - b->tid;
    return a->pid != b->pid ? a->pid - b->pid : a->phase - b->phase;
}

static int rank_compare(const void *left, const void *right)
{
    const struct tally_row *a = left, *b = right;
    return (a->rank < b->rank) - (a->rank > b->rank);
}

static void rows_join(struct tally *tally)
{
    qsort(tally->rows, tally->count, sizeof *tally->rows, row_compare);
    struct tally_row *last = tally->rows;
    for (const struct tally_row *row = last + 1; row < tally->rows + tally->count; row++) {
        if (row_compare(last, row) != 0) {
            *++last = *row;
            continue;
        }
        last->rank += row->rank;
        last->samples += row->samples;
        for (int i = 0; i < TIMES; i++)
            last->time_s[i] += row->time_s[i];
    }
    tally->count = (size_t)(last - tally->rows) + 1;
}

static void rows_bound(struct tally *tally, size_t most)
{
    rows_join(tally);
    if (tally->count <= most)
        return;
    qsort(tally->rows, tally->count, sizeof *tally->rows, rank_compare);
    for (size_t i = most; i < tally->count; i++)
        tally->rows[i].pid = tally->rows[i].tid = 0;
    rows_join(tally);
}

void tally_add(struct tally *tally, const struct recent *recent, double system_s,
               size_t threads_most, struct tally_spans *spans)
{
    if (!recent->count || !tally->phase_count)
        return;
    for (struct tally_row *row = tally->rows; row && row < tally->rows + tally->count; row++) {
        row->rank = 0;
        for (int i = 0; row->pid && i < TIMES; i++)
            row->rank += row->time_s[i];
    }
    size_t most = threads_most * (size_t)tally->phase_count;
    most = most < ROWS_MOST ? most : ROWS_MOST;
    size_t bound_at = tally->count + most;
    struct kernel_scale scale = kernel_scale_of(recent, system_s);
    for (size_t first = 0, end = 0; first < recent->count; first = end) {
        while (end < recent->count && !sample_compare(&recent->items[first], &recent->items[end]))
            end++;
        struct tally_row *row = ARRAY_APPEND(tally->rows, tally->count);
        if (!row)
            return;
        row_fill(row, &recent->items[first], end - first, recent->from_s, scale, spans);
        if (tally->count >= bound_at || end == recent->count) {
            rows_bound(tally, most);
            bound_at = tally->count + most;
        }
    }
}

void tally_rows(const struct tally *tally, struct rows *rows)
{
    struct tally_row *pooled = tally->count ? pooling_copy(tally->rows, tally->count) : NULL;
    if (pooled)
        rows_begin(rows, "thread_time",
                   "phase,task,pid,tid,own_s,numerical_s,interpreter_s,gpu_runtime_s,mpi_s,"
                   "openmp_s,system_s");
    for (size_t i = 0; pooled && i < tally->count; i++) {
        const struct tally_row *row = &pooled[i];
        rows_text(rows, tally->phases[row->phase]);
        rows_number(rows, row->task < 0 ? NAN : (double)row->task);
        rows_number(rows, row->pid);
        rows_number(rows, row->tid);
        rows_number(rows, row->time_s[CLASS_OWN]);
        rows_number(rows, row->time_s[CLASS_NUMERICAL] + row->time_s[CLASS_REFERENCE_BLAS]);
        for (int time = CLASS_INTERPRETER; time <= TIME_SYSTEM; time++)
            rows_number(rows, row->time_s[time]);
    }
    free(pooled);
}

void tally_free(struct tally *tally)
{
    for (int i = 0; i < tally->phase_count; i++)
        free(tally->phases[i]);
    free(tally->rows);
    *tally = (struct tally){0};
}
