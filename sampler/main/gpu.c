/* profit-gpu: reads the GPUs that its environment and its cgroup give it. */
#include "sampler/sources/gpus.h"

#include <math.h>
#include <string.h>

struct gpus {
    struct nvidia *nvidia;
    double read_s;
    bool no_amd;
};

static bool gpus_read(void *state, const struct source_input *input, struct reading *reading)
{
    struct gpus *gpus = state;
    double span_s = gpus->read_s > 0 ? input->now_s - gpus->read_s : NAN;
    gpus->read_s = input->now_s;
    /* A captured tree has no driver to ask. */
    int nvidia = strcmp(input->root_path, "/") == 0
                     ? nvidia_read(&gpus->nvidia, input, span_s, reading)
                     : -1;
    int amd = gpus->no_amd ? -1 : amd_read(input, span_s, reading);
    gpus->no_amd = amd < 0;
    if (nvidia < 0 && amd < 0 && (input->in_slurm || input->probing))
        reading_note(reading, "absent", "there is no NVIDIA driver and no AMD GPU");
    else if (nvidia <= 0 && amd <= 0 && !reading->rows.size && (input->in_slurm || input->probing))
        reading_note(reading, "forbidden", "none of the node's GPUs is open to this process");
    return nvidia > 0 || amd > 0;
}

int main(void)
{
    source_main(&(struct source){.state_size = sizeof(struct gpus), .read = gpus_read});
}
