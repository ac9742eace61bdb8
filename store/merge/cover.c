#include "store/merge/cover.h"

#include "common/array.h"

#include <string.h>

/* The first stretch that ends at or after `time_s`. */
static size_t first_reaching(const struct cover *cover, double time_s)
{
    size_t low = 0;
    size_t high = cover->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cover->stretches[middle].to_s < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int cover_add(struct cover *cover, struct stretch added, void (*gained)(struct stretch, void *),
              void *user)
{
    size_t first = first_reaching(cover, added.from_s);
    size_t after = first;
    struct stretch joined = added;
    double reached_s = added.from_s;
    for (; after < cover->count && cover->stretches[after].from_s <= added.to_s; after++) {
        struct stretch old = cover->stretches[after];
        if (old.from_s > reached_s)
            gained((struct stretch){reached_s, old.from_s}, user);
        reached_s = old.to_s;
        joined.from_s = old.from_s < joined.from_s ? old.from_s : joined.from_s;
        joined.to_s = old.to_s > joined.to_s ? old.to_s : joined.to_s;
    }
    if (added.to_s > reached_s)
        gained((struct stretch){reached_s, added.to_s}, user);

    size_t later = cover->count - after;
    if (after == first && !ARRAY_APPEND(cover->stretches, cover->count))
        return -1;
    if (later > 0 && after != first + 1)
        memmove(&cover->stretches[first + 1], &cover->stretches[after], later * sizeof joined);
    cover->stretches[first] = joined;
    cover->count = first + 1 + later;
    return 0;
}
