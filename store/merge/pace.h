/* Keeps a pass over many nodes within its share of the time, by leaving out evenly spread ones. */
#pragma once

#include <stdbool.h>

struct pace {
    double start_s, allowed_s;
    int count, done;
};

double pace_now_s(void);

/* With `deadline_s` 0, or few nodes, none is ever left out. */
struct pace pace_start(double deadline_s, double share, int count);

/* Call once for each node. Returns whether there is time for it. */
bool pace_allows(struct pace *pace);
