/* Finds the SQLite file for a JOB on the command line. */
#pragma once

#include "common/config.h"
#include "common/error.h"

#include <limits.h>
#include <stdbool.h>

struct job_file {
    char path[PATH_MAX];
    bool temporary; /* merged just now from the parts of a running or unreported job */
};

/* `job` is a file, or a job id: a finished one's in the current folder, or one with parts. */
int job_file_open(struct job_file *file, const char *job, const struct config *config,
                  struct error *error);

/* Removes the file if it is temporary. */
void job_file_close(struct job_file *file);
