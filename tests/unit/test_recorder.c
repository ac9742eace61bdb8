#include "store/part.h"
#include "tests/unit/spool.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define T SPOOL_START_S

static struct spool spool;
static struct error error;

static struct recorder *begin(double span_s, int job_nodes)
{
    spool_open(&spool, "spool", 1, span_s);
    struct step_start start = spool_step("n1", "0", T);
    start.job_nodes = job_nodes;
    return recorder_open(spool.folder, &start);
}

/* One core, and 1 of each other metric of the node. */
static int sample(struct recorder *recorder, double from_s, double to_s)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics[metric].series == SERIES_SAMPLE && metric != METRIC_SUSPENDED)
            recorder_add(recorder, (enum metric)metric, NULL, T + from_s, T + to_s,
                         metrics[metric].kind == KIND_COUNTER ? to_s - from_s : 1);
    return recorder_tick(recorder, T + to_s, false, &error);
}

static off_t part_size(void)
{
    struct stat status;
    return stat(unit_path("spool/n1.part"), &status) == 0 ? status.st_size : 0;
}

START_TEST(a_short_step_writes_only_at_its_end)
{
    struct recorder *recorder = begin(2, 1);
    for (int tenth = 0; tenth < 19; tenth++)
        ck_assert_int_eq(sample(recorder, tenth / 10.0, (tenth + 1) / 10.0), 0);
    ck_assert(!recorder_part_exists(spool.folder, "n1"));
    spool_end(recorder, T + 2);
    ck_assert(recorder_part_exists(spool.folder, "n1"));
}

START_TEST(the_part_lags_little_and_a_long_step_writes_once_a_minute)
{
    struct recorder *recorder = begin(NAN, _i ? 1000 : 1);
    int written_s = 0;
    int late_writes = 0;
    for (int age_s = 1; age_s <= 86400; age_s++) {
        if (age_s - written_s > fmin(fmax(2, age_s / 10.0), 60))
            ck_abort_msg("at %d s the part has data to %d s", age_s, written_s);
        if (sample(recorder, age_s - 1, age_s) == 1) {
            written_s = age_s;
            late_writes += age_s > 43200;
        }
    }
    recorder_close(recorder);
    ck_assert_int_eq(late_writes, 43200 / 60);
    spool_merge(&spool);
    ck_assert_double_eq_tol(spool_number(&spool, "SELECT sum(cpu_user_s) FROM sample"), written_s,
                            1e-6);
}

START_TEST(a_long_pause_does_not_smear_the_row_before_it)
{
    struct recorder *recorder = begin(12000, 1);
    for (int age_s = 0; age_s < 6003; age_s++)
        sample(recorder, age_s, age_s + 1);
    recorder_add(recorder, METRIC_CPU_USER, NULL, T + 6003, T + 12000, 0);
    spool_end(recorder, T + 12000);
    spool_merge(&spool);
    ck_assert_double_eq(spool_number(&spool, "SELECT max(bin) FROM sample WHERE cpu_user_s"), 300);
}

START_TEST(a_gap_is_unknown_and_a_correction_never_makes_a_total_fall)
{
    static const double amounts[] = {5, -2, 3, NAN, 4};
    struct recorder *recorder = begin(5, 1);
    for (int i = 0; i < 5; i++) {
        recorder_add(recorder, METRIC_READ_BYTES, NULL, T + i, T + i + 1, amounts[i]);
        recorder_tick(recorder, T + i + 1, false, &error);
    }
    spool_end(recorder, T + 5);
    spool_merge(&spool);
    ck_assert_str_eq(spool_text(&spool, "SELECT group_concat(quote(read_bytes)) FROM sample"),
                     "5,0,1,NULL,4");
}

START_TEST(totals_survive_a_long_outage_in_bounded_memory)
{
    struct recorder *recorder = begin(1e6, 1);
    ck_assert_int_eq(rmdir(spool.folder), 0);
    int failures = 0;
    for (int age_s = 0; age_s < 1000000; age_s += 20)
        failures += sample(recorder, age_s, age_s + 20) < 0;
    ck_assert_int_gt(failures, 1000);
    ck_assert_ptr_nonnull(strstr(error.text, "n1.part: No such file"));
    ck_assert_int_eq(mkdir(spool.folder, 0700), 0);
    spool_end(recorder, T + 1e6);
    ck_assert_int_lt(part_size(), 600 << 10);
    spool_merge(&spool);
    ck_assert(spool.result.complete);
    ck_assert_double_eq(spool_number(&spool, "SELECT sum(read_bytes) FROM sample"), 1e6);
}

