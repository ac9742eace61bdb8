/* After a sampler has kept a step waiting, the job's next steps on that node go unmeasured for a
 * while; and after an srun has waited in vain to record its step, the next ones do not wait. A file
 * system that hangs then costs a job of many steps one wait, not one for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The note is an empty file of the caller's own, named by the job's id: root's in /run, and a
 * user's in /dev/shm. */
void rest_begin(uint32_t job);
bool rest_is_on(uint32_t job);
