#include "sampler/readers/counter.h"

#include <math.h>

/* A wrap is believed if the rate stays within this factor of the highest so far. */
static const double wrap_rate_factor = 4;

/* What no one device reaches in a second. */
static double rate_ceiling(const struct measure *measure)
{
    switch (measure->metric) {
    case METRIC_ENERGY:
        return measure->range > 0 ? 3e3 : 5e4; /* a socket's wraps; a whole node's does not */
    case METRIC_GPU_ENERGY:
        return 1e4;
    case METRIC_GPU_THROTTLED:
        return 2;
    case METRIC_NODE_BUSY:
    case METRIC_NODE_IDLE:
    case METRIC_NODE_IO_WAIT:
        return 2e4;
    default:
        return 1e12;
    }
}

/* The kernel moves time between these two, so either may step back. */
static bool metric_wavers(enum metric metric)
{
    return metric == METRIC_NODE_IDLE || metric == METRIC_NODE_IO_WAIT;
}

static double amount_after_fall(const struct counter *counter, const struct measure *measure,
                                double span_s)
{
    if (!(measure->range >= counter->total))
        return NAN;
    double amount = measure->range - counter->total + measure->value;
    bool believable =
        counter->top_rate == 0 || amount / span_s <= wrap_rate_factor * counter->top_rate;
    return believable ? amount : NAN;
}

double counter_advance(struct counter *counter, const struct measure *measure, double span_s)
{
    double total = measure->value, amount = NAN;
    /* Hardware updates its counters in steps, which a very short span would make look absurd. */
    double least_span_s = fmax(span_s, 1);
    bool fell = counter->started && total < counter->total;
    if (fell && metric_wavers(measure->metric))
        return 0;
    if (measure->age_s < span_s && (fell || !counter->started))
        amount = total;
    else if (fell)
        amount = amount_after_fall(counter, measure, least_span_s);
    else if (counter->before_fall > 0 && total >= counter->before_fall)
        amount = total - counter->before_fall; /* the fall was one bad reading */
    else if (counter->started)
        amount = total - counter->total;

    if (amount / least_span_s > rate_ceiling(measure))
        amount = NAN;
    counter->before_fall = fell && isnan(amount) ? counter->total : 0;
    counter->top_rate = fmax(counter->top_rate, amount / least_span_s);
    counter->total = total;
    counter->started = true;
    return amount;
}
