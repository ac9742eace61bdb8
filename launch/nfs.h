/* Keeps a process killable while an NFS server does not answer.
 *
 * The client lets a kill end its waits for a reply, but not these: for cached writes, at a close or
 * a stat; for another's direct write, at a cached read; and for the closing of a file that is still
 * open at exit. So bypass the cache, and while a file is open wait for nothing but its data. */
#pragma once

#include <stdbool.h>

/* If `fd` is on NFS, makes its reads and writes direct, which there needs no alignment, and returns
 * true. Each is then a request to the server, and O_APPEND is off. Otherwise changes nothing. */
bool nfs_bypass_cache(int fd);
