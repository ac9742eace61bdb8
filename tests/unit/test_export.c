#include "tests/unit/built_job.h"
#include "tests/unit/captured.h"
#include "text/export.h"

#include <cJSON.h>
#include <stdlib.h>

#define ON_CLUSTER "UPDATE job SET slurm_job_id = 7, cluster = 'iron';"
#define NUMBER_AT(root, path) cJSON_GetNumberValue(json_at(root, path))
#define TEXT_AT(root, path) cJSON_GetStringValue(json_at(root, path))

static cJSON *meta, *data;

static int cockpit(const char *changes)
{
    struct error error;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    int status = cockpit_write(built_report(changes, NULL), NULL, capture_begin(), out, &error);
    fclose(out);
    meta = cJSON_Parse(capture_end());
    data = cJSON_Parse(text);
    free(text);
    return status;
}

START_TEST(clustercockpit_gets_its_own_units)
{
    ck_assert_int_eq(cockpit(ON_CLUSTER GPU(1, 0.9, 10)), 0);
    ck_assert_str_eq(TEXT_AT(meta, "jobState"), "completed");
    ck_assert_str_eq(TEXT_AT(meta, "subCluster"), "main");
    ck_assert_double_eq(NUMBER_AT(meta, "jobId"), 7);
    ck_assert_double_eq(NUMBER_AT(meta, "statistics/cpu_user/avg"), 95);
    ck_assert_double_eq_tol(NUMBER_AT(meta, "statistics/mem_used/max"), 0.6291456, 1e-4);
    ck_assert_double_eq(NUMBER_AT(data, "cpu_user/node/timestep"), 5);
    ck_assert_int_eq(cJSON_GetArraySize(json_at(data, "cpu_user/node/series/0/data")), 20);
    ck_assert_double_eq(NUMBER_AT(data, "acc_utilization/accelerator/series/0/data/3"), 90);
    ck_assert_str_eq(TEXT_AT(data, "acc_utilization/accelerator/series/0/id"),
                     TEXT_AT(meta, "resources/0/accelerators/0"));
}

START_TEST(clustercockpit_gets_nothing_that_was_not_measured)
{
    ck_assert_int_eq(cockpit(ON_CLUSTER SECOND_NODE("missing") "DELETE FROM sample WHERE bin = 4;"),
                     0);
    ck_assert_str_eq(TEXT_AT(meta, "resources/1/hostname"), "n2");
    ck_assert_ptr_null(json_at(meta, "project"));
    ck_assert_ptr_null(json_at(meta, "statistics/flops_any"));
    ck_assert_ptr_null(json_at(data, "cpu_load"));
    ck_assert_ptr_null(json_at(data, "cpu_user/node/series/1"));
    ck_assert(cJSON_IsNull(json_at(data, "cpu_user/node/series/0/data/4")));
}

START_TEST(bins_become_whole_seconds)
{
    /* Bins of 2.5 s, of which only the first is busy, on all four cores. */
    ck_assert_int_eq(cockpit(ON_CLUSTER "UPDATE job SET bin_s = 2.5, elapsed_s = 50, span_s = 50;"
                                        "UPDATE sample SET cpu_user_s = 10 * (bin = 0);"),
                     0);
    ck_assert_double_eq(NUMBER_AT(data, "cpu_user/node/timestep"), 3);
    ck_assert_double_eq_tol(NUMBER_AT(data, "cpu_user/node/series/0/data/0"), 250.0 / 3, 0.01);
    ck_assert_int_eq(cJSON_GetArraySize(json_at(data, "cpu_user/node/series/0/data")), 17);
}

START_TEST(a_job_that_clustercockpit_cannot_hold_is_refused)
{
    ck_assert_int_eq(cockpit(_i ? ON_CLUSTER "UPDATE job SET state = 'RUNNING';" : ""), -1);
    ck_assert_ptr_null(meta);
}

START_TEST(jobstats_gets_only_whole_readings)
{
    struct error error;
    char command[512], text[4096] = "";
    struct report *report =
        built_report(GPU(1, 0.9, 10) GPU(2, NULL, 1) SECOND_NODE("missing"), NULL);
    ck_assert_int_eq(jobstats_write(report, capture_begin(), &error), 0);
    const char *line = capture_end();
    assert_line(line, "^JS1:H4s[A-Za-z0-9+/]+=*$");
    snprintf(command, sizeof command, "base64 -d '%s' | gunzip", unit_write("js1", line + 4));
    FILE *decoded = popen(command, "r"); /* NOLINT(cert-env33-c): decoded by other hands */
    ck_assert_uint_gt(fread(text, 1, sizeof text - 1, decoded), 0);
    ck_assert_int_eq(pclose(decoded), 0);
    ck_assert_str_eq(text,
                     "{\"nodes\":{\"n1\":{\"total_time\":384,\"cpus\":4,\"used_memory\":629145600,"
                     "\"total_memory\":1048576000,\"gpu_utilization\":{\"0\":90},"
                     "\"gpu_used_memory\":{\"0\":10737418240},"
                     "\"gpu_total_memory\":{\"0\":85899345920}}},\"total_time\":100,\"gpus\":2}");
}

static void roots_free(void)
{
    cJSON_Delete(meta);
    cJSON_Delete(data);
}

void unit_add(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, roots_free);
    tcase_add_test(tests, clustercockpit_gets_its_own_units);
    tcase_add_test(tests, clustercockpit_gets_nothing_that_was_not_measured);
    tcase_add_test(tests, bins_become_whole_seconds);
    tcase_add_loop_test(tests, a_job_that_clustercockpit_cannot_hold_is_refused, 0, 2);
    tcase_add_test(tests, jobstats_gets_only_whole_readings);
}
