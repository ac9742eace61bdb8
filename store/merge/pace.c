#include "store/merge/pace.h"

#include <math.h>
#include <time.h>

#define FEW_NODES 32
#define GRACE 0.1 /* of the time, so that a slow start alone costs no node */

double pace_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct pace pace_start(double deadline_s, double share, int count)
{
    double now_s = pace_now_s();
    bool limited = deadline_s > 0 && count > FEW_NODES;
    return (struct pace){now_s, limited ? share * (deadline_s - now_s) : INFINITY, count, 0};
}

bool pace_allows(struct pace *pace)
{
    if (pace->allowed_s == INFINITY)
        return true;
    double due = GRACE + (1 - GRACE) * pace->done++ / pace->count;
    return pace_now_s() - pace->start_s < due * pace->allowed_s;
}
