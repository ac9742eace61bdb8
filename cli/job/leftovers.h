/* Spool folders that their jobs' ends did not remove. */
#pragma once

#include "common/config.h"

#include <limits.h>

#define LEFTOVERS_PATIENCE_S 0.5

enum leftover_state {
    LEFTOVER_IN_USE,
    LEFTOVER_UNKNOWN, /* nothing here can tell whether its job has ended */
    LEFTOVER_ENDED,
};

struct leftover {
    char path[PATH_MAX];
    char id[64];          /* of its job, or empty */
    double bytes, idle_s; /* since anything in it was written */
    enum leftover_state state;
    bool is_unanswered; /* the controller was asked about it, in vain */
};

/* Returns false to stop. */
typedef bool leftover_visitor(const struct leftover *leftover, void *user);

/* Visits this user's spools in `folder` that have been idle for `idle_s`. `is_root` tells the usual
 * place from one where they are hidden. May ask the controller about each. Unless `idle_s` is
 * -INFINITY, one that is visited is not due again for that long. */
void leftovers_visit(const char *folder, bool is_root, double idle_s, leftover_visitor *visit,
                     void *user);

/* For a job's end: now and then removes the expired ones beside its `spool`, for up to about
 * LEFTOVERS_PATIENCE_S. */
void leftovers_expire(const char *spool, const struct config *config);
