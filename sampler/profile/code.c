#include "sampler/profile/code.h"

#include "common/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DOUBT_SHARE_MOST 0.05

enum {
    FILES_MOST = 2000
};

static uint16_t file_add(struct code *code, const char *path, uint64_t inode, enum code_class class)
{
    char *copy = strdup(path);
    struct code_file *file = copy ? ARRAY_APPEND(code->files, code->count) : NULL;
    if (!file) {
        free(copy);
        return CODE_UNKNOWN;
    }
    *file = (struct code_file){
        .path = copy,
        .inode = inode,
        .class = class,
        .scanned = class != CLASS_OWN || inode == 0,
        .vectors = {NAN, NAN, NAN},
    };
    code->has_mpi |= class == CLASS_MPI;
    return (uint16_t)(code->count - 1);
}

int code_init(struct code *code, struct classes *classes)
{
    *code = (struct code){.classes = classes};
    file_add(code, "[unknown]", 0, CLASS_OWN);
    return code->count ? 0 : -1;
}

void code_ranges_free(struct code_ranges *ranges)
{
    for (size_t i = 0; i < ranges->count; i++) {
        free(ranges->items[i].name);
        free(ranges->items[i].location);
    }
    free(ranges->items);
    *ranges = (struct code_ranges){0};
}

void code_free(struct code *code)
{
    for (size_t i = 0; i < code->count; i++) {
        free(code->files[i].path);
        code_ranges_free(&code->files[i].linked);
        code_ranges_free(&code->files[i].functions);
    }
    free(code->files);
    classes_close(code->classes);
    *code = (struct code){0};
}

/* The newest such file, or CODE_UNKNOWN. */
static uint16_t file_find(const struct code *code, const char *path, uint64_t inode)
{
    size_t i = code->count - 1;
    while (i > 0 && (code->files[i].inode != inode || strcmp(code->files[i].path, path) != 0))
        i--;
    return (uint16_t)i;
}

/* Once the table is full, files keep only their class. */
static uint16_t file_of_class(struct code *code, enum code_class class)
{
    char name[64];
    snprintf(name, sizeof name, "[other %s code]", class_name(class));
    uint16_t found = file_find(code, name, 0);
    return found ? found : file_add(code, name, 0, class);
}

uint16_t code_file_of(struct code *code, const char *path, uint64_t inode, uint64_t generation)
{
    static const char deleted[] = " (deleted)";
    char name[1024];
    size_t length = strlen(path);
    if (length >= sizeof deleted && strcmp(path + length - strlen(deleted), deleted) == 0)
        length -= strlen(deleted);
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    if ((inode == 0 && strcmp(name, "[vdso]") != 0) || strcmp(name, "/dev/zero") == 0) {
        snprintf(name, sizeof name, "[generated code]");
        inode = generation = 0;
    }

    uint16_t number = file_find(code, name, inode);
    struct code_file *file = &code->files[number];
    if (number && generation && file->generation && generation != file->generation) {
        file->replaced = true;
        number = CODE_UNKNOWN;
    }
    if (!number) {
        enum code_class class = classes_of_library(code->classes, name);
        if (code->count >= FILES_MOST)
            return file_of_class(code, class);
        number = file_add(code, name, inode, class);
    }
    if (generation)
        code->files[number].generation = generation;
    return number;
}

static int range_compare(const void *key, const void *item)
{
    uint32_t offset = *(const uint32_t *)key;
    const struct code_range *range = item;
    return offset < range->start ? -1 : offset >= range->end;
}

struct code_range *code_ranges_find(const struct code_ranges *ranges, uint32_t offset)
{
    if (!ranges->count)
        return NULL;
    return bsearch(&offset, ranges->items, ranges->count, sizeof *ranges->items, range_compare);
}

enum code_class code_class_at(const struct code *code, struct place place)
{
    const struct code_file *file = &code->files[place.file];
    const struct code_range *range = code_ranges_find(&file->linked, place.offset);
    enum code_class class = range ? range->class : file->class;
    if (class == CLASS_WITH_MPI)
        return code->has_mpi ? CLASS_MPI : CLASS_CALLER;
    return class;
}

bool code_needs_caller(const struct code *code, struct place place)
{
    return !code->files[place.file].scanned || code_class_at(code, place) == CLASS_CALLER;
}

double code_cpu_s(const struct code *code)
{
    double cpu_s = 0;
    for (size_t i = 0; i < code->count; i++)
        cpu_s += code->files[i].cpu_s;
    return cpu_s;
}

void code_settle(struct code *code)
{
    for (struct code_file *file = code->files; file < code->files + code->count; file++)
        if (!file->scanned)
            file->unscanned_s = file->cpu_s;
}

/* An OpenMP runtime with one thread has nobody to wait for. */
static bool class_may_spin(enum code_class class, const struct code_file *file)
{
    return class == CLASS_MPI || (class == CLASS_OPENMP && file->threaded);
}

static double file_doubt_s(const struct code_file *file)
{
    if (class_may_spin(file->hidden, file))
        return file->cpu_s;
    for (size_t i = 0; i < file->linked.count; i++)
        if (class_may_spin(file->linked.items[i].class, file))
            return file->unscanned_s;
    return 0;
}

const struct code_file *code_in_doubt(const struct code *code)
{
    const struct code_file *worst = NULL;
    double all_s = 0, worst_s = 0;
    for (const struct code_file *file = code->files; file < code->files + code->count; file++) {
        double doubt_s = file_doubt_s(file);
        all_s += doubt_s;
        if (doubt_s > worst_s) {
            worst = file;
            worst_s = doubt_s;
        }
    }
    return all_s > DOUBT_SHARE_MOST * code_cpu_s(code) ? worst : NULL;
}
