/* The plugin inside slurmstepd. It only starts programs as the user and waits for them with a
 * deadline; nothing here can fail the job. */
#pragma once

#include <slurm/spank.h>

void node_prepare(spank_t spank);    /* root */
void node_start_task(spank_t spank); /* the user, in the task before its exec */
void node_end_task(spank_t spank);   /* root */
void node_finish(spank_t spank);     /* root */
