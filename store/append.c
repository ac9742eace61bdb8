#include "store/append.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

int append_whole(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    errno = ENOSPC; /* what a short write means */
    bool whole = write(fd, bytes, size) == (ssize_t)size;
    /* NFS reports failure on closing. */
    return close(fd) == 0 && whole ? 0 : -1;
}
