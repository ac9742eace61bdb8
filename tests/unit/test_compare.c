#include "analysis/compare.h"
#include "analysis/scaling.h"
#include "common/array.h"
#include "tests/unit/built_job.h"
#include "tests/unit/captured.h"
#include "text/text.h"

#define RUN(id, cores, seconds)                                                                    \
    "DELETE FROM hardware; UPDATE node SET cpus = " #cores ";"                                     \
    "UPDATE job SET id = '" #id "', cpus = " #cores ", elapsed_s = " #seconds ";"

/* `jobs` holds each job's changes, and ends with NULL. */
static const char *compare(const char *const *jobs)
{
    struct error error;
    struct rules *rules = built_rules(NULL, &error);
    struct report *reports[8];
    size_t count = 0;
    for (; jobs[count]; count++)
        ck_assert((reports[count] = report_open(built_file(jobs[count]), rules, &error)));
    struct draft draft = {0};
    const struct digest *digest = compare_digest(&draft, reports, count, &error);
    while (count)
        report_close(reports[--count]);
    text_write_digest(digest, false, capture_begin());
    draft_free(&draft);
    const char *text = capture_end();
    assert_page(text);
    return text;
}

#define COMPARE(...) compare((const char *const[]){__VA_ARGS__, NULL})

START_TEST(the_serial_fraction_is_found_from_any_first_size)
{
    struct scaling_point points[4];
    for (size_t i = 0; i < COUNT(points); i++) {
        double size = 1 << (_i + 3 - i);
        points[i] = (struct scaling_point){.size = size, .elapsed_s = 5 + 95 / size};
    }
    struct scaling scaling = scaling_fit(points, COUNT(points));
    ck_assert_double_eq_tol(scaling.serial_fraction, 0.05, 1e-9);
    ck_assert_double_eq_tol(points[3].amdahl, points[3].speedup, 1e-9);
}

START_TEST(repeats_give_their_median_and_the_limit_is_extrapolated)
{
    struct scaling_point points[] = {{.size = 1, .elapsed_s = 100},
                                     {.size = 2, .elapsed_s = 500},
                                     {.size = 2, .elapsed_s = 55},
                                     {.size = 2, .elapsed_s = 54}};
    struct scaling scaling = scaling_fit(points, COUNT(points));
    ck_assert_uint_eq(scaling.count, 2);
    ck_assert_double_eq_tol(scaling.serial_fraction, 0.1, 1e-9);
    /* With a tenth serial, 5 cores are 71% efficient and 6 are 67%. */
    ck_assert_double_eq(scaling.predicted_size, 5);
}

START_TEST(a_slowdown_or_a_cache_effect_gives_no_absurd_fraction)
{
    struct scaling_point points[] = {{.size = 1, .elapsed_s = 100},
                                     {.size = 2, .elapsed_s = _i ? 130 : 30}};
    struct scaling scaling = scaling_fit(points, COUNT(points));
    ck_assert_double_eq(scaling.serial_fraction, _i);
    ck_assert_double_eq(scaling.worthwhile_size, _i ? 1 : 2);
    ck_assert_double_nan(scaling.predicted_size);
}

START_TEST(runs_at_several_sizes_scale_without_those_that_failed)
{
    const char *text = COMPARE(RUN(4, 8, 170), RUN(1, 1, 800), RUN(2, 2, 440), RUN(3, 4, 260),
                               RUN(5, 16, 3) "UPDATE job SET state = 'TIMEOUT';");
    assert_line(text, "Serial part \\(Amdahl\\) +10%$");
    assert_line(text, "Largest worthwhile +4$");
    assert_line(text, "^  4 +COMPLETED +8 +2 min 50 s +4.71 +59% ");
    assert_line(text, "^  5 +TIMEOUT +16 +3 s +- +- ");
    assert_line(text, "^ +8 +4.71 +#{29}\\.{21}\\|$");
}

START_TEST(runs_of_one_size_show_only_what_changed)
{
    const char *text = COMPARE(RUN(1, 4, 100), RUN(2, 4, 50) MEMORY_MIB(950));
    assert_line(text, "Job 2 ran 2 times as fast as job 1");
    assert_line(text, "^  Peak memory +600 MiB +950 MiB$");
    assert_line(text, "^  memory-near-limit +- +found$");
    ck_assert_ptr_null(strstr(text, "Partition"));
    ck_assert_ptr_null(strstr(text, "Amdahl"));
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, the_serial_fraction_is_found_from_any_first_size, 0, 4);
    tcase_add_test(tests, repeats_give_their_median_and_the_limit_is_extrapolated);
    tcase_add_loop_test(tests, a_slowdown_or_a_cache_effect_gives_no_absurd_fraction, 0, 2);
    tcase_add_test(tests, runs_at_several_sizes_scale_without_those_that_failed);
    tcase_add_test(tests, runs_of_one_size_show_only_what_changed);
}
