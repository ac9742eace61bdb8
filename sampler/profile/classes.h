/* The kinds of code that CPU time is divided among, and the patterns of classes.conf that tell
 * them apart. */
#pragma once

#include "common/error.h"

#include <stddef.h>

enum code_class {
    CLASS_OWN,
    CLASS_NUMERICAL,
    CLASS_REFERENCE_BLAS,
    CLASS_INTERPRETER,
    CLASS_GPU_RUNTIME,
    CLASS_MPI,
    CLASS_OPENMP,
    CLASS_CALLER,   /* libc and the like, whose time belongs to whatever called it */
    CLASS_WITH_MPI, /* MPI where the step has that loaded, or else as CLASS_CALLER */
    CLASS_COUNT
};

struct classes;

/* With `path` NULL, reads the installed file. */
struct classes *classes_open(const char *path, struct error *error);
void classes_close(struct classes *classes);

enum code_class classes_of_library(const struct classes *classes, const char *path);
enum code_class classes_of_function(const struct classes *classes, const char *symbol);

/* The class of a library whose texts lie among a program's constants. */
enum code_class classes_of_constants(const struct classes *classes, const void *bytes, size_t size);

/* As in the table hotspot. */
const char *class_name(enum code_class class);
