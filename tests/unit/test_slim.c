/* A slim file that is judged anew. */
#include "store/database.h"
#include "store/slim.h"
#include "tests/unit/built_job.h"
#include "tests/unit/unit.h"

#include <string.h>

#define COARSE CPU_CORES(1.5) "INSERT INTO note VALUES (NULL, 'slim', 'bound', 'coarse');"

static struct error error;

START_TEST(coarse_bins_do_not_lower_the_cores_that_are_advised)
{
    ck_assert_double_nan(report_number(built_report(COARSE, NULL), "advice.cores"));
    struct report *report =
        built_report(COARSE "INSERT INTO figure VALUES ('cpu.peak_cores', 4)", NULL);
    ck_assert_double_eq(report_number(report, "advice.cores"), 4);
}
END_TEST

START_TEST(without_its_hot_functions_a_job_is_not_all_clear)
{
    const char *path = built_file("UPDATE hotspot SET class = 'reference-blas'");
    const struct rules *rules = built_rules(NULL, &error);
    report_close(report_create(path, rules, &error));
    ck_assert_int_eq(slim_file(path, 0, &error), 0);
    /* Only the last round says by itself that the file is not whole. */
    struct database *database = database_edit(path, &error);
    ck_assert_int_eq(database_exec(database, "UPDATE job SET complete = 1", &error), 0);
    database_close(database);
    struct report *report = report_open(path, rules, &error);
    ck_assert_msg(strstr(report_verdict(report), "detail was dropped"), "%s",
                  report_verdict(report));
    report_close(report);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, coarse_bins_do_not_lower_the_cores_that_are_advised);
    tcase_add_test(tests, without_its_hot_functions_a_job_is_not_all_clear);
}
