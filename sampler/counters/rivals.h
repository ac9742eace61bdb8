/* Tells whether the job uses the counters itself. Its figures and ours would spoil each other. */
#pragma once

#include "sampler/sources/source.h"

/* A program such as LIKWID is known by its name, before it has begun. Open events are looked for in
 * a few of the processes, and `next` keeps the place for the next call. */
bool rivals_found(const struct source_input *input, size_t *next);
