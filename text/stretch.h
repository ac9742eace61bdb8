/* A series over stretches of time that are not its own bins. */
#pragma once

#include "analysis/report.h"

/* One line's mean from `from_s` to `to_s`, over the part that is known; NAN if none is. */
double stretch_mean(const struct series *series, size_t line, double from_s, double to_s);
