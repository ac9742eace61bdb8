/* What perf events may cost the job. docs/profiling.md gives the measurements behind the figures.
 */
#pragma once

#include <math.h>
#include <stddef.h>

/* An event costs its thread about 2 microseconds at each context switch, and hardware counters
 * more. At these rates that is 0.15% and 0.2% of its time. */
#define SAMPLED_SWITCHES_PER_S 750.0
#define COUNTED_SWITCHES_PER_S 400.0
/* A thread may use up so many seconds' worth of switches at once. */
#define SWITCHES_BURST_S 2.0
/* While any thread has an event, every other pays some 30 nanoseconds a switch. */
#define BYSTANDER_SWITCHES_PER_S 30000.0

/* The share of one core that finding threads and attaching to them may take, and what it may take
 * ahead. */
#define SCOUTING_SHARE 0.0005
#define SCOUTING_CREDIT_S 0.015
/* Each task adds this once, for the step's start. */
#define SCOUTING_TASK_S 0.001

/* How many threads of a step may have an event at once, or be told apart in the report. */
static inline size_t budget_threads_most(int cpus)
{
    return 64 + 4 * (size_t)cpus;
}

/* The time between two samples of a thread, in a step of that age which keeps `cores` busy.
 *
 * Each sample holds up all ranks of a tightly coupled job, so they share one rate. The rates are
 * primes, so as not to keep step with a program's own timers. */
static inline double budget_period_s(double age_s, double cores)
{
    const double first_hz = 97, last_hz = 7, node_hz = 199, young_s = 10;
    double thread_hz = fmax(first_hz * pow(young_s / fmax(age_s, young_s), 1.5), last_hz);
    return 1 / fmin(thread_hz, node_hz / fmax(cores, 1));
}
