/* The plugin inside srun and salloc, which run as the user. One that makes the allocation also
 * starts and ends its report. */
#pragma once

#include <slurm/spank.h>

void submit_prepare(void);
void submit_launch(spank_t spank); /* srun, with its step about to start */
void submit_finish(void);
