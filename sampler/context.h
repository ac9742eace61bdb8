/* What the parts of the sampler know about the step that they measure. Owned by the sampler. */
#pragma once

#include "common/config.h"

#include <stdbool.h>
#include <string.h>

struct step_context {
    const struct config *config; /* may be NULL */
    const char *spool, *node, *step;
    const char *events; /* "default", "none" or a list */
    double start_s;     /* on the steady clock */
    double interval_s;
    bool keeps_interval;   /* samples do not grow rarer */
    int job_cpus;          /* on this node */
    bool first_on_node;    /* so the hardware has yet to be described */
    bool node_covered;     /* the batch step reads this node's node-wide sources and GPUs */
    bool in_slurm;         /* false under `profit run` */
    const int *handed_fds; /* Lustre statistics that slurmstepd opened; usually none */
    int handed_count;
};

static inline bool step_counts_events(const struct step_context *context)
{
    return context->events && strcmp(context->events, "none") != 0;
}
