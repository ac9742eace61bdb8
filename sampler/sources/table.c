#include "sampler/sources/table.h"

#include "common/array.h"

#include <string.h>

static bool events_wanted(const struct step_context *context)
{
    return context->events && strcmp(context->events, "none") != 0;
}

static const struct source_entry entries[] = {
    {"counters", .program = "profit-papi", .wanted = events_wanted, .needs_processes = true,
     .start_s = 1, .longest_s = 5, .budget = 200e-6},
};

const struct source_table source_table = {entries, COUNT(entries)};
