/* The sampler's life: waits for messages, signals and the next sample, until the tasks are gone. */
#pragma once

#include "common/error.h"
#include "sampler/meter.h"

/* Reads messages from `inbox`. Returns 0 once the step's end mark is written. */
int loop_run(struct step_context *context, const struct meter_setup *setup, int inbox,
             struct error *error);
