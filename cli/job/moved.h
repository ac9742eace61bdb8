/* Finds a folder again after the job has renamed it, or one above it. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct inode_name {
    char text[48];
};

/* What a file keeps through a renaming, on this host. Empty if it cannot be told. */
struct inode_name inode_name(const char *path);

/* If nothing is at `old` any more, looks near it, and around `witness`, which is the present
 * path of a file that may have moved along, or is empty. `inode` is from inode_name(), or NULL for
 * a folder whose last name is unique and has stayed. */
bool moved_find(char found[PATH_MAX], const char *old, const char *inode, const char *witness);
