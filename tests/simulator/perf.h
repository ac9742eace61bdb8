/* The simulated node's perf events, in the place of sampler/profile/rings.c. */
#pragma once

/* Sets how often they fire, for steps that last `step_s`. */
void perf_plan(double step_s);
