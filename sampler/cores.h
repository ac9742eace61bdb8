/* The cores that this process may use, and their caches, for calibration. */
#pragma once

/* profit-cores prints a line with this, the numbers below and then the model. */
#define CORES_LABEL "profit-cores:"

enum {
    CACHE_LEVELS = 3
};

struct cores {
    char cpu_model[128]; /* "" where hwloc has no name for it */
    int usable;
    int on_node;
    double cache_bytes[CACHE_LEVELS]; /* each usable core's share; 0 where there is no such cache */
};
