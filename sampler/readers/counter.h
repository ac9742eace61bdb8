/* Turns the readings of a running total into amounts. The one place that knows about wraps, resets
 * and glitches. */
#pragma once

#include "sampler/readers/reading.h"

/* Starts zeroed. */
struct counter {
    bool started;
    double total;       /* at the last reading */
    double before_fall; /* the one before that, if the total then fell; otherwise 0 */
    double top_rate;
};

/* The amount within the `span_s` since the last reading: never negative, and NAN where it cannot
 * be told. */
double counter_advance(struct counter *counter, const struct measure *measure, double span_s);
