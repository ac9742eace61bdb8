/* Runs profit-symbols, which reads programs and libraries so that the sampler need not: a huge or
 * damaged one, or a dead file server, then costs only names. Names are fetched now and then while
 * the step runs, since a container or a deleted program cannot be read once it has exited. */
#pragma once

#include "sampler/profile/sites.h"

/* A step with less CPU time than this has too few samples to name. */
#define NAMING_CPU_LEAST_S 0.2

#define NAMING_NO_MEMORY "the job was near its memory limit"

/* Starts zeroed. */
struct naming {
    pid_t pid; /* 0 while none runs */
    int answers;
    bool killed;
    double started_s;
    const char *problem; /* why the last run gave less than was asked, or NULL */
};

/* Whether enough has been sampled since the last run to make another worth its cost. */
bool naming_due(const struct naming *naming, const struct code *code, double start_s, double now_s);

/* Whether a hot file may yet turn out to hold a statically linked runtime. */
bool naming_awaited(const struct naming *naming, const struct code *code);

/* Asks about the files with news, if any has enough time. With `last`, a little news will do. */
void naming_start(struct naming *naming, struct code *code, const struct sites *sites,
                  const struct recent *recent, double now_s, bool last);

/* Waits until the steady clock shows `until_s`, if that is yet to come, and takes the answers of
 * a run that has ended. */
void naming_wait(struct naming *naming, struct code *code, double until_s);

/* Ends the run, and takes what it has answered. It remains to be waited for. */
void naming_stop(struct naming *naming, struct code *code, const char *why);

/* The same for want of memory, so the next run asks everything again. */
void naming_put_off(struct naming *naming, struct code *code);
