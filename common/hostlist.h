/* Slurm's lists of nodes, such as "n[1-3,07],gpu2". */
#pragma once

#include "common/error.h"

#include <stddef.h>

struct hostlist {
    char **names;
    size_t count;
};

/* Appends the names in `text` to `list`, which starts zeroed. Refuses more than 100,000. */
int hostlist_expand(struct hostlist *list, const char *text, struct error *error);
void hostlist_free(struct hostlist *list);
