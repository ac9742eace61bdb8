/* What the children that a process has waited for used in all. This is the only trace of the last
 * moments of a task. */
#pragma once

#include "launch/usage.h"

/* `process` is open on its folder in /proc. Counters that cannot be read are 0. */
struct usage reaped_read(int process);
