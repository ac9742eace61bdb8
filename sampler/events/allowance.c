/* Samplers count their pages by locking as many bytes of a file of the node's, in a range that
 * belongs to the user. A lock ends with its holder. Nobody can write to that file, and these are
 * locks for reading, so they hold up no other program. */
#include "sampler/events/allowance.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    USER_PAGES = 1 << 24,
    TRIES_MOST = 3
};

static struct flock range(short type, off_t start, size_t pages)
{
    return (struct flock){
        .l_type = type, .l_start = (off_t)getuid() * USER_PAGES + start, .l_len = (off_t)pages};
}

static bool range_set(const struct allowance *allowance, short type, off_t start, size_t pages)
{
    struct flock lock = range(type, start, pages);
    return !pages || fcntl(allowance->fd, F_OFD_SETLK, &lock) == 0;
}

struct allowance allowance_open(void)
{
    return (struct allowance){.fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC)};
}

void allowance_close(struct allowance *allowance)
{
    close(allowance->fd);
}

size_t allowance_limit(pid_t pid)
{
    struct rlimit own = {0}, theirs = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_MEMLOCK, &own);
    prlimit(pid, RLIMIT_MEMLOCK, NULL, &theirs);
    rlim_t bytes = own.rlim_cur < theirs.rlim_cur ? own.rlim_cur : theirs.rlim_cur;
    rlim_t pages = bytes / (rlim_t)getpagesize();
    return pages < USER_PAGES ? pages : USER_PAGES;
}

/* The first range of so many pages that no other sampler holds, or -1. */
static off_t gap_find(const struct allowance *allowance, size_t pages, size_t limit)
{
    for (off_t start = 0; start >= 0 && (size_t)start + pages <= limit;) {
        struct flock lock = range(F_WRLCK, start, pages);
        off_t base = lock.l_start - start;
        if (fcntl(allowance->fd, F_OFD_GETLK, &lock) != 0)
            return -1;
        if (lock.l_type == F_UNLCK)
            return start;
        start = lock.l_len ? lock.l_start - base + lock.l_len : -1;
    }
    return -1;
}

static void range_keep(const struct allowance *allowance)
{
    off_t end = allowance->start + (off_t)allowance->pages;
    range_set(allowance, F_UNLCK, 0, (size_t)allowance->start);
    range_set(allowance, F_UNLCK, end, (size_t)(USER_PAGES - end));
}

bool allowance_take(struct allowance *allowance, size_t more, size_t limit)
{
    size_t pages = allowance->pages + more;
    bool is_taken = false;
    for (int tries = 0; tries < TRIES_MOST && !is_taken; tries++) {
        off_t start = gap_find(allowance, pages, limit);
        struct flock rival = range(F_WRLCK, start, pages);
        if (start < 0 || !range_set(allowance, F_RDLCK, start, pages))
            return false;
        /* Another may have found the same gap. */
        is_taken = fcntl(allowance->fd, F_OFD_GETLK, &rival) == 0 && rival.l_type == F_UNLCK;
        if (is_taken)
            *allowance = (struct allowance){allowance->fd, start, pages};
        range_keep(allowance);
    }
    return is_taken;
}

void allowance_give_back(struct allowance *allowance, size_t pages)
{
    allowance->pages -= pages;
    range_keep(allowance);
}
