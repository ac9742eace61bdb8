/* Runs side by side: what changed, and how they scale. */
#pragma once

#include "analysis/draft.h"

/* `draft` starts zeroed and owns the result, which does not point into the reports. */
const struct digest *compare_digest(struct draft *draft, struct report *const *reports,
                                    size_t count, struct error *error);
