/* Samplers count their pages by locking as many bytes of /dev/null, in a range that belongs to the
 * user. Every job can open that file, and a lock ends with its holder. */
#include "sampler/events/allowance.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    USER_PAGES = 1 << 24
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
    return (struct allowance){.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)};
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

bool allowance_take(struct allowance *allowance, size_t more, size_t limit)
{
    size_t pages = allowance->pages + more;
    off_t start = gap_find(allowance, pages, limit), end = start + (off_t)pages;
    if (start < 0 || !range_set(allowance, F_WRLCK, start, pages))
        return false;
    range_set(allowance, F_UNLCK, 0, (size_t)start);
    range_set(allowance, F_UNLCK, end, (size_t)(USER_PAGES - end));
    allowance->start = start;
    allowance->pages = pages;
    return true;
}

void allowance_give_back(struct allowance *allowance, size_t pages)
{
    allowance->pages -= pages;
    range_set(allowance, F_UNLCK, allowance->start + (off_t)allowance->pages, pages);
}
