#include "sampler/sources/mounts.h"

#include <stdlib.h>

void mounts_free(struct mounts *mounts)
{
    free(mounts->list);
    free(mounts->text);
}
