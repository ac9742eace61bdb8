/* Keeps text from users and foreign files harmless. */
#pragma once

#include <stddef.h>

/* Copies `text` as one line of valid UTF-8, cut between characters to fit `size`. Control
 * characters, direction overrides and broken bytes become '?'. Returns `out`. */
char *plain_copy(char *out, size_t size, const char *text);

/* Returns the bytes of the first character of `text`, and gives its width in a terminal. */
size_t plain_measure(const char *text, int *columns);
