#include "sampler/readers.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/readers/intake.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Less than this is not worth waking a source that follows I/O. */
static const double io_least_bytes = 256 * 1024;

/* A thread with some of our own parsers, or one program. */
struct reader {
    struct channel channel;
    uint32_t sources; /* those still worth asking; none once the reader has ended */
    double due_s;
    double asked_s;
    double waited_s; /* for the source that is being read */
    double cpu_s;    /* what the last round of readings cost */
    bool asked_last;
    bool has_news;               /* it follows threads, and they have changed */
    int follower;                /* the place of its source if that follows I/O, or -1 */
    double io_bytes;             /* the step's when it was last asked */
    double read_s[SOURCES_MOST]; /* each source's previous reading, or 0 */
};

struct readers {
    const struct step_context *context;
    const struct source_table *table;
    struct intake intake;
    struct request request;
    struct reader *list;
    size_t count;
    struct job_process *processes, *counted;
    size_t process_count, counted_count;
    double io_bytes; /* of those processes */
    struct rows rows[SOURCES_MOST];
    double now_s;
    bool frugal;
};

/* Declares `reader`. `readers` may be NULL. */
#define FOR_EACH_READER(readers)                                                                   \
    for (struct reader *reader = (readers) ? (readers)->list : NULL;                               \
         reader && reader < (readers)->list + (readers)->count; reader++)

static bool follows_threads(const struct readers *readers, const struct reader *reader)
{
    int program = reader->channel.program;
    return reader->sources && program >= 0 && readers->table->entries[program].follows_threads;
}

static void reader_close(struct readers *readers, struct reader *reader)
{
    channel_close(&reader->channel);
    intake_release(&readers->intake, (int)(reader - readers->list));
}

/* Gives up `sources`. Those left get a new thread at the next request. */
static void reader_fail(struct readers *readers, struct reader *reader, uint32_t sources,
                        const char *kind, const char *why)
{
    for (size_t i = 0; i < readers->table->count; i++)
        if (sources >> i & 1)
            recorder_note(readers->intake.recorder, readers->table->entries[i].name, kind, why);
    reader->sources &= ~sources;
    reader->due_s = 0;
    reader->asked_last = false;
    reader_close(readers, reader);
}

static void reader_lose(struct readers *readers, struct reader *reader)
{
    reader_fail(readers, reader, reader->sources, "failed", CHANNEL_LOST);
}

static void reader_abandon(struct readers *readers, struct reader *reader)
{
    reader_fail(readers, reader, 1U << channel_busy_with(&reader->channel), "failed", CHANNEL_HUNG);
}

static void reader_ask(struct readers *readers, struct reader *reader, bool last)
{
    struct channel *channel = &reader->channel;
    struct error error;
    if (channel->socket < 0 &&
        (channel->program < 0
             ? channel_start_thread(channel, readers->table, &error)
             : channel_start_program(channel, readers->table, channel->program, &error)) < 0) {
        reader_fail(readers, reader, reader->sources, "failed", error.text);
        return;
    }
    bool counts = follows_threads(readers, reader);
    size_t process_count = counts ? readers->counted_count : 0;
    for (size_t i = 0; i < readers->table->count; i++)
        if (reader->sources >> i & 1 && readers->table->entries[i].needs_processes)
            process_count = readers->process_count;
    readers->request.sources = reader->sources;
    readers->request.now_s = reader->asked_s = readers->now_s;
    readers->request.last = reader->asked_last = last;
    reader->waited_s = reader->cpu_s = 0;
    reader->io_bytes = readers->io_bytes;
    reader->has_news = false;
    if (channel_ask(channel, readers->request, counts ? readers->counted : readers->processes,
                    process_count) < 0)
        reader_lose(readers, reader);
}

/* No oftener than rows are wide or the budget allows, but often in a step's first seconds, so that
 * a short one still gets a curve. */
