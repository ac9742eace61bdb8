/* The runner's end of the socket to a thread or a program that reads sources. Nothing here blocks
 * unless it is given a time to wait. */
#pragma once

#include "common/error.h"
#include "sampler/readers/messages.h"

/* Starts as CHANNEL_CLOSED. */
struct channel {
    int socket;
    int program;      /* its source's place in the table, or -1 for a thread */
    pid_t pid;        /* of a program, once known; 0 again when it is gone */
    bool child;       /* ours to kill and to wait for */
    uint32_t pending; /* the sources that have yet to answer */
    struct packet message;
};

#define CHANNEL_CLOSED ((struct channel){.socket = -1, .program = -1})

/* The thread serves every source of `table` that is not a program. `table` must never be freed. */
int channel_start_thread(struct channel *channel, const struct source_table *table,
                         struct error *error);
int channel_start_program(struct channel *channel, const struct source_table *table, int index,
                          struct error *error);

/* Sets the request's `sent_s`. Returns -1 if the other end is gone. */
int channel_ask(struct channel *channel, struct request request,
                const struct job_process *processes, size_t count);

struct channel_answer {
    struct answer head;
    const void *reading; /* valid until the next call */
    size_t size;
};

/* Returns 1 with an answer, 0 if none came within `wait_s`, or -1 if the other end is gone. */
int channel_receive(struct channel *channel, struct channel_answer *answer, double wait_s);

/* How long a reading may take before its source counts as hung, and the notes for what goes wrong.
 */
double channel_patience_s(const struct channel *channel);
#define CHANNEL_HUNG "it did not answer in time"
#define CHANNEL_LOST "its reader crashed or was killed"

/* The place in the table of the source that is being read, or -1. */
int channel_busy_with(const struct channel *channel);

/* A thread is left to end when it can, and a program is killed. */
void channel_close(struct channel *channel);

/* After channel_close(): waits for a program that we started, and clears `pid` if it is gone. */
void channel_reap(struct channel *channel, double wait_s);
