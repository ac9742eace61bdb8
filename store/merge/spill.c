/* The kernel books CPU time in ticks, and a reading is not taken at the very moment that it is
 * stamped with. So a job that keeps its CPUs full seems a little above them in one bin and a little
 * below in the next. */
#include "store/merge/grid.h"

#include <math.h>

#define BOOKING_DELAY_S 0.05 /* for each CPU; more than this is real use */
#define REACH_BINS 16

void grid_spill(const struct grid *grid, double *user_s, double *system_s, double cpus)
{
    double full_s = cpus * grid->bin_s * (1 - 1e-12);
    for (int bin = 0; bin < grid->bins; bin++) {
        double excess_s = user_s[bin] + system_s[bin] - full_s;
        if (!(excess_s > 0 && excess_s <= cpus * BOOKING_DELAY_S))
            continue;
        double user_share = user_s[bin] / (user_s[bin] + system_s[bin]);
        /* The bin before, the bin after, and so on outwards. */
        for (int turn = 2; turn < 2 * (REACH_BINS + 1) && excess_s > 0; turn++) {
            int other = turn % 2 ? bin + turn / 2 : bin - turn / 2;
            if (other < 0 || other >= grid->bins || grid->busy.covered_s[other] == 0)
                continue;
            double room_s = full_s - user_s[other] - system_s[other];
            double moved_s = room_s > 0 ? fmin(room_s, excess_s) : 0;
            user_s[other] += moved_s * user_share;
            user_s[bin] -= moved_s * user_share;
            system_s[other] += moved_s * (1 - user_share);
            system_s[bin] = fmax(system_s[bin] - moved_s * (1 - user_share), 0);
            excess_s -= moved_s;
        }
    }
}