static double reader_period_s(const struct readers *readers, const struct reader *reader)
{
    double budget = 0, longest_s = INFINITY;
    for (size_t i = 0; i < readers->table->count; i++) {
        if (reader->sources >> i & 1) {
            budget = fmax(budget, readers->table->entries[i].budget);
            longest_s = fmin(longest_s, readers->table->entries[i].longest_s);
        }
    }
    double age_s = reader->asked_s - readers->context->start_s;
    double period_s = fmax(recorder_row_s(readers->intake.recorder, reader->asked_s),
                           fmin(age_s / 2, reader->cpu_s / budget));
    return fmax(fmin(period_s, longest_s), readers->context->interval_s);
}

static void reader_record(struct readers *readers, struct reader *reader,
                          struct channel_answer *answer)
{
    int index = answer->head.source;
    /* A simulated clock stands still between the last tick and the end. */
    answer->head.at_s = fmax(answer->head.at_s, reader->read_s[index] + 1e-6);
    bool first = reader->read_s[index] == 0;
    const struct intake_origin origin = {
        .entry = &readers->table->entries[index],
        .reader = (int)(reader - readers->list),
        .since_s = first ? reader->asked_s : reader->read_s[index],
        .first = first,
        .rows = &readers->rows[index],
    };
    intake_add(&readers->intake, &origin, answer);
    reader->read_s[index] = answer->head.at_s;
    /* A first reading also pays for starting up, which says nothing about later ones. */
    reader->cpu_s += first ? 0 : answer->head.cpu_s;
    reader->waited_s = 0;
    if (!answer->head.again)
        reader->sources &= ~(1U << index);
    if (!reader->sources)
        reader_close(readers, reader);
    else if (!reader->channel.pending)
        reader->due_s = reader->asked_s + reader_period_s(readers, reader);
}

/* Waits up to `wait_s` for the first answer only. */
static void reader_collect(struct readers *readers, struct reader *reader, double wait_s)
{
    struct channel *channel = &reader->channel;
    while (channel->socket >= 0 && (channel->pending || (channel->program >= 0 && !channel->pid))) {
        struct channel_answer answer;
        int result = channel_receive(channel, &answer, wait_s);
        if (result < 0)
            reader_lose(readers, reader);
        if (result <= 0)
            return;
        reader_record(readers, reader, &answer);
        wait_s = 0;
    }
}

static bool entry_wanted(const struct source_entry *entry, const struct step_context *context)
{
    return !(entry->node_wide && context->node_covered) &&
           (!entry->wanted || entry->wanted(context));
}

static struct reader *reader_add(struct readers *readers, uint32_t sources, int program)
{
    struct reader *reader = sources ? ARRAY_APPEND(readers->list, readers->count) : NULL;
    if (!reader)
        return NULL;
    reader->channel = CHANNEL_CLOSED;
    reader->channel.program = program;
    reader->sources = sources;
    int first = ffs((int)sources) - 1;
    reader->follower = readers->table->entries[first].follows_io ? first : -1;
    reader->due_s = readers->context->start_s + readers->table->entries[first].start_s;
    return reader;
}

struct readers *readers_open_at(const struct step_context *context, struct recorder *recorder,
                                const struct source_table *table, const char *root)
{
    struct readers *readers = calloc(1, sizeof *readers);
    if (!readers)
        return NULL;
    readers->context = context;
    readers->table = table;
    readers->intake = (struct intake){.recorder = recorder, .config = context->config};
    readers->now_s = context->start_s;

    struct request *request = &readers->request;
    request->job_cpus = context->job_cpus;
    request->in_slurm = context->in_slurm;
    snprintf(request->root, sizeof request->root, "%s", root);
    snprintf(request->events, sizeof request->events, "%s", context->events ? context->events : "");
    for (int i = 0; i < context->handed_count && i < HANDED_MOST; i++)
        request->handed_fds[request->handed_count++] = context->handed_fds[i];

    uint32_t ours = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (!entry_wanted(&table->entries[i], context))
            continue;
        if (table->entries[i].program || table->entries[i].follows_io)
            reader_add(readers, 1U << i, table->entries[i].program ? (int)i : -1);
        else
            ours |= 1U << i;
    }
    struct reader *thread = reader_add(readers, ours, -1);
    if (thread)
        reader_ask(readers, thread, false);
    return readers;
}

