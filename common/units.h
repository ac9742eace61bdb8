/* Numbers as people write and read them, whatever the locale. */
#pragma once

#include "common/error.h"

/* Returned by value, so that `units_format(x, "bytes").text` can be an argument of printf. */
struct formatted {
    char text[40];
};

/* `unit` is one of: "bytes", "bytes/s", "s" (3.2 s, 5 min 10 s, 1 d 2 h), "share" (0.25 is 25%),
 * "count", "count/s", "cores", "core-hours", "ratio", "flop/s", "W", "kWh", "C", "kg", "money",
 * "time" (Unix seconds, as local date and time). NAN is "not measured". */
struct formatted units_format(double value, const char *unit);

/* As Slurm's options take them, rounded up: "400M", "1-12:00:00". */
struct formatted units_slurm_size(double bytes);
struct formatted units_slurm_time(double seconds);

int units_parse_number(const char *text, double *value, struct error *error);
/* As in Slurm: a bare size is in MiB, and a bare time in minutes. */
int units_parse_size(const char *text, double *bytes, struct error *error);
int units_parse_time(const char *text, double *seconds, struct error *error);
