/* How much room plain text (common/plain.h) takes in a terminal, whatever the locale. */
#pragma once

#include <stddef.h>

int width_of(const char *text);

/* The bytes of the longest start of `text` that fits in `columns`. */
size_t width_prefix(const char *text, int columns);

struct fitted {
    char text[1024];
};

/* `text`, with "..." for its middle if it needs more than `columns`. */
struct fitted width_fit(const char *text, int columns);
