/* Arrays that grow, and the length of those that do not. */
#pragma once

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* `items` is the address of the pointer to `*count` items, which starts as NULL and grows only
 * through this call. Appends a zeroed item and returns it, or NULL without memory. The caller
 * frees the pointer, and may lower `*count`. */
void *array_append(void *items, size_t *count, size_t item_size);

#define ARRAY_APPEND(items, count) array_append(&(items), &(count), sizeof *(items))
