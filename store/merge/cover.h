/* A set of stretches of time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct stretch {
    double from_s, to_s;
};

/* Starts zeroed. The caller frees `stretches`, which are in order and apart. */
struct cover {
    struct stretch *stretches;
    size_t count;
};

/* Adds a stretch only if it goes on from the last one. */
static inline bool cover_extend(struct cover *cover, struct stretch added)
{
    if (cover->count == 0 || cover->stretches[cover->count - 1].to_s != added.from_s)
        return false;
    cover->stretches[cover->count - 1].to_s = added.to_s;
    return true;
}

/* Adds a stretch, and calls `gained` for each bit of it that is new. Returns -1 without memory. */
int cover_add(struct cover *cover, struct stretch added, void (*gained)(struct stretch, void *),
              void *user);
