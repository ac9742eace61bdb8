#include "sampler/profile/duty.h"

#include <math.h>
#include <stdlib.h>

#define UNBROKEN_S 60.0
#define LEAST_SHARE (1.0 / 12)
#define SHORTEST_CYCLE_S 0.25
#define SWITCHING_CPU_SHARE 1e-4
/* A program's phases may be longer than a window, so it takes many windows to get shares right. */
#define USUAL_CYCLES 500
#define FEWEST_CYCLES 100

double duty_weight(struct duty *duty, double age_s)
{
    double span_s = age_s - duty->counted_s;
    if (span_s <= 0)
        return 1;
    double paid_s = duty->owed_s;
    if (age_s < duty->switch_s)
        paid_s *= span_s / (duty->switch_s - duty->counted_s);
    duty->owed_s -= paid_s;
    duty->counted_s = age_s;
    return 1 + paid_s / span_s;
}

static void duty_resume(struct duty *duty, double age_s)
{
    /* A pause that lasted far longer than planned means that the job was suspended, too. */
    duty->owed_s = fmin(age_s - duty->counted_s, 2 * (duty->switch_s - duty->counted_s) + 1);
    duty->counted_s = duty->resumed_s = age_s;
    duty->switch_s = age_s + duty->window_s;
    duty->paused = false;
}

bool duty_switch(struct duty *duty, double age_s, double cost_s)
{
    if (age_s < duty->switch_s)
        return false;
    if (duty->paused) {
        duty_resume(duty, age_s);
        return true;
    }
    double share = fmax(pow(UNBROKEN_S / fmax(age_s, UNBROKEN_S), 1.5), LEAST_SHARE);
    double cycle_s = fmin(fmax(age_s / USUAL_CYCLES, SHORTEST_CYCLE_S), 10);
    cycle_s = fmax(cycle_s, cost_s / SWITCHING_CPU_SHARE);
    if (share > 0.7 || cycle_s > age_s / FEWEST_CYCLES) {
        duty->switch_s = 0;
        return false;
    }
    /* Pauses vary, so that they cannot keep step with the program. */
    duty->switch_s = age_s + cycle_s * (1 - share) * (0.5 + erand48(duty->random));
    duty->window_s = cycle_s * share;
    duty->paused = true;
    return true;
}
