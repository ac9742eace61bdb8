/* What `profit summary` and `profit compare` found in several jobs, as every format shows it. */
#pragma once

#include "analysis/report.h"

/* The table's name is its key in JSON. The first `shown_count` columns are for text and PDF, and
 * fit the width of a page; JSON and CSV have all. A table with no rows is not shown. */
struct digest_table {
    const char *title;
    struct table table;
    size_t shown_count;
};

/* Shown in this order. The first table has a row for each job, and is all that CSV holds. */
struct digest {
    const char *title, *verdict;
    const struct figure *figures; /* unknown ones are not shown */
    size_t figure_count;
    const char *const *suggestions; /* sbatch options, ending with NULL */
    size_t suggestion_count;
    const struct digest_table *tables;
    size_t table_count;
    /* One of the tables, or NULL. Its rows are in order of size, with the columns "size" (its
     * label says of what), "speedup", "ideal", "amdahl" (the fit) and "efficiency". */
    const struct table *scaling;
};
