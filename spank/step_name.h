/* The name under which srun and the sampler both record a step. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* The step ids that Slurm reserves, which spank.h leaves out. */
#define STEP_INTERACTIVE 0xfffffffaU
#define STEP_BATCH 0xfffffffbU
#define STEP_EXTERN 0xfffffffcU

struct step_name {
    char text[16];
};

static inline struct step_name step_name(uint32_t id)
{
    struct step_name name = {"batch"};
    if (id == STEP_INTERACTIVE)
        name = (struct step_name){"interactive"};
    else if (id != STEP_BATCH)
        snprintf(name.text, sizeof name.text, "%u", id);
    return name;
}
