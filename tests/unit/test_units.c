#include "common/array.h"
#include "common/units.h"
#include "tests/unit/unit.h"

#include <math.h>

#define MIB (1024.0 * 1024)

static const struct {
    double value;
    const char *unit, *text;
} shown[] = {
    {0, "bytes", "0 B"},
    {1023, "bytes", "1023 B"},
    {MIB - 1, "bytes", "1 MiB"},
    {1536 * MIB, "bytes/s", "1.5 GiB/s"},
    {0.012, "s", "12 ms"},
    {3.24, "s", "3.2 s"},
    {59.7, "s", "1 min"},
    {310, "s", "5 min 10 s"},
    {3599.9, "s", "1 h"},
    {26 * 3600, "s", "1 d 2 h"},
    {0.25, "share", "25%"},
    {0.034, "share", "3.4%"},
    {0.00001, "share", "<0.1%"},
    {128004, "count", "128,004"},
    {3072000, "core-hours", "3,072,000 core-hours"},
    {470267, "W", "470 kW"},
    {117571.1 * 86400, "s", "117,571 d"},
    {2.5e6, "count/s", "2.5M/s"},
    {1, "cores", "1 core"},
    {1.984, "cores", "1.98 cores"},
    {0.0042, "core-hours", "0.0042 core-hours"},
    {1e-7, "kWh", "<0.0001 kWh"},
    {12.34e9, "flop/s", "12.3 Gflop/s"},
    {NAN, "bytes", "not measured"},
};

START_TEST(values_are_shown_as_people_write_them)
{
    ck_assert_msg(!strcmp(units_format(shown[_i].value, shown[_i].unit).text, shown[_i].text),
                  "got %s", units_format(shown[_i].value, shown[_i].unit).text);
}

START_TEST(options_for_slurm_are_rounded_up_and_never_zero)
{
    struct formatted made[] = {units_slurm_size(399.1 * MIB), units_slurm_size(2048 * MIB),
                               units_slurm_size(0),           units_slurm_time(0),
                               units_slurm_time(61),          units_slurm_time(36 * 3600)};
    const char *expected[] = {"400M", "2G", "1M", "00:01:00", "00:02:00", "1-12:00:00"};
    for (size_t i = 0; i < COUNT(made); i++)
        ck_assert_str_eq(made[i].text, expected[i]);
}

static const struct {
    int (*parse)(const char *, double *, struct error *);
    const char *text;
    double value; /* NAN where it is refused */
} parsed[] = {
    {units_parse_number, " 0.5 ", 0.5},
    {units_parse_number, "1e3", 1000},
    {units_parse_number, "0,5", NAN},
    {units_parse_number, "nan", NAN},
    {units_parse_number, "0x10", NAN},
    {units_parse_number, "", NAN},
    {units_parse_size, "100", 100 * MIB},
    {units_parse_size, "4g", 4096 * MIB},
    {units_parse_size, "1.5 GiB", 1536 * MIB},
    {units_parse_size, "512KB", MIB / 2},
    {units_parse_size, "100B", NAN},
    {units_parse_size, "-1G", NAN},
    {units_parse_time, "5", 300},
    {units_parse_time, "5:30", 330},
    {units_parse_time, "1:02:03", 3723},
    {units_parse_time, "1-12", 129600},
    {units_parse_time, "1-0:30", 88200},
    {units_parse_time, "1-12:00:01", 129601},
    {units_parse_time, "1:2:3:4", NAN},
    {units_parse_time, "1.5", NAN},
};

START_TEST(numbers_sizes_and_times_are_read_as_in_slurm)
{
    struct error error;
    double value;
    int status = parsed[_i].parse(parsed[_i].text, &value, &error);
    ck_assert_int_eq(status, isnan(parsed[_i].value) ? -1 : 0);
    if (status == 0)
        ck_assert_double_eq(value, parsed[_i].value);
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, values_are_shown_as_people_write_them, 0, COUNT(shown));
    tcase_add_test(tests, options_for_slurm_are_rounded_up_and_never_zero);
    tcase_add_loop_test(tests, numbers_sizes_and_times_are_read_as_in_slurm, 0, COUNT(parsed));
}
