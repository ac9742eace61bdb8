#include "common/array.h"
#include "tests/unit/built_job.h"
#include "tests/unit/captured.h"
#include "text/csv.h"
#include "text/json.h"
#include "text/text.h"
#include "text/width.h"

#include <cJSON.h>
#include <math.h>

/* Nodes n2 to n40 are like n1, but n17 uses a tenth of the CPU time. */
#define FORTY_NODES                                                                                \
    "CREATE TEMP TABLE more AS SELECT a.i + 20 * b.i + 1 AS n FROM counting a, counting b"         \
    "  WHERE b.i < 2 AND n > 1;"                                                                   \
    "UPDATE job SET cpus = 160, tasks = 40;"                                                       \
    "INSERT INTO node SELECT n, 'n' || n, 'measured', 4, NULL, 1000 << 20, 'cgroup', 'cgroup'"     \
    "  FROM more;"                                                                                 \
    "INSERT INTO sample (node_id, bin, cpu_user_s, cpu_system_s, memory_bytes, memory_bytes_max)"  \
    "  SELECT n, i, CASE n WHEN 17 THEN 2 ELSE 19 END, 0, 600 << 20, 600 << 20"                    \
    "  FROM more, counting;"

/* Forty characters of two columns each, and an attempt to clear the screen. */
#define LONG_NAMES                                                                                 \
    "CREATE TEMP TABLE long AS SELECT replace(hex(zeroblob(20)), '0', '\u754c')"                   \
    "  || char(27) || '[2J' || char(10) || hex(zeroblob(100)) AS name;"                            \
    "UPDATE job SET (name, user, partition, node_list) = (SELECT name, name, name, name FROM "     \
    "long);"                                                                                       \
    "UPDATE node SET name = (SELECT name FROM long);"                                              \
    "UPDATE program SET name = (SELECT name FROM long);"                                           \
    "UPDATE hotspot SET (function, library, location) = (SELECT name, name, name FROM long);"      \
    "INSERT INTO note SELECT 1, name, 'failed', name FROM long;"

#define WASTEFUL SERIAL LIMIT_MIB(16000) "UPDATE job SET time_limit_s = 86400;"

static const char *text_of(const char *changes)
{
    text_write(built_report(changes, NULL), NULL, false, capture_begin());
    return capture_end();
}

static const char *const jobs[] = {
    "",
    WASTEFUL LONG_NAMES,
    FORTY_NODES,
    GPU(1, 0.9, 10) GPU(2, 0, 0) COUNTER(TOT_CYC, 1e12) COUNTER(TOT_INS, 2e12) LONG_NAMES,
    RANKS SECOND_NODE("missing"),
    "DELETE FROM sample; DELETE FROM hardware; UPDATE job SET name = NULL, state = NULL;" UNSAMPLED,
};

START_TEST(every_view_is_plain_and_fits_eighty_columns)
{
    struct report *report = built_report(jobs[_i], NULL);
    FILE *out = capture_begin();
    text_write(report, NULL, false, out);
    text_write_brief(report, out);
    text_write_live(report, false, out);
    assert_page(capture_end());
}

START_TEST(the_brief_has_at_most_eleven_lines)
{
    text_write_brief(built_report(jobs[_i], NULL), capture_begin());
    size_t lines = 0;
    for (const char *c = capture_end(); *c; c++)
        lines += *c == '\n';
    ck_assert(lines >= 3 && lines <= 11);
}

START_TEST(use_is_shown_against_what_the_job_had)
{
    const char *text = text_of("");
    assert_line(text, "Time +#{7}\\.{13} +33% +1 min 40 s of 5 min");
    assert_line(text, "CPU +#{19}\\. +96% +3.84 of 4 cores");
    assert_line(text, "Peak memory +#{12}\\.{8} +60% +600 MiB of 1000 MiB");
    assert_line(text, "99% +sweep +heat +own +heat.c:42");
    ck_assert_ptr_null(strstr(text, "GPU"));
}

START_TEST(suggested_options_can_be_pasted)
{
    assert_line(text_of(WASTEFUL), "^#SBATCH --cpus-per-task=1$");
    ck_assert_ptr_null(strstr(text_of(WASTEFUL "UPDATE job SET kind = 'srun';"), "\n#SBATCH"));
}

