/* The reading half of units.h. */
#include "common/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static const char *spaces_skip(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads a finite decimal number, and returns what follows it and its spaces, or NULL. */
static const char *decimal_read(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || !isfinite(*value) || strspn(text, " \t+-.eE" DIGITS) < (size_t)(end - text))
        return NULL;
    return spaces_skip(end);
}

static int refuse(const char *text, const char *expected, struct error *error)
{
    const char *comma = strchr(text, ',');
    if (comma && isdigit((unsigned char)comma[1]))
        return error_set(error,
                         "'%s' has a comma; write decimals with a point, as in 0.5, "
                         "and thousands without a separator",
                         text);
    return error_set(error, "'%s' is not %s", text, expected);
}

int units_parse_number(const char *text, double *value, struct error *error)
{
    double number;
    const char *rest = decimal_read(text, &number);
    if (!rest || *rest)
        return refuse(text, "a number", error);
    *value = number;
    return 0;
}

int units_parse_size(const char *text, double *bytes, struct error *error)
{
    static const char letters[] = "KMGTP", expected[] = "a size, such as 500M or 4G";
    double number;
    const char *rest = decimal_read(text, &number);
    if (!rest || number < 0)
        return refuse(text, expected, error);
    const char *letter = strchr(letters, *rest ? toupper((unsigned char)*rest++) : 'M');
    if (!strncasecmp(rest, "iB", 2))
        rest += 2;
    else if (toupper((unsigned char)*rest) == 'B')
        rest++;
    if (!letter || *spaces_skip(rest))
        return refuse(text, expected, error);
    *bytes = ldexp(number, 10 * (int)(letter - letters + 1));
    return 0;
}

int units_parse_time(const char *text, double *seconds, struct error *error)
{
    /* Each form is named by the marks between its numbers. */
    static const struct {
        const char *marks;
        double field_s[4];
    } forms[] = {
        {"", {60}},
        {":", {60, 1}},
        {"::", {3600, 60, 1}},
        {"-", {86400, 3600}},
        {"-:", {86400, 3600, 60}},
        {"-::", {86400, 3600, 60, 1}},
    };
    static const char expected[] = "a time, such as 30 (minutes), 02:30:00 or 1-12:00:00";
    double fields[4] = {0};
    char marks[4] = "";
    const char *rest = spaces_skip(text);
    for (size_t count = 0;; count++) {
        size_t length = strspn(rest, DIGITS);
        if (length == 0 || length > 9)
            return refuse(text, expected, error);
        fields[count] = (double)strtol(rest, NULL, 10);
        rest += length;
        if (count == 3 || (*rest != ':' && *rest != '-'))
            break;
        marks[count] = *rest++;
    }
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (*spaces_skip(rest) || strcmp(marks, forms[i].marks) != 0)
            continue;
        *seconds = 0;
        for (size_t field = 0; field < 4; field++)
            *seconds += fields[field] * forms[i].field_s[field];
        return 0;
    }
    return refuse(text, expected, error);
}
