#include "sampler/programs.h"

#include "common/array.h"

#include <math.h>
#include <stdio.h>

enum {
    PROGRAMS_MOST = 256
};

/* The only variables that are ever stored. */
static const char *const threading_variables[] = {
    "OMP_NUM_THREADS",   "OMP_PROC_BIND",        "OMP_PLACES",        "OMP_WAIT_POLICY",
    "MKL_NUM_THREADS",   "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS",  "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS", "JULIA_NUM_THREADS",    "RAYON_NUM_THREADS",
};
static const char *const mpi_libraries[] = {"/libmpi", "/libpmi", "/libnccl", "/librccl"};
static const char *const openmp_libraries[] = {"/libgomp", "/libomp", "/libiomp", "/libnvomp",
                                               "/libcraymp"};

struct program *programs_find(struct programs *programs, const char *name)
{
    struct program *program;
    HASH_FIND_STR(programs->table, name, program);
    if (program)
        return program;
    program = HASH_COUNT(programs->table) < PROGRAMS_MOST ? calloc(1, sizeof *program) : NULL;
    if (program) {
        snprintf(program->name, sizeof program->name, "%s", name);
        HASH_ADD_STR(programs->table, name, program);
        if (HASH_TOOK(program))
            return program;
        free(program);
    }
    snprintf(programs->others.name, sizeof programs->others.name, "(others)");
    return &programs->others;
}

void programs_charge(struct programs *programs, struct program *program, const struct usage *used)
{
    usage_add(&program->used, used, 1);
    usage_add(&programs->charged, used, 1);
}

static bool mentions_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

void program_inspect(struct program *program, int proc, pid_t pid, const char *environment,
                     size_t length)
{
    char *maps = proc_load(proc, pid, "maps", NULL);
    if (!maps || !maps[0]) {
        free(maps);
        return;
    }
    program->inspections++;
    program->has_mpi |= mentions_any(maps, mpi_libraries, COUNT(mpi_libraries));
    program->has_openmp |= mentions_any(maps, openmp_libraries, COUNT(openmp_libraries));
    free(maps);

    size_t used = 0, size = sizeof program->variables;
    for (size_t i = 0; i < COUNT(threading_variables) && used + 64 < size; i++) {
        const char *value = proc_variable(environment, length, threading_variables[i]);
        if (value)
            used += snprintf(program->variables + used, size - used, "%s%s=%.32s", used ? " " : "",
                             threading_variables[i], value);
    }
}

static void program_write(const struct program *program, struct rows *rows)
{
    rows_text(rows, program->name);
    rows_number(rows, program->processes ? program->processes : NAN);
    rows_number(rows, usage_cpu_s(&program->used));
    rows_number(rows, program->memory_peak_bytes > 0 ? program->memory_peak_bytes : NAN);
    rows_number(rows, round(program->used.of[USAGE_READ_BYTES]));
    rows_number(rows, round(program->used.of[USAGE_WRITE_BYTES]));
    rows_number(rows, program->inspections ? program->has_mpi : NAN);
    rows_number(rows, program->inspections ? program->has_openmp : NAN);
    rows_text(rows, program->inspections ? program->variables : NULL);
}

void programs_snapshot(const struct programs *programs, const struct usage *total,
                       struct rows *rows)
{
    rows_begin(rows, "program",
               "name,processes,cpu_s,memory_bytes_max,read_bytes,write_bytes,mpi,openmp,variables");
    for (const struct program *program = programs->table; program; program = program->hh.next)
        program_write(program, rows);
    if (programs->others.name[0])
        program_write(&programs->others, rows);

    struct program unseen = {.name = "(between samples)", .used = *total};
    usage_raise(&unseen.used, &programs->charged);
    usage_add(&unseen.used, &programs->charged, -1);
    double moved_bytes = unseen.used.of[USAGE_READ_BYTES] + unseen.used.of[USAGE_WRITE_BYTES];
    /* Less is the rounding of clock ticks, and the start of the task. */
    if (usage_cpu_s(&unseen.used) >= 0.05 || moved_bytes >= 1 << 20)
        program_write(&unseen, rows);
}

void programs_close(struct programs *programs)
{
    HASH_FREE_ALL(programs->table);
}
