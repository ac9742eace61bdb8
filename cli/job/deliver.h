/* Puts finished files in folders where others may have planted anything at their names. */
#pragma once

#include "cli/job/facts.h"

#include <stdio.h>
#include <sys/types.h>

typedef int deliver_maker(FILE *out, void *user, struct error *error);

/* Has `make` fill a new file, and renames that to `path`, relative to `folder`. Whatever was there
 * is replaced, never opened. The umask applies to `mode`. */
int deliver(int folder, const char *path, mode_t mode, deliver_maker *make, void *user,
            struct error *error);

/* For a signal handler: removes the file that is being filled, if there is one. */
void deliver_abandon(void);

/* For a maker: writes the file `path` to `out`. */
int deliver_copy(FILE *out, const char *path, struct error *error);

/* Copies the job's SQLite file `path` into the user's own folder in `archive`. */
int deliver_to_archive(const char *archive, const struct facts *facts, const char *path,
                       struct error *error);
