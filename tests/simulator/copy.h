#pragma once

/* Copies a part, adding `more` to the number of every task and rank in it. Exits on failure. */
void part_copy(const char *from, const char *to, int more);
