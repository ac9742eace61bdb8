/* Keeps text from users and foreign files harmless. */
#pragma once

#include <stddef.h>

/* Copies `text` as one line of valid UTF-8, cut between characters to fit `size`. Control
 * characters, direction overrides and broken bytes become '?'. Returns `out`. */
char *plain_copy(char *out, size_t size, const char *text);
