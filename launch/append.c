#include "launch/append.h"

#include "launch/nfs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const int FLAGS = O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

static int write_and_close(int fd, const void *bytes, size_t size)
{
    errno = ENOSPC; /* what a short write means */
    bool whole = write(fd, bytes, size) == (ssize_t)size;
    /* A network file system may report failure on closing. */
    return close(fd) == 0 && whole ? 0 : -1;
}

static int write_at_end(const char *path, const void *bytes, size_t size)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC, STATX_SIZE, &status) != 0)
        return -1;
    int fd = open(path, FLAGS | O_DIRECT);
    if (fd < 0)
        return -1;
    lseek(fd, (off_t)status.stx_size, SEEK_SET);
    return write_and_close(fd, bytes, size);
}

/* Direct writes cannot append, so writers take turns. The client keeps a lock on a folder to
 * itself: it needs no lock service, and goes with a holder that is killed. */
static int append_on_nfs(const char *path, const void *bytes, size_t size)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s.", (int)(basename(path) - path), path);
    int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    int result = flock(folder, LOCK_EX) == 0 ? write_at_end(path, bytes, size) : -1;
    /* Closing is not enough if another thread has forked meanwhile. */
    flock(folder, LOCK_UN);
    close(folder);
    return result;
}

int append_whole(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, FLAGS | O_APPEND | O_CREAT, 0600);
    if (fd < 0)
        return -1;
    if (size == 0 || !nfs_bypass_cache(fd))
        return write_and_close(fd, bytes, size);
    /* It must not be open while we wait for our turn or its size. */
    close(fd);
    return append_on_nfs(path, bytes, size);
}
