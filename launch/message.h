/* What the sampler is told by the tasks and by their parent, slurmstepd or `profit run`. Messages
 * go one way only, so nothing that the sampler does can reach root. */
#pragma once

#include "launch/usage.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    MESSAGE_FDS_MOST = 250
};

struct message {
    enum {
        MESSAGE_TASK_START, /* a task is about to run its program */
        MESSAGE_REAPED,     /* the parent has waited for a process */
        MESSAGE_GPU,        /* descriptor: the socket to a task's profit-gpu */
        MESSAGE_TAIL,       /* descriptor: memory that outlives the sampler (sampler/tail.h) */
        MESSAGE_HANDED,     /* descriptors: Lustre's statistics */
    } type;
    int local_task; /* on this node; -1 for an orphan that `profit run` reaped */
    int task;       /* in the step */
    pid_t pid;
    /* MESSAGE_TASK_START */
    char program[16];
    double children_faults; /* of those that it has waited for already */
    /* MESSAGE_REAPED */
    int status;
    bool is_last;
    struct usage reaped;  /* of all that the parent has waited for so far */
    double largest_bytes; /* the peak resident size of the largest of them */
};

/* Never blocks and never raises SIGPIPE. Returns 0 or -1. */
int message_send(int socket, const struct message *message, const int *fds, int count);

/* Never blocks. Returns the number of descriptors, which are the caller's; or -1 with errno EAGAIN
 * when there is no message, or EPIPE when there will be no more. */
int message_receive(int socket, struct message *message, int fds[MESSAGE_FDS_MOST]);