START_TEST(one_task_does_not_choose_for_its_array)
{
    const char *text = text_of(WASTEFUL "UPDATE job SET array_job_id = 12345;");
    assert_line(text, "^For the whole array: profit summary 12345$");
    ck_assert_ptr_null(strstr(text, "Next time"));
}

START_TEST(many_nodes_are_shown_by_spread_and_outliers)
{
    const char *text = text_of(FORTY_NODES);
    assert_line(text, "^  median +4 +95% ");
    assert_line(text, "1 of the 40 nodes stands out");
    assert_line(text, "^  n17 +4 +10% ");
    assert_line(text, "^  total +160 +93% ");
    ck_assert_ptr_null(strstr(text, "n18"));
}

START_TEST(a_node_without_data_is_not_shown_as_idle)
{
    const char *text = text_of(SECOND_NODE("missing"));
    assert_line(text, "^  n2 +4( +-)+$");
    assert_line(text, "data is missing: n2");
}

START_TEST(the_site_speaks_and_colour_is_optional)
{
    struct error error;
    struct config *config =
        config_open(unit_write("site.conf", "[site]\nname = Big Iron\nhelp = room 12\n"), &error);
    text_write(built_report("", NULL), config, true, capture_begin());
    const char *text = capture_end();
    assert_line(text, "^Big Iron$");
    assert_line(text, "room 12$");
    ck_assert_ptr_nonnull(strchr(text, '\033'));
    config_close(config);
}

START_TEST(long_text_loses_its_middle)
{
    ck_assert_str_eq(width_fit("node-with-a-long-name-17", 12).text, "node-w...-17");
    ck_assert_str_eq(width_fit("\u754c\u754c\u754c\u754c\u754c", 9).text, "\u754c\u754c...\u754c");
    ck_assert_int_eq(width_of("e\u0301\u754c"), 3);
}

START_TEST(json_has_the_published_keys_and_null_for_unknown)
{
    struct error error;
    struct report *report = built_report(COUNTER(TOT_INS, 2e12) SECOND_NODE("missing"), NULL);
    ck_assert_int_eq(json_write(report, capture_begin(), &error), 0);
    cJSON *root = cJSON_Parse(capture_end());
    ck_assert_str_eq(json_at(root, "job/id")->valuestring, "7");
    ck_assert_double_eq_tol(json_at(root, "summary/cpu_s")->valuedouble, 384, 1e-6);
    ck_assert_double_eq(json_at(root, "counters/PAPI_TOT_INS")->valuedouble, 2e12);
    ck_assert(cJSON_IsNull(json_at(root, "nodes/1/cpu_s")));
    ck_assert(cJSON_IsArray(json_at(root, "findings")));
    ck_assert(cJSON_IsArray(json_at(root, "suggested_sbatch")));
    cJSON_Delete(root);
}

START_TEST(csv_cells_never_become_formulas)
{
    static const struct term columns[] = {{.name = "name"}, {.name = "n"}};
    static const struct value cells[] = {{NAN, "=1+1"}, {-2, NULL},  {NAN, " @x"},     {NAN, NULL},
                                         {NAN, "a;+b"}, {0.5, NULL}, {NAN, "a,\"b\""}, {NAN, "-1"}};
    csv_write_table(&(struct table){"t", columns, 2, 4, cells}, capture_begin());
    ck_assert_str_eq(capture_end(),
                     "name,n\n'=1+1,-2\n' @x,\n\"a;'+b\",0.5\n\"a,\"\"b\"\"\",'-1\n");
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, every_view_is_plain_and_fits_eighty_columns, 0, COUNT(jobs));
    tcase_add_loop_test(tests, the_brief_has_at_most_eleven_lines, 0, COUNT(jobs));
    tcase_add_test(tests, use_is_shown_against_what_the_job_had);
    tcase_add_test(tests, suggested_options_can_be_pasted);
    tcase_add_test(tests, one_task_does_not_choose_for_its_array);
    tcase_add_test(tests, many_nodes_are_shown_by_spread_and_outliers);
    tcase_add_test(tests, a_node_without_data_is_not_shown_as_idle);
    tcase_add_test(tests, the_site_speaks_and_colour_is_optional);
    tcase_add_test(tests, long_text_loses_its_middle);
    tcase_add_test(tests, json_has_the_published_keys_and_null_for_unknown);
    tcase_add_test(tests, csv_cells_never_become_formulas);
}
