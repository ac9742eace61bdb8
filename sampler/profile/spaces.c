#define HASH_NONFATAL_OOM 1
#include "sampler/profile/spaces.h"

#include "common/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPACES_MOST = 4096,
    SPACES_CROWDED = 1024,
    MAPPINGS_MOST = 1024
};

struct mapping {
    uint64_t start, end;
    struct place first;
};

struct space *spaces_get(struct spaces *spaces, pid_t pid)
{
    struct space *space;
    HASH_FIND_INT(spaces->table, &pid, space);
    if (!space) {
        space = HASH_COUNT(spaces->table) < SPACES_MOST ? malloc(sizeof *space) : NULL;
        if (!space)
            return NULL;
        *space = (struct space){.pid = pid, .born_s = spaces->now_s, .read_s = NAN};
        HASH_ADD_INT(spaces->table, pid, space);
        if (!space->hh.tbl) {
            free(space);
            return NULL;
        }
    }
    space->seen_s = spaces->now_s;
    return space;
}

/* The index of the first mapping that ends after `address`. */
static size_t mapping_after(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->mappings[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void space_map(struct space *space, uint64_t start, uint64_t length, uint64_t offset, uint16_t file)
{
    size_t first = mapping_after(space, start), last = first;
    while (last < space->count && space->mappings[last].start < start + length)
        last++;
    size_t following = space->count - last;
    if (first == last &&
        (space->count >= MAPPINGS_MOST || !ARRAY_APPEND(space->mappings, space->count)))
        return;
    memmove(&space->mappings[first + 1], &space->mappings[last],
            following * sizeof *space->mappings);
    space->mappings[first] = (struct mapping){start, start + length, {(uint32_t)offset, file}};
    space->count = first + 1 + following;
}

bool space_find(const struct space *space, uint64_t address, struct place *place)
{
    size_t index = mapping_after(space, address);
    if (index == space->count || space->mappings[index].start > address)
        return false;
    *place = space->mappings[index].first;
    place->offset += (uint32_t)(address - space->mappings[index].start);
    return true;
}

/* "START-END rwxp OFFSET DEVICE INODE PATH" */
static void line_map(struct code *code, struct space *space, char *line)
{
    char *at;
    uint64_t start = strtoull(line, &at, 16);
    uint64_t end = *at ? strtoull(at + 1, &at, 16) : 0;
    if (end <= start || strnlen(at, 5) < 5 || at[3] != 'x')
        return;
    uint64_t offset = strtoull(at + 5, &at, 16);
    at = *at ? strchr(at + 1, ' ') : NULL;
    if (!at)
        return;
    uint64_t inode = strtoull(at, &at, 10);
    at += strspn(at, " ");
    at[strcspn(at, "\n")] = '\0';
    space_map(space, start, end - start, offset, code_file_of(code, at, inode, 0));
}

void spaces_read(struct spaces *spaces, struct space *space)
{
    if (space->read_s == spaces->now_s)
        return;
    space->read_s = spaces->now_s;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", (int)space->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    /* What was known stays, for samples from before an exec, until it takes too much room. */
    if (space->count > MAPPINGS_MOST / 2)
        space->count = 0;
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0)
        line_map(spaces->code, space, line);
    free(line);
    fclose(file);
}

/* A thread that is not sampled may have put other code at the same addresses. */
static bool space_is_stale(const struct space *space, double now_s)
{
    return now_s - space->read_s > fmax(30, (now_s - space->born_s) / 2);
}

struct place spaces_locate(struct spaces *spaces, struct space *space, uint64_t address)
{
    struct place place = {0, CODE_UNKNOWN};
    if (!space_is_stale(space, spaces->now_s) && space_find(space, address, &place))
        return place;
    spaces_read(spaces, space);
    space_find(space, address, &place);
    return place;
}

static void space_remove(struct spaces *spaces, struct space *space)
{
    HASH_DEL(spaces->table, space); // NOLINT(clang-analyzer-unix.Malloc): it loses track of uthash
    free(space->mappings);
    free(space);
}

void spaces_sweep(struct spaces *spaces)
{
    double quiet_s = HASH_COUNT(spaces->table) > SPACES_CROWDED ? 20 : 120;
    struct space *space, *next;
    HASH_ITER (hh, spaces->table, space, next)
        if (spaces->now_s - space->seen_s > quiet_s)
            space_remove(spaces, space);
}

void spaces_free(struct spaces *spaces)
{
    spaces->now_s = INFINITY;
    spaces_sweep(spaces);
}
