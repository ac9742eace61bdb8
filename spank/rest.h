/* A note that a job has waited in vain here, so that its next steps need not. It is an empty file
 * of the caller's own. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct rest {
    char path[NAME_MAX];
    bool is_on;
    time_t pause_s, until; /* before its end, not even a try is worth it */
};

/* Root's note on a node's samplers, and the user's on srun's record of steps. */
struct rest rest_of_node(uint32_t job, const char *node);
struct rest rest_of_srun(uint32_t job);

/* Makes or renews the note. One that is not renewed expires. */
void rest_keep(const struct rest *rest, time_t pause_s);

void rest_end(const struct rest *rest);

/* Removes the notes that a job which is ending has on this host. */
void rest_clear_job(uint32_t job);

/* Removes the caller's expired notes. Slurm tells a plugin of a job's end only on its first node.
 */
void rest_clear_expired(void);
