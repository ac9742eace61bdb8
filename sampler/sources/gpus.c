#include "sampler/sources/gpus.h"

#include "common/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slurm's own numbers, which count all of the node's GPUs. */
static const char *slurm_gpus(void)
{
    return getenv(getenv("SLURM_STEP_GPUS") ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS");
}

bool gpus_allocated(void)
{
    const char *lists[] = {slurm_gpus(), getenv("CUDA_VISIBLE_DEVICES"),
                           getenv("ROCR_VISIBLE_DEVICES")};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (lists[i] && *lists[i] && strcmp(lists[i], "NoDevFiles") != 0)
            return true;
    return false;
}

/* As in CUDA, the list ends at the first entry that makes no sense. */
static void list_parse(struct gpu_choice *choice, const char *list)
{
    while (*list && choice->count < GPUS_MOST) {
        size_t length = strcspn(list, ",");
        if (length > 0 && length < 4 && strspn(list, "0123456789") == length) {
            choice->gpus[choice->count++].index = (int)strtol(list, NULL, 10);
        } else if (strncmp(list, "GPU-", 4) == 0 || strncmp(list, "MIG-", 4) == 0) {
            snprintf(choice->gpus[choice->count].uuid, sizeof choice->gpus->uuid, "%.*s",
                     (int)length, list);
            choice->gpus[choice->count++].index = -1;
        } else {
            return;
        }
        list += length + (list[length] == ',');
    }
}

/* The maker's variable counts the GPUs that may be opened: where a cgroup hides the others, Slurm
 * numbers the job's from 0. */
void gpus_choose(struct gpu_choice *choice, const char *variable, size_t usable,
                 const struct source_input *input)
{
    const char *list = getenv(variable);
    bool all = !list && !input->in_slurm;
    choice->count = 0;
    if (list) {
        list_parse(choice, list);
    } else if (input->in_slurm && slurm_gpus()) {
        list_parse(choice, slurm_gpus());
        all = choice->count >= usable;
    }
    if (all)
        for (choice->count = 0; choice->count < usable && choice->count < GPUS_MOST;
             choice->count++)
            choice->gpus[choice->count].index = (int)choice->count;
}
