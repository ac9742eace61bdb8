/* A job's spool folder, where its parts wait for its end. */
#pragma once

#include "cli/job/facts.h"
#include "common/config.h"

#include <limits.h>
#include <sys/types.h>

/* Makes a private folder that no other job has had, and saves `facts` there with the key, host,
 * umask and start. Tries the site's or the user's usual place, then a hidden one. */
int spool_create(char spool[PATH_MAX], struct facts *facts, const struct config *config,
                 struct error *error);

/* The newest of this user's that belongs to the job `id`. */
bool spool_find(char spool[PATH_MAX], const char *id, const struct config *config);

/* An array task's own job id, or NAN. It is in the name, to be had from a file system that hangs.
 */
double spool_job_id(const char *spool);

/* The usual place, with ~ and %u filled in. */
bool spool_root(char root[PATH_MAX], const struct config *config);

/* Whether spool_create() gives folders such names, in the usual place or else hidden. */
bool spool_is_name(const char *name, bool in_root);

/* Whether a spool may hold something of that name. */
bool spool_is_entry(const char *name);

/* Returns whether it is gone. What stays after a failure is whole, or no longer any job's. */
bool spool_remove(const char *spool);

/* Like `mkdir -p`. */
int folders_make(const char *path, mode_t mode);
