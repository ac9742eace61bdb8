#include "common/units.h"

#include "common/array.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

__attribute__((format(printf, 1, 2))) static struct formatted formatted_print(const char *format,
                                                                              ...)
{
    struct formatted out;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

/* For a whole number that is not negative. */
static struct formatted grouped_format(double value)
{
    if (value < 1000)
        return formatted_print("%.0f", value);
    return formatted_print("%s,%03.0f", grouped_format(floor(value / 1000)).text,
                           fmod(value, 1000));
}

/* Three digits, without zeros at the end of a fraction. What is not zero never reads as zero. */
static struct formatted digits_format(double value)
{
    double size = fabs(value);
    if (size == 0)
        return formatted_print("0");
    if (value > 0 && value < 0.0001)
        return formatted_print("<0.0001");
    if (size >= 9999.5 && size < 1e15)
        return formatted_print("%s%s", value < 0 ? "-" : "", grouped_format(round(size)).text);
    if (size >= 99.95 && size < 1e15)
        return formatted_print("%.0f", value);
    return formatted_print(size < 1 ? "%.2g" : "%.3g", value);
}

static struct formatted scaled_format(double value, double base, const char *const suffixes[7])
{
    int step = 0;
    for (; fabs(value) >= base - 0.5 && step < 6; step++)
        value /= base;
    return formatted_print("%s%s", digits_format(value).text, suffixes[step]);
}

static struct formatted bytes_format(double value)
{
    static const char *const suffixes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return scaled_format(value, 1024, suffixes);
}

static struct formatted prefixed_format(double value)
{
    static const char *const suffixes[] = {" ", " k", " M", " G", " T", " P", " E"};
    return scaled_format(value, 1000, suffixes);
}

static struct formatted count_format(double value)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    return fabs(value) < 999999.5 ? digits_format(value) : scaled_format(value, 1000, suffixes);
}

/* The two largest units that the time needs. */
static struct formatted duration_format(double seconds)
{
    static const struct {
        double below_s, small_s, per_large;
        const char *large, *small;
    } pairs[] = {
        {3599.5, 1, 60, "min", "s"}, {86370, 60, 60, "h", "min"}, {INFINITY, 3600, 24, "d", "h"}};
    if (seconds < 0)
        return formatted_print("-%s", duration_format(-seconds).text);
    if (seconds > 0 && seconds < 0.001)
        return formatted_print("<1 ms");
    if (seconds > 0 && seconds < 0.0995)
        return formatted_print("%.0f ms", seconds * 1000);
    if (seconds < 59.5)
        return formatted_print("%.2g s", seconds);
    size_t i = 0;
    while (seconds >= pairs[i].below_s)
        i++;
    double smalls = round(seconds / pairs[i].small_s);
    double larges = floor(smalls / pairs[i].per_large), rest = fmod(smalls, pairs[i].per_large);
    if (rest == 0 || larges >= 100)
        return formatted_print("%s %s", digits_format(smalls / pairs[i].per_large).text,
                               pairs[i].large);
    return formatted_print("%.0f %s %.0f %s", larges, pairs[i].large, rest, pairs[i].small);
}

static struct formatted share_format(double share)
{
    double percent = 100 * share;
    if (percent > 0 && percent < 0.1)
        return formatted_print("<0.1");
    return digits_format(fabs(percent) < 9.95 ? round(percent * 10) / 10 : round(percent));
}

static struct formatted money_format(double value)
{
    return formatted_print(value > 0 && value < 0.005 ? "<0.01" : "%.2f", value);
}

static struct formatted date_format(double seconds)
{
    struct formatted out = {"?"};
    struct tm parts;
    if (fabs(seconds) < 1e12 && localtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M:%S", &parts);
    return out;
}

static const struct unit {
    const char *name;
    struct formatted (*format)(double);
    const char *suffix;
} units[] = {
    {"bytes", bytes_format, ""},  {"bytes/s", bytes_format, "/s"},
    {"s", duration_format, ""},   {"share", share_format, "%"},
    {"count", count_format, ""},  {"count/s", count_format, "/s"},
    {"ratio", digits_format, ""}, {"flop/s", prefixed_format, "flop/s"},
    {"W", prefixed_format, "W"},  {"C", digits_format, " \u00b0C"},
    {"money", money_format, ""},  {"time", date_format, ""},
    {"text", digits_format, ""},  {"", digits_format, ""},
};

struct formatted units_format(double value, const char *unit)
{
    if (!isfinite(value))
        return formatted_print("not measured");
    for (size_t i = 0; i < COUNT(units); i++)
        if (!strcmp(unit, units[i].name))
            return formatted_print("%s%s", units[i].format(value).text, units[i].suffix);
    /* Any other unit is its own suffix. */
    struct formatted digits = digits_format(value);
    bool singular = !strcmp(digits.text, "1") && !strncmp(unit, "core", 4);
    return formatted_print("%s %.*s", digits.text, (int)strlen(unit) - singular, unit);
}

struct formatted units_slurm_size(double bytes)
{
    double size = fmax(1, ceil(bytes / (1 << 20)));
    const char *suffix = "MGT";
    for (; fmod(size, 1024) == 0 && suffix[1]; suffix++)
        size /= 1024;
    return formatted_print("%.0f%c", size, *suffix);
}

struct formatted units_slurm_time(double seconds)
{
    /* Slurm keeps limits in minutes, and takes 0 for no limit. */
    double minutes = fmax(1, ceil(seconds / 60));
    double days = floor(minutes / 1440), hours = floor(fmod(minutes, 1440) / 60);
    if (days > 0)
        return formatted_print("%.0f-%02.0f:%02.0f:00", days, hours, fmod(minutes, 60));
    return formatted_print("%02.0f:%02.0f:00", hours, fmod(minutes, 60));
}
