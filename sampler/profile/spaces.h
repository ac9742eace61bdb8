/* Which file lies at which address in each sampled process. The kernel reports only the
 * mappings that sampled threads make, so /proc fills the gaps. */
#pragma once

#include "sampler/profile/code.h"

#include <uthash.h>

struct mapping;

struct space {
    pid_t pid;
    double born_s, seen_s;
    double read_s; /* when /proc was last read for it; NAN if never */
    struct mapping *mappings;
    size_t count;
    UT_hash_handle hh;
};

/* Starts zeroed, but for `code`, which it borrows. */
struct spaces {
    struct code *code;
    struct space *table;
    double now_s; /* set by the owner */
};

/* Adds the process if it is new. NULL without room. Valid until spaces_sweep(). */
struct space *spaces_get(struct spaces *spaces, pid_t pid);

void space_map(struct space *space, uint64_t start, uint64_t length, uint64_t offset,
               uint16_t file);

/* Asks /proc, unless that has been done at this `now_s`. */
void spaces_read(struct spaces *spaces, struct space *space);

/* Looks only at what is known already. */
bool space_find(const struct space *space, uint64_t address, struct place *place);

/* For an address at which the process did run: asks /proc if need be. */
struct place spaces_locate(struct spaces *spaces, struct space *space, uint64_t address);

/* Forgets processes that have long been quiet. */
void spaces_sweep(struct spaces *spaces);
void spaces_free(struct spaces *spaces);
