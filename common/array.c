#include "common/array.h"

#include <stdlib.h>
#include <string.h>

void *array_append(void *items, size_t *count, size_t item_size)
{
    char *data;
    memcpy(&data, items, sizeof data);
    /* The capacity is the next power of two, so it needs no field of its own. */
    if ((*count & (*count - 1)) == 0) {
        data = reallocarray(data, *count ? 2 * *count : 1, item_size);
        if (!data)
            return NULL;
        memcpy(items, &data, sizeof data);
    }
    return memset(data + (*count)++ * item_size, 0, item_size);
}
