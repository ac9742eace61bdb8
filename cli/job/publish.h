/* Turns a job's spool folder into its finished files. */
#pragma once

#include "cli/job/draft.h"
#include "cli/job/facts.h"
#include "common/config.h"

#include <limits.h>
#include <stdio.h>

struct publication {
    const char *spool;
    const struct facts *facts;
    const struct config *config;
    struct merge_job merging; /* as for facts_merge() */
    FILE *summary;            /* gets the short text report, or NULL */
    /* Results */
    char draft[PATH_MAX]; /* the merged file, if not empty; for the caller's scratch_remove() */
    char files[PATH_MAX]; /* those written, as people read it; empty if none */
    struct error problem; /* the first thing that went wrong, or empty */
    bool parts_kept;      /* so `profit report` can try again */
    bool is_whole;        /* no data is missing from the parts, as far as was seen */
};

/* Each file appears whole or not at all. The spool is removed once nothing in it is needed. */
void publish(struct publication *publication);

/* One line for the user: where the files are, and what went wrong. */
void publication_tell(const struct publication *publication, FILE *out);

/* Whether the SQLite file `path` is of the job with `key`, and whether it is complete. Returns -1
 * if it cannot be read. */
int published_check(const char *path, const char *key, bool *is_same, bool *is_complete);
