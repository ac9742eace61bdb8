/* The table of mounts, which the file system sources share. Nothing here touches a mounted file
 * system, so a dead server cannot hang it. */
#pragma once

#include "sampler/sources/source.h"

struct mount {
    int id;
    unsigned major, minor; /* the same for all mounts of one file system */
    const char *root, *point, *type, *source;
    const struct mount *first; /* the mount after which its file system is named */
};

/* Starts zeroed. */
struct mounts {
    struct mount *list;
    size_t count;
    bool loaded;
    int fd;
    char *text;
};

void mounts_free(struct mounts *mounts);