START_TEST(a_write_that_was_cut_short_is_repeated_and_counts_once)
{
    struct recorder *recorder = begin(7, 1);
    ck_assert_int_eq(sample(recorder, 0, 2), 1);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    /* The first try writes nothing; the second all of one record and some of the next. */
    struct rlimit limit = {(rlim_t)part_size(), before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    int first = sample(recorder, 2, 4);
    limit.rlim_cur *= 2;
    setrlimit(RLIMIT_FSIZE, &limit);
    int second = sample(recorder, 4, 6);
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert(first == -1 && second == -1);
    sample(recorder, 6, 7);
    spool_end(recorder, T + 7);
    spool_merge(&spool);
    ck_assert_str_eq(spool_text(&spool, "SELECT group_concat(read_bytes) FROM sample"),
                     "1,1,1,1,1,1,1");
}

START_TEST(a_link_or_a_pipe_at_the_parts_name_is_not_written)
{
    struct recorder *recorder = begin(2, 1);
    const char *part = unit_path("spool/n1.part");
    ck_assert_int_eq(_i ? mkfifo(part, 0600) : symlink(unit_path("target"), part), 0);
    ck_assert_int_eq(recorder_end(recorder, T + 2, 0, &error), -1);
    recorder_close(recorder);
    ck_assert_int_eq(access(unit_path("target"), F_OK), -1);
    spool_merge(&spool);
    ck_assert_ptr_nonnull(strstr(spool.result.problem, "node n1 cannot be read"));
}

/* The original dies after its sample at `died_s`, before or after the tick that may write it. */
START_TEST(a_restored_recorder_adds_each_sample_once_and_its_step_is_cut_short)
{
    const int died_s = 1 + _i / 2 * 97;
    struct recorder *recorder = begin(died_s + 1, 1);
    for (int age_s = 0; age_s < died_s - 1; age_s++)
        sample(recorder, age_s, age_s + 1);
    recorder_add(recorder, METRIC_CPU_USER, NULL, T + died_s - 1, T + died_s, 1);
    struct rows saved = {0};
    recorder_save(recorder, T + died_s, &saved);
    if (_i % 2)
        recorder_tick(recorder, T + died_s, true, &error);
    recorder_close(recorder);

    ck_assert_ptr_null(recorder_restore(saved.data, 3));
    recorder = recorder_restore(saved.data, saved.size);
    rows_free(&saved);
    recorder_mark_loss(recorder);
    recorder_add(recorder, METRIC_CPU_USER, NULL, T + died_s, T + died_s + 1, 1);
    spool_end(recorder, T + died_s + 1);
    spool_merge(&spool);
    ck_assert_double_eq_tol(spool_number(&spool, "SELECT sum(cpu_user_s) FROM sample"), died_s + 1,
                            1e-6);
    ck_assert_str_eq(spool_text(&spool, "SELECT status FROM step_node"), "closed");
    ck_assert_ptr_nonnull(strstr(spool.result.problem, "cut short (step 0)"));
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, a_restored_recorder_adds_each_sample_once_and_its_step_is_cut_short,
                        0, 30);
    tcase_add_test(tests, a_short_step_writes_only_at_its_end);
    tcase_add_loop_test(tests, the_part_lags_little_and_a_long_step_writes_once_a_minute, 0, 2);
    tcase_add_test(tests, a_long_pause_does_not_smear_the_row_before_it);
    tcase_add_test(tests, a_gap_is_unknown_and_a_correction_never_makes_a_total_fall);
    tcase_add_test(tests, totals_survive_a_long_outage_in_bounded_memory);
    tcase_add_test(tests, a_write_that_was_cut_short_is_repeated_and_counts_once);
    tcase_add_loop_test(tests, a_link_or_a_pipe_at_the_parts_name_is_not_written, 0, 2);
}
