/* After a sampler has kept a step waiting, the job's next steps on that node go unmeasured for a
 * while. A file system that hangs then costs a job of many steps one wait, not one for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Both are for root. The note is an empty file of root's own in /run, named by the job's id. */
void rest_begin(uint32_t job);
bool rest_is_on(uint32_t job);
