/* The cores that this process may use, and their caches, for calibration. */
#pragma once

#include "common/error.h"

enum {
    CACHE_LEVELS = 3
};

struct cores {
    char cpu_model[128]; /* "" where hwloc has no name for it */
    int usable;
    int on_node;
    double cache_bytes[CACHE_LEVELS]; /* each usable core's share; 0 where there is no such cache */
};

int cores_read(struct cores *cores, struct error *error);
