/* The metrics of metrics.def, as an enumeration and a table. */
#pragma once

enum metric {
#define METRIC(id, series, column, kind, scope) METRIC_##id,
#include "store/metrics.def"
#undef METRIC
    METRIC_COUNT
};

/* SERIES_SAMPLE is the node's own table, and SERIES_STEP_ONLY reaches only step_node. The others
 * belong to a device. */
enum series {
    SERIES_SAMPLE,
    SERIES_STEP_ONLY,
    SERIES_NET,
    SERIES_FS,
    SERIES_GPU,
    SERIES_ENERGY,
    SERIES_COUNT
};

struct metric_info {
    const char *column;
    enum series series;
    enum {
        KIND_COUNTER,
        KIND_GAUGE
    } kind;
    enum {
        SCOPE_STEP,
        SCOPE_ONCE,
        SCOPE_MEMORY
    } scope;
};

extern const struct metric_info metrics[METRIC_COUNT];
