/* What the step used, by the name of the program. */
#pragma once

#include "sampler/hash.h"
#include "sampler/proc.h"
#include "store/rows.h"

struct program {
    char name[PROC_NAME_SIZE];
    int processes;
    struct usage used;
    double memory_peak_bytes;
    int inspections;
    double inspected_s; /* the most CPU time that an inspected process had used */
    bool has_mpi, has_openmp;
    char variables[256];
    UT_hash_handle hh;
};

/* Starts zeroed. */
struct programs {
    struct program *table;
    struct program others;
    struct usage charged; /* to all of them */
};

/* Never NULL: past a few hundred names, the rest share one entry. */
struct program *programs_find(struct programs *programs, const char *name);
void programs_charge(struct programs *programs, struct program *program, const struct usage *used);

/* Learns the libraries of a program, and its threading variables from `environment`, from one of
 * its processes. */
void program_inspect(struct program *program, int proc, pid_t pid, const char *environment,
                     size_t length);

/* What `total` holds beyond the programs' own use is listed as used between samples. */
void programs_snapshot(const struct programs *programs, const struct usage *total,
                       struct rows *rows);
void programs_close(struct programs *programs);
