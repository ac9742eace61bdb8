/* Finds a step's processes where no cgroup lists them. */
#pragma once

#include "sampler/context.h"
#include "sampler/process.h"

struct stranger;

/* Starts zeroed, but for the first three. */
struct members {
    int proc;
    pid_t parent; /* of the tasks */
    const struct step_context *context;
    struct stranger *strangers; /* processes already found to be someone else's */
};

/* Calls `add` for each process that belongs to the step and is not yet in `*known`, which `add`
 * puts it into. A parent mostly comes before its children. */
void members_find(struct members *members, struct process *const *known,
                  void (*add)(pid_t pid, void *), void *user);

/* An orphan still has the step's environment. Returns the local task that it names, or -1 if it is
 * not the step's. */
int members_task_of(const struct members *members, pid_t pid);
void members_close(struct members *members);
