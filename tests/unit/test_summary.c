#include "analysis/summary.h"
#include "tests/unit/built_job.h"
#include "tests/unit/captured.h"
#include "text/json.h"
#include "text/text.h"

#include <cJSON.h>

#define JOB(id, user) "UPDATE job SET id = '" #id "', user = '" #user "';"
#define TASK(index)                                                                                \
    "UPDATE job SET id = '7_" #index "', array_job_id = 7, array_task_id = " #index ";"
#define ROOMY LIMIT_MIB(16000) "UPDATE job SET time_limit_s = 86400;"

static cJSON *root;
static const char *text;

/* `jobs` holds each job's changes, and ends with NULL. */
static void summarise(const char *const *jobs)
{
    struct error error;
    struct summary *summary = summary_open();
    for (; *jobs; jobs++)
        summary_add(summary, built_report(*jobs, NULL), "job.sqlite");
    const struct digest *digest = summary_digest(summary, 0, &error);
    ck_assert_int_eq(json_write_digest(digest, capture_begin(), &error), 0);
    root = cJSON_Parse(capture_end());
    text_write_digest(digest, false, capture_begin());
    assert_page(text = capture_end());
    summary_close(summary);
}

#define SUMMARISE(...) summarise((const char *const[]){__VA_ARGS__, NULL})
#define NUMBER_AT(path) cJSON_GetNumberValue(json_at(root, path))
#define TEXT_AT(path) cJSON_GetStringValue(json_at(root, path))

START_TEST(jobs_are_sorted_by_waste_and_added_up)
{
    /* Of four cores for 100 s, they leave 0, 2.5 and 2.25 idle. */
    SUMMARISE(JOB(1, ann) CPU_CORES(4) UNSAMPLED, JOB(2, bob) CPU_CORES(1.5) UNSAMPLED,
              JOB(3, ann) CPU_CORES(1.75) UNSAMPLED);
    ck_assert_str_eq(TEXT_AT("jobs/0/id"), "2");
    ck_assert_str_eq(TEXT_AT("jobs/2/id"), "1");
    ck_assert_double_eq_tol(NUMBER_AT("total/core_hours"), 1200.0 / 3600, 1e-9);
    ck_assert_double_eq_tol(NUMBER_AT("total/wasted_core_hours"), 475.0 / 3600, 1e-9);
    ck_assert_str_eq(TEXT_AT("users/1/user"), "ann");
    ck_assert_double_eq(NUMBER_AT("users/1/jobs"), 2);
    ck_assert_double_eq_tol(NUMBER_AT("users/1/wasted_core_hours"), 225.0 / 3600, 1e-9);
    ck_assert_str_eq(TEXT_AT("findings/0/id"), "low-cpu");
    ck_assert_double_eq(NUMBER_AT("findings/0/jobs"), 2);
    ck_assert_ptr_null(json_at(root, "suggested_sbatch/0"));
}

START_TEST(a_copy_of_a_job_counts_once_but_a_reused_id_does_not)
{
    SUMMARISE("", "", "UPDATE job SET start_time = 2e9;");
    ck_assert_double_eq(NUMBER_AT("total/jobs"), 2);
}

START_TEST(an_arrays_request_covers_its_neediest_task)
{
    SUMMARISE(TASK(1) ROOMY, TASK(2) ROOMY, TASK(3) ROOMY MEMORY_MIB(3000), TASK(4) ROOMY,
              TASK(5) ROOMY);
    /* A fifth on top of 3000 MiB and Slurm's own. */
    assert_line(text, "^#SBATCH --mem=3[6-9][0-9]{2}M$");
    assert_line(text, "^#SBATCH --time=00:07:00$");
    ck_assert_double_eq(NUMBER_AT("spread/2/memory_peak_bytes"), 600 << 20);
    ck_assert_str_eq(TEXT_AT("outliers/0/id"), "7_3");
    ck_assert_ptr_null(json_at(root, "outliers/1"));
}

START_TEST(one_failed_task_keeps_the_request_from_shrinking)
{
    SUMMARISE(TASK(1) ROOMY SERIAL, TASK(2) ROOMY SERIAL "UPDATE job SET state = 'FAILED';");
    ck_assert_str_eq(TEXT_AT("arrays/0/suggested_sbatch"), "--mem=16000M --time=1-00:00:00");
    assert_line(text, "^  7_2 .* FAILED$");
}

START_TEST(one_task_out_of_memory_makes_the_request_grow)
{
    SUMMARISE(TASK(1) PER_CPU, TASK(2) PER_CPU "UPDATE job SET state = 'OUT_OF_MEMORY';"
                                               "UPDATE sample SET oom_kills = bin = 19;");
    assert_line(text, "^#SBATCH --mem-per-cpu=500M$");
}

START_TEST(cpus_are_cut_only_where_every_task_can_spare_them)
{
    SUMMARISE(TASK(1) SERIAL, TASK(2) SERIAL, TASK(3) "");
    ck_assert_ptr_null(strstr(text, "--cpus-per-task"));
    cJSON_Delete(root);
    SUMMARISE(TASK(1) SERIAL, TASK(2) SERIAL);
    assert_line(text, "^#SBATCH --cpus-per-task=1$");
}

START_TEST(several_arrays_get_a_request_each)
{
    SUMMARISE(TASK(1), TASK(2), JOB(9, ann),
              TASK(1) "UPDATE job SET id = '8_1', array_job_id = 8;");
    ck_assert_double_eq(NUMBER_AT("arrays/0/tasks"), 2);
    ck_assert_str_eq(TEXT_AT("arrays/1/id"), "8");
    ck_assert_ptr_null(json_at(root, "suggested_sbatch/0"));
}

static void root_free(void)
{
    cJSON_Delete(root);
}

void unit_add(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, root_free);
    tcase_add_test(tests, jobs_are_sorted_by_waste_and_added_up);
    tcase_add_test(tests, a_copy_of_a_job_counts_once_but_a_reused_id_does_not);
    tcase_add_test(tests, an_arrays_request_covers_its_neediest_task);
    tcase_add_test(tests, one_failed_task_keeps_the_request_from_shrinking);
    tcase_add_test(tests, one_task_out_of_memory_makes_the_request_grow);
    tcase_add_test(tests, cpus_are_cut_only_where_every_task_can_spare_them);
    tcase_add_test(tests, several_arrays_get_a_request_each);
}
