/* The programs and libraries in which samples fell, and what is known of their insides. */
#pragma once

#include "sampler/profile/classes.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* An instruction, by its offset in a file: the same in every process. */
struct place {
    uint32_t offset;
    uint16_t file;
};

/* As in the table hotspot, with NAN for unknown. */
struct vectors {
    float scalar_share, vector_bits, float_share;
};

/* A function, or with no name a stretch of functions of one class. */
struct code_range {
    uint32_t start, end;
    enum code_class class;
    struct vectors vectors;
    char *name, *location;
};

struct code_ranges {
    struct code_range *items; /* in order, and apart */
    size_t count;
};

struct code_file {
    char *path; /* as its process sees it; in brackets for code that has no file */
    uint64_t inode, generation;
    enum code_class class;
    pid_t pid;     /* the last process that was sampled in it ... */
    double seen_s; /* ... and when */
    double cpu_s;
    double asked_cpu_s;     /* what that was when its names were last asked for */
    bool replaced;          /* another file has taken its inode */
    bool scanned;           /* `linked` is known */
    bool threaded;          /* it was sampled in a thread other than a process's first */
    double unscanned_s;     /* of `cpu_s`, what was given its class before `linked` was known */
    enum code_class hidden; /* a runtime that is linked in, with no symbols to tell where */
    struct code_ranges linked, functions;
    struct vectors vectors; /* outside `functions` */
};

struct code {
    struct classes *classes;
    struct code_file *files;
    size_t count;
    bool has_mpi;
};

enum {
    CODE_UNKNOWN = 0 /* the file of an address that lay in no mapping known to us */
};

/* Takes `classes`. Returns -1 without memory. */
int code_init(struct code *code, struct classes *classes);
void code_free(struct code *code);

/* The number of a file, which is added if new. `generation` is 0 where unknown. */
uint16_t code_file_of(struct code *code, const char *path, uint64_t inode, uint64_t generation);

enum code_class code_class_at(const struct code *code, struct place place);

/* Whether a place's class is, or may yet turn out to be, that of its caller. */
bool code_needs_caller(const struct code *code, struct place place);

double code_cpu_s(const struct code *code);

/* Call when all samples so far have been given their class. */
void code_settle(struct code *code);

/* If so much waiting in MPI or OpenMP may have passed for the program's own time that the classes
 * are not to be believed, the file most to blame; otherwise NULL. */
const struct code_file *code_in_doubt(const struct code *code);

struct code_range *code_ranges_find(const struct code_ranges *ranges, uint32_t offset);
void code_ranges_free(struct code_ranges *ranges);
