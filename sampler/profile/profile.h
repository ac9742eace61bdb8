/* Samples where the step's tasks are running, and names the places by library and function. */
#pragma once

#include "sampler/events/watch.h"

#include <sys/types.h>

struct profile;

/* Borrows both. `watch` need not be open yet. Costs next to nothing for a step that ends at once.
 */
struct profile *profile_open(const struct meter *meter, const struct watch *watch);

/* For watch_open(). */
struct sink profile_sink(struct profile *profile);

/* Call after each watch_tick(). With `urgent`, the next snapshot has all samples so far. */
void profile_tick(struct profile *profile, double now_s, bool urgent);

/* The helper processes now running, so that their use is left out of the job's. Each is waited
 * for, so that it then shows in the sampler's RUSAGE_CHILDREN. */
size_t profile_pids(const struct profile *profile, pid_t *pids, size_t most);

/* After watch_end(). Names the samples, waiting no later than `deadline_s`. */
void profile_end(struct profile *profile, double deadline_s);

/* Adds rows of thread_time and hotspot, as far as named by now. Does not block. */
void profile_snapshot(struct profile *profile, struct rows *rows);
void profile_close(struct profile *profile);
