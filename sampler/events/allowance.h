/* Keeps our rings from breaking the user's own `perf record`.
 *
 * The kernel lets a user lock some memory for rings on each node, and by default `perf record`
 * wants all of it. What is taken already, it makes up from its own RLIMIT_MEMLOCK. So the rings of
 * all the user's samplers on the node must fit within that limit together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct allowance {
    int fd;
    off_t start; /* of the pages held, in the user's count for the node */
    size_t pages;
};

struct allowance allowance_open(void);
void allowance_close(struct allowance *allowance);

/* That limit in pages: the lower of this process's and that of `pid`. */
size_t allowance_limit(pid_t pid);

/* Holds `more` pages if the total stays within `limit`, and returns whether. */
bool allowance_take(struct allowance *allowance, size_t more, size_t limit);
void allowance_give_back(struct allowance *allowance, size_t pages);