struct readers *readers_open(const struct step_context *context, struct recorder *recorder)
{
    return readers_open_at(context, recorder, &source_table, "/");
}

void readers_adopt_gpu(struct readers *readers, int socket)
{
    struct reader *reader = NULL;
    for (size_t i = 0; readers && !readers->context->node_covered && i < readers->table->count; i++)
        if (strcmp(readers->table->entries[i].name, "gpu") == 0)
            reader = reader_add(readers, 1U << i, (int)i);
    if (!reader) {
        close(socket);
        return;
    }
    reader->channel.socket = socket;
    reader_collect(readers, reader, 0);
}

void readers_set_processes(struct readers *readers, const struct job_process *processes,
                           size_t count)
{
    struct job_process *copy =
        readers ? reallocarray(readers->processes, count + 1, sizeof *copy) : NULL;
    if (!copy)
        return;
    readers->io_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        copy[i] = processes[i];
        readers->io_bytes += fmax(processes[i].read_bytes + processes[i].write_bytes, 0);
    }
    readers->processes = copy;
    readers->process_count = count;
}

void readers_set_counted(struct readers *readers, struct job_process *list, size_t count)
{
    if (!readers) {
        free(list);
        return;
    }
    free(readers->counted);
    readers->counted = list;
    readers->counted_count = count;
    FOR_EACH_READER (readers)
        reader->has_news = follows_threads(readers, reader);
}

bool readers_count(const struct readers *readers)
{
    FOR_EACH_READER (readers)
        if (follows_threads(readers, reader))
            return true;
    return false;
}

/* A program that can do without its past is started again when there is room. */
static void reader_spare_memory(struct readers *readers, struct reader *reader)
{
    const struct channel *channel = &reader->channel;
    const struct source_entry *entry = &readers->table->entries[channel->program];
    recorder_note(readers->intake.recorder, entry->name, "missing",
                  "not read while the job was near its memory limit");
    if (channel->socket >= 0 && (!channel->child || entry->follows_threads))
        reader->sources = 0;
    reader->read_s[channel->program] = 0;
    reader_close(readers, reader);
}

static void reader_tick(struct readers *readers, struct reader *reader, double passed_s)
{
    struct channel *channel = &reader->channel;
    reader_collect(readers, reader, 0);
    reader->waited_s += passed_s;
    if (channel->pending && reader->waited_s > channel_patience_s(channel))
        reader_abandon(readers, reader);
    channel_reap(channel, 0);
    if (!reader->sources)
        return;
    /* Samples are never exactly on time, and a tick that is a little early should not be missed. */
    double slack_s = reader->asked_s > 0 ? readers->context->interval_s / 10 : 0;
    bool due = readers->now_s >= reader->due_s - slack_s || (reader->has_news && reader->asked_s);
    bool ready = !channel->pending && (channel->socket >= 0 || !channel->pid);
    if (channel->program >= 0 && readers->frugal && (due || channel->socket >= 0))
        reader_spare_memory(readers, reader);
    else if (ready && reader->follower >= 0 &&
             fabs(readers->io_bytes - reader->io_bytes) < io_least_bytes)
        reader->read_s[reader->follower] = readers->now_s;
    else if (ready && due)
        reader_ask(readers, reader, false);
}

