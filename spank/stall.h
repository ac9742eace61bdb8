/* After a sampler has kept a step waiting, the job's next steps on that node are measured all the
 * same, but knock at the spool as they start. Only if it answers do they wait for their sampler. So
 * a spool that hangs costs a job one wait, and nothing once it is back. */
#pragma once

#include "spank/rest.h"

struct stall {
    struct rest rest;
    int knock[2]; /* the lifeline of profit-knock, or -1 */
    double start_s;
};

/* In the parent. Returns false if the step must go without a sampler. */
bool stall_open(struct stall *stall, uint32_t job);

/* In the first task. */
void stall_knock(const struct stall *stall, const char *spool);

/* After the last task. If not, the sampler is to be killed; then call stall_give_up. */
bool stall_is_over(const struct stall *stall);
void stall_give_up(const struct stall *stall);

/* Otherwise, once the sampler has been awaited. */
void stall_record(const struct stall *stall, bool answered);
