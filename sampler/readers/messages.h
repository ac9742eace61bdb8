/* What passes between the runner and its sources, over a SOCK_SEQPACKET socket. */
#pragma once

#include "sampler/sources/table.h"

#include <stdint.h>

enum {
    PROGRAM_SOCKET = 3,
    HANDED_MOST = 64,
    /* So many fit into one message with the kernel's default buffers. */
    PROCESSES_MOST = 4096
};

/* Followed by the step's processes. */
struct request {
    uint32_t sources; /* a bit for each, by its place in the table; they answer in that order */
    double now_s;     /* the runner's time ... */
    double sent_s;    /* ... and the steady clock's, which differ only in a simulation */
    int job_cpus;
    bool in_slurm, probing, last;
    char root[1024], events[1024];
    int handed_fds[HANDED_MOST];
    size_t handed_count;
};

/* Followed by the reading. A program first sends one with no reading, to give its pid. */
struct answer {
    int source; /* -1 in that greeting */
    pid_t pid;
    bool again;
    double at_s;  /* on the runner's clock */
    double cpu_s; /* what the reading cost */
};

struct packet {
    unsigned char *data; /* freed by the caller */
    size_t size;
};

/* Replaces `message` with the next one. Returns 1, or 0 if none has come and `flags` holds
 * MSG_DONTWAIT, or -1 once the other end is gone or the message is shorter than `least`. */
int packet_receive(int socket, struct packet *message, size_t least, int flags);
int packet_send(int socket, const void *head, size_t head_size, const void *body, size_t body_size,
                int flags);

/* Answers requests for the table's sources until the socket closes. */
void sources_serve(int socket, const struct source_table *table);
