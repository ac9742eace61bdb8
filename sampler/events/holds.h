/* The threads that have an event now. A ring shows each switch of its thread, and fills within a
 * millisecond when there are too many, so such a thread is let go at once. */
#pragma once

#include "sampler/events/allowance.h"
#include "sampler/events/ring.h"
#include "sampler/events/scout.h"

/* What is true of a record besides what it says. */
struct record_origin {
    int task;
    double period_s;
    double weight;     /* how many periods a sample stands for */
    uint64_t since_ns; /* the thread has been sampled at this period since then */
};

/* Who gets the samples and mappings. */
struct sink {
    void (*begin)(void *user, pid_t pid); /* one of its threads is about to be sampled */
    void (*take)(void *user, const struct perf_event_header *record,
                 const struct record_origin *origin);
    void *user; /* NULL where nobody wants them */
};

struct hold {
    struct scouted *thread;
    struct ring ring;
    struct record_origin origin;
    double owed_s; /* CPU time that its next samples stand for besides their own */
    double paid_s; /* such time that they have stood for, from before its event */
    bool counted;  /* it may bear hardware counters too */
    double sampled_credit, counted_credit; /* in switches */
    struct hold *prev, *next;
};

struct holds {
    struct sink sink;
    struct allowance allowance;
    int poller; /* polls as readable when holds_drain() is due */
    struct hold *list;
    size_t count;
    double drained_s;
    double released_cpu_s;
    unsigned releases;        /* so far */
    unsigned counted_changes; /* how often the set of counted threads has changed */
};

void holds_open(struct holds *holds, struct sink sink, double now_s);
void holds_close(struct holds *holds);

/* Returns 0; or -1 with errno set, to ENOMEM where no more memory may be locked. */
int holds_add(struct holds *holds, struct scouted *thread, double period_s, double now_s);
void holds_release(struct holds *holds, struct hold *hold);
void holds_release_all(struct holds *holds);
void holds_count(struct holds *holds, struct hold *hold, bool counted);

/* Empties the rings, lets go of threads that have ended or switch too often, and brings the others'
 * period near `period_s`. */
void holds_drain(struct holds *holds, double period_s, double now_s);

/* The CPU time that all samples so far stand for, with that in the kernel between them. It
 * interrupts each thread that is running. */
double holds_read_cpu_s(const struct holds *holds);
