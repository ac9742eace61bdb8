/* Runs the sources of sampler/sources/ away from the sampling loop, each in a thread or a process,
 * so that one that hangs or crashes costs only its own figures. No call here blocks, but for
 * readers_end(). */
#pragma once

#include "sampler/context.h"
#include "sampler/job_process.h"
#include "store/recorder.h"

struct readers;
struct source_table;

/* Borrows both, and takes the baseline of the node's counters. Started processes stay in the
 * sampler's process group, and are killed with it. Without memory it returns NULL, which every
 * other call accepts. */
struct readers *readers_open(const struct step_context *context, struct recorder *recorder);

/* The same for other sources, or for a machine whose proc/ and sys/ lie beneath `root`. */
struct readers *readers_open_at(const struct step_context *context, struct recorder *recorder,
                                const struct source_table *table, const char *root);

/* Takes the socket to a `profit-gpu` that a task with GPUs of its own started. */
void readers_adopt_gpu(struct readers *readers, int socket);

/* Copies the step's live processes, after each look at them. */
void readers_set_processes(struct readers *readers, const struct job_process *processes,
                           size_t count);

/* Takes the list of processes and of threads to count (sampler/events/watch.h). */
void readers_set_counted(struct readers *readers, struct job_process *list, size_t count);

/* Whether a source still wants that list. */
bool readers_count(const struct readers *readers);

/* Records the answers that have come, starts the sources whose time it is, and asks those that
 * are due. With `frugal` the job is near its memory limit: start no process, and end those that
 * run. Returns when it next wants a call, if sooner than the next sample; otherwise INFINITY. */
double readers_tick(struct readers *readers, double now_s, bool frugal);

/* The longest that may pass between calls, for the sources that cannot be read late. */
double readers_gap_most_s(const struct readers *readers);

/* The processes that it started or adopted, so that their use is left out of the job's. */
size_t readers_pids(const struct readers *readers, pid_t *pids, size_t most);

/* Adds the sources' latest rows to a snapshot. */
void readers_snapshot(const struct readers *readers, struct rows *rows);

/* Takes a last reading of each source, waiting no later than `deadline_s`. */
void readers_end(struct readers *readers, double deadline_s);
void readers_close(struct readers *readers);
