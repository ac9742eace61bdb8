/* A simulated node that runs an MPI solver, as the sampler's readers would see it. */
#pragma once

#include "store/recorder.h"

struct machine {
    int index; /* among the job's nodes */
    int cpus, gpus;
    double use;         /* the share of its CPUs that a step keeps busy */
    double job_start_s; /* on its steady clock */
    unsigned short seed[3];
};

struct machine_step {
    double start_s;
    int tasks;
    bool batch;      /* a script that only waits */
    bool reads_node; /* no other step reads the node's own counters */
    bool first;      /* on this node */
    /* So far */
    double cpu_s, read_bytes, write_bytes;
};

#define MACHINE_BYTES_PER_CPU (2.0 * (1 << 30))

void machine_sample(struct machine *machine, struct machine_step *step, struct recorder *recorder,
                    double from_s, double to_s);
void machine_snapshot(struct machine *machine, const struct machine_step *step,
                      struct recorder *recorder, double now_s);
