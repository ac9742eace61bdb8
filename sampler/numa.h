/* Whether a process's memory lies where its threads run. */
#pragma once

#include "sampler/process.h"

enum {
    NUMA_NODES_MOST = 64
};

struct numa {
    int count;
    cpu_set_t *cpus; /* of each node; owned, and NULL on a machine with one */
};

void numa_open(struct numa *numa, int root);
void numa_close(struct numa *numa);

/* The share of the anonymous pages in the text of numa_maps that lie on nodes with none of `cpus`.
 */
double numa_remote_share(const struct numa *numa, const char *maps, const cpu_set_t *cpus);

/* Checks the one process that is most due, since the kernel walks all its pages to answer. */
void numa_check_one(const struct numa *numa, int proc, struct process *processes, double age_s);
