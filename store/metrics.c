#include "store/metrics.h"

const struct metric_info metrics[METRIC_COUNT] = {
#define METRIC(id, series, column, kind, scope)                                                    \
    {#column, SERIES_##series, KIND_##kind, SCOPE_##scope},
#include "store/metrics.def"
#undef METRIC
};