double readers_tick(struct readers *readers, double now_s, bool frugal)
{
    if (!readers)
        return INFINITY;
    /* Time in which the whole job was suspended is no sign of a hung source. */
    double passed_s = fmin(now_s - readers->now_s, 2 * readers->context->interval_s);
    double next_s = INFINITY;
    readers->now_s = now_s;
    readers->frugal = frugal;
    FOR_EACH_READER (readers) {
        reader_tick(readers, reader, passed_s);
        if (reader->sources && reader->channel.program >= 0 && !reader->asked_s &&
            reader->due_s > now_s)
            next_s = fmin(next_s, reader->due_s);
        /* The news waits for the answer before it, and longer for one that is slow to come. */
        if (reader->sources && reader->has_news && reader->channel.pending)
            next_s = fmin(next_s, now_s + fmax((now_s - reader->asked_s) / 2, 0.005));
    }
    return next_s < now_s + readers->context->interval_s * 0.9 ? next_s : INFINITY;
}

double readers_gap_most_s(const struct readers *readers)
{
    double longest_s = INFINITY;
    FOR_EACH_READER (readers)
        if (reader->sources && reader->channel.program >= 0)
            longest_s = fmin(longest_s, readers->table->entries[reader->channel.program].longest_s);
    return longest_s / 5;
}

size_t readers_pids(const struct readers *readers, pid_t *pids, size_t most)
{
    size_t count = 0;
    FOR_EACH_READER (readers)
        if (reader->channel.pid > 0 && count < most)
            pids[count++] = reader->channel.pid;
    return count;
}

void readers_snapshot(const struct readers *readers, struct rows *rows)
{
    if (!readers)
        return;
    intake_snapshot(&readers->intake, rows);
    for (size_t i = 0; i < readers->table->count; i++)
        if (readers->rows[i].size && !readers->rows[i].failed)
            rows_append(rows, readers->rows[i].data, readers->rows[i].size);
}

/* Asks for the last reading if the reader is ready for it. Returns whether an answer is owed. */
static bool reader_wind_up(struct readers *readers, struct reader *reader, bool may_start)
{
    const struct channel *channel = &reader->channel;
    bool running = channel->socket >= 0 && reader->asked_s > 0 && reader->follower < 0;
    bool startable = may_start && reader->due_s <= readers->context->start_s && !channel->pid &&
                     (channel->program < 0 || !readers->frugal);
    readers->now_s = fmax(readers->now_s, clock_steady_s());
    if (reader->sources && !channel->pending && !reader->asked_last && (running || startable))
        reader_ask(readers, reader, true);
    return channel->pending != 0;
}

static void reader_finish(struct readers *readers, struct reader *reader, double deadline_s)
{
    for (;;) {
        double left_s = deadline_s - clock_steady_s();
        if (!reader_wind_up(readers, reader, left_s > 0))
            return;
        /* Half is kept for the sources that queue behind a hung one. */
        uint32_t pending = reader->channel.pending;
        reader_collect(readers, reader, reader->channel.program < 0 ? left_s / 2 : left_s);
        if (reader->channel.pending == pending)
            reader_abandon(readers, reader);
    }
}

void readers_end(struct readers *readers, double deadline_s)
{
    if (!readers)
        return;
    FOR_EACH_READER (readers) {
        reader_collect(readers, reader, 0);
        reader_wind_up(readers, reader, true);
    }
    /* The thread first, so that a hung program does not use up its time. */
    FOR_EACH_READER (readers)
        if (reader->channel.program < 0)
            reader_finish(readers, reader, deadline_s);
    FOR_EACH_READER (readers) {
        reader_finish(readers, reader, deadline_s);
        reader_close(readers, reader);
        reader->sources = 0;
    }
    FOR_EACH_READER (readers)
        channel_reap(&reader->channel, deadline_s - clock_steady_s());
}

void readers_close(struct readers *readers)
{
    if (!readers)
        return;
    FOR_EACH_READER (readers) {
        channel_close(&reader->channel);
        channel_reap(&reader->channel, 0.01);
    }
    for (size_t i = 0; i < SOURCES_MOST; i++)
        rows_free(&readers->rows[i]);
    intake_free(&readers->intake);
    free(readers->processes);
    free(readers->counted);
    free(readers->list);
    free(readers);
}
