#include "cli/job/moved.h"

#include "sampler/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct inode_name inode_name(const char *path)
{
    struct inode_name name = {""};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        snprintf(name.text, sizeof name.text, "%ju:%ju", (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino);
    return name;
}

static bool is_it(const char *path, const char *inode)
{
    struct inode_name name = inode_name(path);
    return name.text[0] && (!inode || !strcmp(name.text, inode));
}

/* Tries each ending of `old` beneath each folder of `witness`. */
static bool witness_follow(char found[PATH_MAX], const char *old, const char *inode,
                           const char *witness)
{
    for (const char *end = witness; *witness == '/' && *end;) {
        end = strchrnul(end + 1, '/');
        for (const char *ending = old; *ending || inode; ending = strchrnul(ending + 1, '/')) {
            snprintf(found, PATH_MAX, "%.*s%s", (int)(end - witness), witness, ending);
            if (is_it(found, inode))
                return true;
            if (!*ending)
                break;
        }
    }
    return false;
}

/* Tries each neighbour of the first folder of `old` that is gone. */
static bool neighbours_try(char found[PATH_MAX], const char *old, const char *inode)
{
    const char *gone = old, *rest = old;
    do {
        gone = rest;
        rest = strchrnul(gone + 1, '/');
        snprintf(found, PATH_MAX, "%.*s", (int)(rest - old), old);
    } while (*rest && access(found, F_OK) == 0);
    found[gone + 1 - old] = '\0';
    DIR *folder = *rest || inode ? folder_open(AT_FDCWD, found) : NULL;
    bool is_found = false;
    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));) {
        snprintf(found, PATH_MAX, "%.*s/%s%s", (int)(gone - old), old, entry->d_name, rest);
        is_found = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && is_it(found, inode);
    }
    if (folder)
        closedir(folder);
    return is_found;
}

bool moved_find(char found[PATH_MAX], const char *old, const char *inode, const char *witness)
{
    return old[0] == '/' && access(old, F_OK) != 0 && errno == ENOENT &&
           (witness_follow(found, old, inode, witness) || neighbours_try(found, old, inode));
}
