/* Makes a job's SQLite file, with its results, small, by leaving out detail. */
#pragma once

#include "common/error.h"

/* Leaves out the least that brings the file under `most_bytes`, or all that can be spared. The job,
 * its nodes, steps and series, and the stored figures and findings stay. After a failure the file
 * is to be removed. */
int slim_file(const char *path, double most_bytes, struct error *error);
