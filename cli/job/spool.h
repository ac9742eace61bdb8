/* A job's spool folder, where its parts wait for its end. */
#pragma once

#include "cli/job/facts.h"
#include "common/config.h"

#include <limits.h>
#include <sys/types.h>

/* Makes a private folder that no other job has had, and saves `facts` there with the key, host,
 * umask and start. Tries the site's or the user's usual place, then one hidden in FACT_FOLDER. */
int spool_create(char spool[PATH_MAX], struct facts *facts, const struct config *config,
                 struct error *error);

/* The newest of this user's that belongs to the job `id`. */
bool spool_find(char spool[PATH_MAX], const char *id, const struct config *config);

void spool_remove(const char *spool);

/* Like `mkdir -p`. */
int folders_make(const char *path, mode_t mode);
