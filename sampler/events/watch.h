/* Decides which of the step's threads get perf events, within the budget of budget.h. A thread that
 * has once had an event goes on paying for it, so each is judged from /proc first. */
#pragma once

#include "sampler/events/holds.h"
#include "sampler/meter.h"

/* Why a thread that ran had no event. */
enum omission {
    OMITTED_BRIEF,    /* it was gone before it was found */
    OMITTED_RESTLESS, /* it, or another, switched too often */
    OMITTED_NO_RING,
    OMITTED_REFUSED,
    OMISSIONS
};

struct watch {
    struct meter *meter;
    struct scout scout;
    struct holds holds;
    bool counts;    /* the caller sets it while hardware counters are wanted */
    bool has_input; /* the caller sets it from polling watch_fd() */
    bool has_tried_clocks;
    double omitted_s[OMISSIONS]; /* CPU time, as far as it was seen */
    double changed_s;            /* when a thread last came or went */
    double credit_s, credited_s; /* of CPU time for scouting, and when that was */
    unsigned vain_finds, listed_changes;
    double repaid_cpu_s; /* of released threads, which has added to that credit */
    double deaf_until_s;
    double round_cost_s;
    bool has_unheld; /* since the last round, threads ran that lack an event or their counters */
    double checked_s, checked_cpu_s, checked_held_s;
};

/* Borrows `meter`, whose task clocks it opens and closes. */
void watch_open(struct watch *watch, struct meter *meter, struct sink sink);
void watch_close(struct watch *watch);

/* What to poll for input, or -1. */
int watch_fd(const struct watch *watch, double now_s);

/* Call after each sample, and when that has input. Returns when it next wants a call, or
 * INFINITY. */
double watch_tick(struct watch *watch, double now_s);

/* Hands over the last samples. */
void watch_end(struct watch *watch, double now_s);

/* How much time should pass between two calls of holds_read_cpu_s(). */
double watch_reading_gap_s(const struct watch *watch);

/* What accounts for most of `cpu_s`, the CPU time that was not sampled. */
enum omission watch_omission(const struct watch *watch, double cpu_s);

/* The processes, and the threads that may bear counters; or NULL if that would be no news. The
 * caller frees the list. */
struct job_process *watch_list(struct watch *watch, size_t *count);
