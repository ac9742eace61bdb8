#include "text/stretch.h"

#include <math.h>

double stretch_mean(const struct series *series, size_t line, double from_s, double to_s)
{
    const float *bins = series->mean + line * series->bin_count;
    double from = from_s / series->bin_s, sum = 0, weights = 0;
    double to = fmin(to_s / series->bin_s, (double)series->bin_count);
    for (size_t bin = from < to ? (size_t)from : series->bin_count; (double)bin < to; bin++) {
        double weight = fmin(to, (double)bin + 1) - fmax(from, (double)bin);
        if (weight > 1e-6 && isfinite(bins[bin])) {
            sum += weight * bins[bin];
            weights += weight;
        }
    }
    return weights > 0 ? sum / weights : NAN;
}
