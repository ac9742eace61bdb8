/* Hardware counters of the step's tasks, through PAPI. Runs as profit-papi. */
#pragma once

#include "sampler/sources/source.h"

extern const struct source papi_source;
