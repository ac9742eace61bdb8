/* When sampling runs and when it pauses. The period of an inherited event cannot be changed, so the
 * rate falls by pausing for more and more of the time, and each sample then stands for its share
 * of the pause before it. Times are seconds since the step began. */
#pragma once

#include <stdbool.h>

/* Starts zeroed, which is running. */
struct duty {
    bool paused;
    double switch_s;  /* when duty_switch() next has something to decide */
    double window_s;  /* how long to run after this pause */
    double counted_s; /* all time before this has been given to samples, or is in `owed_s` */
    double owed_s;    /* paused time that samples have yet to stand for */
    double resumed_s;
    unsigned short random[3];
};

/* How many seconds each second of samples since the last call stands for. */
double duty_weight(struct duty *duty, double age_s);

/* Call after duty_weight(), or while paused. Returns whether `paused` changed. `cost_s` is the CPU
 * time that one pause and resumption takes. */
bool duty_switch(struct duty *duty, double age_s, double cost_s);
