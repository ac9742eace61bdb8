/* The simulated program: an MPI solver with a rank on each of a node's first cores, which writes a
 * checkpoint for the last 4 minutes of each hour. Ages are the job's, and figures are one rank's.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MIB (1024.0 * 1024)
#define SOLVER_BYTES (900 * MIB)
#define SOLVER_WRITE_BYTES_PER_S (4 * MIB)
#define SOLVER_SYSTEM_SHARE 0.02
#define SOLVER_MPI_SHARE 0.12
#define BYTES_PER_CPU (2048 * MIB)

bool solver_is_writing(double age_s);

/* The share of its core that a rank can use at that moment: all, or a fifth while it writes. */
double solver_pace(double age_s);

/* Both count from the job's start. */
double solver_writing_s(double age_s);
double solver_working_s(double age_s);

/* The address of one of 60 real functions, each a fifth less hot than the one before. `chance` is
 * from 0 to 1. */
uintptr_t solver_routine(double chance);
