#include "launch/options.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_made_of(const char *value, const char *characters, size_t most)
{
    size_t length = strspn(value, characters);
    return length > 0 && length <= most && !value[length];
}

const char *option_check_interval(const char *value)
{
    char *end;
    double seconds = strtod(value, &end);
    bool good = is_made_of(value, DIGITS ".", 16) && !*end && seconds >= 0.1 && seconds <= 3600;
    return good ? NULL : "a number of seconds from 0.1 to 3600";
}

const char *option_check_events(const char *value)
{
    bool good = is_made_of(value, LETTERS DIGITS "_:.=-,", 1000) && value[0] != ',' &&
                !strstr(value, ",,") && value[strlen(value) - 1] != ',';
    return good ? NULL
                : "'none', or event names with commas between, like PAPI_TOT_INS,PAPI_TOT_CYC";
}

const char *option_check_folder(const char *value)
{
    bool good = value[0] && strlen(value) < PATH_MAX - NAME_MAX && !strpbrk(value, "\n\r\033");
    return good ? NULL : "the path of a folder";
}

const char *option_check_formats(const char *value)
{
    do {
        size_t length = strcspn(value, ",");
        if (!(length == 3 && (!strncmp(value, "pdf", 3) || !strncmp(value, "txt", 3))) &&
            !(length == 6 && !strncmp(value, "sqlite", 6)))
            return "some of pdf, txt and sqlite, with commas between";
        value += length;
    } while (*value++);
    return NULL;
}

void option_use_config(const char *path)
{
    if (path[0])
        setenv("PROFIT_CONFIG", path, 1);
    else
        unsetenv("PROFIT_CONFIG");
}
