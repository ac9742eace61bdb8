/* Merges a job's spool folder into a temporary SQLite file. */
#pragma once

#include "cli/job/facts.h"
#include "store/merge.h"

/* Where such a file is made, if it can be. */
const char *facts_draft_folder(void);

/* Merges the spool into a new temporary file, for the caller's scratch_remove(); `path` names it,
 * or is empty after a failure. `job` brings what the facts do not tell. */
int facts_merge(const struct facts *facts, const char *spool, struct merge_job job,
                char path[PATH_MAX], struct merge_result *result, struct error *error);
