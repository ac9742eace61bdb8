/* The threads of the step's tasks at this moment. The sampler's own list of processes may be a
 * little old, and a counter is inherited only by what starts after it was attached. */
#pragma once

#include "sampler/job_process.h"

#include <stddef.h>

struct task_thread {
    int task;
    pid_t tid;
};

/* The threads of `processes` and of their descendants. The caller frees them. */
struct task_thread *lineage_threads(const struct job_process *processes, size_t process_count,
                                    size_t *count);
