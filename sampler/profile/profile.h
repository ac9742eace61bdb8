/* Samples where the step's tasks are running, and names the places by library and function. */
#pragma once

#include "sampler/context.h"
#include "store/recorder.h"

#include <sys/types.h>

struct profile;

/* Borrows both. Costs next to nothing for a step that ends at once. */
struct profile *profile_open(const struct step_context *context, struct recorder *recorder);

/* Takes the descriptors that a task opened with task_events_open(), or, with none, its errno. */
void profile_add_task(struct profile *profile, int task, pid_t pid, const int *fds, int count,
                      int open_errno);

/* Call at each sample, with the step's CPU time so far. With `frugal` the job is near its memory
 * limit. Returns when it next wants a call, if sooner than the next sample; otherwise INFINITY. */
double profile_tick(struct profile *profile, double now_s, double user_s, double system_s,
                    bool frugal);

/* The helper processes now running, so that their use is left out of the job's. Each is waited
 * for, so that it then shows in the sampler's RUSAGE_CHILDREN. */
size_t profile_pids(const struct profile *profile, pid_t *pids, size_t most);

/* Takes the last samples and names them, waiting no later than `deadline_s`. */
void profile_end(struct profile *profile, double deadline_s, bool frugal);

/* Adds rows of thread_time and hotspot, as far as named by now. Does not block. */
void profile_snapshot(struct profile *profile, struct rows *rows);
void profile_close(struct profile *profile);
