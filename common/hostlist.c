#include "common/hostlist.h"

#include "common/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES = 100000,
    MAX_NAME_BYTES = 255,
    MAX_DIGITS = 18
};

struct expansion {
    struct hostlist *list;
    const char *end; /* of the pattern in hand */
    char name[MAX_NAME_BYTES + MAX_DIGITS + 1];
    const char *fault;
};

static int expansion_fail(struct expansion *expansion, const char *fault)
{
    expansion->fault = fault;
    return -1;
}

static int name_add(struct expansion *expansion, size_t length)
{
    struct hostlist *list = expansion->list;
    if (list->count >= MAX_NAMES)
        return expansion_fail(expansion, "has more than 100,000 names");
    char *name = strndup(expansion->name, length);
    char **slot = name ? ARRAY_APPEND(list->names, list->count) : NULL;
    if (!slot) {
        free(name);
        return expansion_fail(expansion, "does not fit in memory");
    }
    *slot = name;
    return 0;
}

/* Returns the number of digits, or 0 if there is no number. */
static int number_read(const char **text, long long *number)
{
    size_t width = strspn(*text, "0123456789");
    if (width > MAX_DIGITS)
        return 0;
    *number = strtoll(*text, NULL, 10);
    *text += width;
    return (int)width;
}

/* Adds every name that starts with the `length` bytes made so far and goes on as `rest` says. */
static int pattern_expand(struct expansion *expansion, size_t length, const char *rest)
{
    for (; rest < expansion->end && *rest != '[' && length <= MAX_NAME_BYTES; rest++) {
        if (*rest == ']')
            return expansion_fail(expansion, "has a ']' without a '['");
        expansion->name[length++] = *rest;
    }
    if (length > MAX_NAME_BYTES)
        return expansion_fail(expansion, "has a name of more than 255 characters");
    if (rest == expansion->end)
        return name_add(expansion, length);
    const char *close = memchr(rest, ']', (size_t)(expansion->end - rest));
    if (!close)
        return expansion_fail(expansion, "has a '[' without a ']'");
    while (rest++ < close) {
        long long first = 0;
        int width = number_read(&rest, &first), last_width = width;
        long long last = first;
        if (*rest == '-') {
            rest++;
            last_width = number_read(&rest, &last);
        }
        if (!width || !last_width || last < first || (*rest != ',' && rest != close))
            return expansion_fail(expansion, "has a malformed range");
        for (long long number = first; number <= last; number++) {
            int added = snprintf(expansion->name + length, MAX_DIGITS + 1, "%0*lld", width, number);
            if (pattern_expand(expansion, length + (size_t)added, close + 1) < 0)
                return -1;
        }
    }
    return 0;
}

static const char *pattern_end(const char *text)
{
    for (int inside = 0; *text && (inside || !strchr(", \n", *text)); text++)
        inside = *text == '[' || (inside && *text != ']');
    return text;
}

int hostlist_expand(struct hostlist *list, const char *text, struct error *error)
{
    struct expansion expansion = {.list = list};
    size_t count_before = list->count;
    for (const char *rest = text; *(rest += strspn(rest, ", \n")); rest = expansion.end) {
        expansion.end = pattern_end(rest);
        if (pattern_expand(&expansion, 0, rest) == 0)
            continue;
        while (list->count > count_before)
            free(list->names[--list->count]);
        return error_set(error, "the node list '%.100s' %s", text, expansion.fault);
    }
    return 0;
}

void hostlist_free(struct hostlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (struct hostlist){0};
}
