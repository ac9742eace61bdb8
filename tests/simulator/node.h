/* Runs the sampler's own loop over a simulated machine, on a clock that jumps to each wake-up. */
#pragma once

#include "tests/simulator/plan.h"

/* Writes the node's part, and exits. For a process of its own, whose clocks it takes over. */
_Noreturn void node_record(const struct plan *plan, int node);
