/* Adds records to a file that several processes of one host share. */
#pragma once

#include <stddef.h>

/* No other process's bytes land inside these, and a kill ends the call even if an NFS server has
 * stopped answering. Makes the file if need be. Returns 0, or -1 with errno set. */
int append_whole(const char *path, const void *bytes, size_t size);
