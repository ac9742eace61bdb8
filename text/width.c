#include "text/width.h"

#include "common/plain.h"

#include <stdio.h>
#include <string.h>

int width_of(const char *text)
{
    int total = 0;
    for (int columns; *text; total += columns)
        text += plain_measure(text, &columns);
    return total;
}

size_t width_prefix(const char *text, int columns)
{
    size_t used = 0;
    while (text[used]) {
        int needed;
        size_t length = plain_measure(text + used, &needed);
        if ((columns -= needed) < 0)
            break;
        used += length;
    }
    return used;
}

struct fitted width_fit(const char *text, int columns)
{
    struct fitted out;
    plain_copy(out.text, sizeof out.text, text);
    int excess = width_of(out.text) - columns;
    if (excess <= 0)
        return out;
    /* Both ends are kept, since names of nodes and jobs often differ only at the end. */
    struct fitted whole = out;
    int head = (int)width_prefix(whole.text, (columns - 3) * 2 / 3);
    const char *tail = whole.text + head;
    for (int cut = 0, needed; *tail && cut < excess + 3; cut += needed)
        tail += plain_measure(tail, &needed);
    snprintf(out.text, sizeof out.text, "%.*s...%s", head, whole.text, tail);
    return out;
}
