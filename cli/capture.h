/* Runs another program and keeps what it prints. */
#pragma once

#include "common/error.h"

/* `argv[0]` is a path, or a name on PATH. Returns its standard output and error together, cut at
 * 1 MiB, which the caller frees. Returns NULL, with the first line of that output in `error`, if it
 * does not exit with 0, or is still running after `limit_s` and so is killed. */
char *capture_run(const char *const *argv, double limit_s, struct error *error);
