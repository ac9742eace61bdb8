/* After a sampler has kept a step waiting, the job's next steps on that node go unmeasured for a
 * while; and after an srun has waited in vain to record its step, the next ones do not wait. A file
 * system that hangs then costs a job of many steps one wait, not one for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The note is an empty file of the caller's own in that folder, named by the job's id. */
#define REST_OF_NODE "/run"
#define REST_OF_SRUN "/dev/shm"
void rest_begin(const char *folder, uint32_t job);
bool rest_is_on(const char *folder, uint32_t job);
