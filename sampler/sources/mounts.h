/* The table of mounts, which the file system sources share. Nothing here touches a mounted file
 * system, so a dead server cannot hang it. */
#pragma once

#include "sampler/sources/source.h"

struct mount {
    int id;
    unsigned major, minor; /* the same for all mounts of one file system */
    const char *root, *point, *type, *source;
    bool on_disk;
    const struct mount *first; /* the mount after which its file system is named */
};

/* Starts zeroed. */
struct mounts {
    struct mount *list;
    size_t count;
    bool loaded;
    int fd; /* only to learn of changes */
    char *text;
};

/* The input's table, read again if it has changed. It is empty if it cannot be read. */
const struct mounts *mounts_refresh(const struct source_input *input);

/* Replaces the table with that of any mountinfo file. */
void mounts_load(struct mounts *mounts, int root, const char *path);

/* The topmost mount of a type at `point`, or NULL. */
const struct mount *mounts_at(const struct mounts *mounts, const char *point, const char *type);

/* Whether any mount's type matches the shell pattern. */
bool mounts_include(const struct mounts *mounts, const char *type_pattern);

/* Adds the device row of a file system, given the kernel's name for its type. */
void mount_describe(struct reading *reading, const char *point, const char *type, bool on_disk);

/* Undoes the kernel's octal escapes, in place. */
char *mount_unescape(char *text);
void mounts_free(struct mounts *mounts);
