/* Takes apart what a source put into a reading. */
#pragma once

#include "sampler/sources/source.h"

struct measure {
    enum metric metric;
    const char *device;
    double value;
    enum measure_form {
        MEASURE_VALUE,
        MEASURE_TOTAL,
        MEASURE_MEAN,
        MEASURE_FORMS
    } form;
    double range, age_s; /* of a total; NAN where unknown */
    double peak;         /* beside a mean */
};

/* Any member may be NULL. Texts are valid during the call. */
struct reading_visitor {
    void (*measure)(void *user, const struct measure *measure);
    void (*device)(void *user, const struct device *device);
    void (*detail)(void *user, const char *device, const char *name, double value);
    void (*note)(void *user, const char *kind, const char *text);
    void (*row)(void *user, const struct row *row);
};

/* Returns -1 for a damaged reading, of which the start may have been visited. */
int reading_visit(const void *data, size_t size, const struct reading_visitor *visitor, void *user);
