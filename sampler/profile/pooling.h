/* On a wide node each thread has few samples. By chance alone one would then seem to compute more
 * than the others, and the work to be uneven. So threads that their samples cannot tell apart get
 * the same shares of the classes. Each keeps its own total, and each class its sum. */
#pragma once

#include "sampler/profile/tally.h"

/* A pooled copy of the rows, in another order, which the caller frees. NULL without memory. */
struct tally_row *pooling_copy(const struct tally_row *rows, size_t count);
