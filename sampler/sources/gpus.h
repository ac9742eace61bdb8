/* Which of a node's GPUs are the job's, and the readers for each maker's. */
#pragma once

#include "sampler/sources/source.h"

enum {
    GPUS_MOST = 64
};

/* Whether Slurm's variables give this process any GPU. */
bool gpus_allocated(void);

struct gpu_choice {
    size_t count;
    struct {
        int index;     /* among the GPUs that this process may open, or -1 ... */
        char uuid[96]; /* ... for one that is named by its UUID, or the start of that */
    } gpus[GPUS_MOST];
};

/* Chooses among the `usable` GPUs that this process may open. `variable` is the maker's, such as
 * CUDA_VISIBLE_DEVICES. */
void gpus_choose(struct gpu_choice *choice, const char *variable, size_t usable,
                 const struct source_input *input);

/* Both return how many of the job's GPUs they read, or -1 where the node has none of that make.
 * `span_s` is the time since the previous reading, or NAN. `*state` starts as NULL, and lasts as
 * long as the process. */
struct nvidia;
int nvidia_read(struct nvidia **state, const struct source_input *input, double span_s,
                struct reading *reading);
int amd_read(const struct source_input *input, double span_s, struct reading *reading);
