#include "store/marks.h"
#include "tests/unit/spool.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define T SPOOL_START_S
#define assert_number(sql, expected)                                                               \
    ck_assert_double_eq_tol(spool_number(&spool, sql), expected, 1e-4)
#define assert_text(sql, expected) ck_assert_str_eq(spool_text(&spool, sql), expected)

static struct spool spool;
static struct error error;

static struct recorder *begin(const char *node, const char *step, double steady_s)
{
    struct step_start start = spool_step(node, step, steady_s);
    return recorder_open(spool.folder, &start);
}

START_TEST(overlapping_steps_add_their_own_and_count_the_job_and_the_node_once)
{
    spool_open(&spool, "spool", 1, 10);
    spool.kind = "batch";
    spool_run(&spool, spool_step("n1", "batch", T), 10, 0.5, 300);
    spool_run(&spool, spool_step("n1", "0", T + 2.5), 4, 1, 300);
    spool_merge(&spool);
    ck_assert(spool.result.complete && !spool.result.empty);
    assert_text("SELECT bins || ' ' || bin_s || ' ' || elapsed_s FROM job", "10 1.0 10.0");
    assert_number("SELECT sum(cpu_user_s) FROM sample", 9);
    assert_number("SELECT cpu_user_s FROM sample WHERE bin = 2", 1);
    assert_number("SELECT max(memory_bytes_max) FROM sample", 300);
    assert_number("SELECT sum(rx_bytes) FROM net_sample", 10000);
    assert_text("SELECT kind || name FROM device", "neteth0");
    assert_text("SELECT group_concat(name) FROM (SELECT name FROM step ORDER BY id)", "batch,0");
    assert_number("SELECT cpu_user_s FROM step_node WHERE step_id = 2", 4);
    assert_text("SELECT sum(mpi_s) FROM sample", "NULL");
}

START_TEST(process_memory_adds_up_only_while_steps_overlap)
{
    static const struct {
        const char *name;
        double start_s, length_s, bytes;
    } steps[] = {{"0", 0, 0.4, 100}, {"1", 0.4, 0.6, 200}, {"2", 1, 0.7, 400}, {"3", 1.5, 0.5, 30}};
    spool_open(&spool, "spool", 1, 2);
    for (int i = 0; i < 4; i++) {
        struct step_start start = spool_step("n1", steps[i].name, T + steps[i].start_s);
        start.memory_method = "processes";
        spool_run(&spool, start, steps[i].length_s, 1, steps[i].bytes);
    }
    spool_merge(&spool);
    assert_text("SELECT group_concat(memory_bytes || '/' || memory_bytes_max) FROM sample",
                "160/200,295/430");
}

START_TEST(a_peak_between_samples_is_kept_even_if_only_a_short_step_saw_it)
{
    spool_open(&spool, "spool", 1, 5);
    spool_run(&spool, spool_step("n1", "0", T), 5, 0, 100);
    struct recorder *recorder = begin("n1", "1", T + 2.25);
    recorder_add(recorder, METRIC_MEMORY, NULL, T + 2.25, T + 2.5, 100);
    ck_assert_int_eq(recorder_tick(recorder, T + 2.5, true, &error), 1);
    recorder_peak(recorder, METRIC_MEMORY, NULL, 500);
    spool_end(recorder, T + 2.5);
    spool_merge(&spool);
    assert_text("SELECT group_concat(memory_bytes_max) FROM sample", "100,100,500,100,100");
    assert_number("SELECT max(memory_bytes) FROM sample", 100);
}

START_TEST(tick_noise_stays_within_the_allocation_but_real_excess_is_kept)
{
    static const double used_s[] = {2.02, 1.98, 2.04, 1.96, 2, 3, 1};
    spool_open(&spool, "spool", 1, 7);
    struct recorder *recorder = begin("n1", "0", T);
    for (int i = 0; i < 7; i++) {
        recorder_add(recorder, METRIC_CPU_USER, NULL, T + i, T + i + 1, used_s[i] - 0.1);
        recorder_add(recorder, METRIC_CPU_SYSTEM, NULL, T + i, T + i + 1, 0.1);
        recorder_tick(recorder, T + i + 1, false, &error);
    }
    spool_end(recorder, T + 7);
    spool_merge(&spool);
    assert_text("SELECT group_concat(bin) FROM sample WHERE cpu_user_s + cpu_system_s > 2", "5");
    assert_number("SELECT cpu_user_s + cpu_system_s FROM sample WHERE bin = 5", 3);
    assert_number("SELECT sum(cpu_system_s) FROM sample", 0.7);
    assert_number("SELECT sum(cpu_user_s) FROM sample", 13.3);
}

START_TEST(time_without_a_step_is_zero_and_an_unused_node_is_no_fault)
{
    spool_open(&spool, "spool", 2, 4);
    spool_launch(&spool, "n1", "0", T + 1, 1);
    spool_run(&spool, spool_step("n1", "0", T + 1), 2, 1, 100);
    spool_merge(&spool);
    ck_assert(spool.result.complete);
    assert_text("SELECT group_concat(status) FROM node", "measured,unused");
    assert_text("SELECT group_concat(memory_bytes) FROM sample", "0,100,100,0,0,0,0,0");
    assert_number("SELECT count(rx_bytes) FROM net_sample", 2);
    assert_number("SELECT launch_s FROM step", 0.25);
}

START_TEST(a_missing_part_is_named_and_unknown)
{
    spool_open(&spool, "spool", _i, 4);
    spool_launch(&spool, "n1", "0", T, 2);
    spool_run(&spool, spool_step("n1", "0", T), 4, 1, 100);
    spool_merge(&spool);
    ck_assert(!spool.result.complete);
    ck_assert_ptr_nonnull(strstr(spool.result.problem, "node n2 is missing"));
    assert_text("SELECT status FROM node WHERE name = 'n2'", "missing");
    assert_number("SELECT count(cpu_user_s) FROM sample WHERE node_id > 1", 0);
    assert_number("SELECT sum(cpu_user_s) FROM sample", 4);
    assert_number("SELECT count(*) FROM step_node WHERE status = 'missing'", _i == 2);
}

/* Its part is absent, damaged or whole. */
START_TEST(a_step_that_began_as_the_job_ended_is_noted)
{
    spool_open(&spool, "spool", 1, 4);
    spool.kind = "batch";
    spool_run(&spool, spool_step("n1", "batch", T), 4, 1, 100);
    spool_launch(&spool, "n1", "0", T + 3.9, 1);
    if (_i > 0) {
        struct recorder *recorder = begin("n1", "0", T + 3.9);
        recorder_tick(recorder, T + 3.95, true, &error);
        if (_i == 1)
            recorder_mark_loss(recorder);
        recorder_end(recorder, T + 4, SIGKILL, &error);
        recorder_close(recorder);
    }
    spool_merge(&spool);
    ck_assert(spool.result.complete);
    assert_text("SELECT group_concat(source || ' ' || kind) FROM note", "parts bound");
}
END_TEST

START_TEST(a_step_missing_from_an_unknown_node_is_named)
{
    spool_open(&spool, "spool", 2, 4);
    spool_run(&spool, spool_step("n1", "0", T), 1, 1, 100);
    spool_run(&spool, spool_step("n2", "0", T), 1, 1, 100);
    spool_launch(&spool, "n1", "1", T + 2, 1);
    spool_merge(&spool);
    ck_assert_str_eq(spool.result.problem, "the data of step 1 is missing from 1 of its 1 nodes");
    assert_number("SELECT complete FROM job", 0);
}

START_TEST(an_open_step_is_cut_short_unless_the_job_still_runs)
{
    spool_open(&spool, "spool", 1, 4);
    struct recorder *recorder = begin("n1", "0", T);
    recorder_add(recorder, METRIC_CPU_USER, NULL, T, T + 2, 2);
    ck_assert_int_eq(recorder_tick(recorder, T + 2, false, &error), 1);
    recorder_close(recorder);
    spool_merge(&spool);
    ck_assert_str_eq(spool.result.problem, "the data of node n1 is cut short (step 0)");
    assert_text("SELECT group_concat(quote(cpu_user_s)) FROM sample", "1.0,1.0,NULL,NULL");
    assert_text("SELECT status FROM node", "partial");

    spool.state = "RUNNING";
    spool.job.end_steady_s = NAN;
    spool_merge(&spool);
    ck_assert(!spool.result.complete);
    assert_text("SELECT status || (SELECT count(*) FROM note) FROM node", "measured0");
    assert_number("SELECT span_s FROM job", 2);
}

START_TEST(a_script_that_waits_for_a_step_without_data_is_not_shown_as_idle)
{
    spool_open(&spool, "spool", 1, 5);
    spool_run(&spool, spool_step("n1", "batch", T), 5, 0.001, 100);
    spool_launch(&spool, "n1", "0", T + 2, 1);
    spool_run(&spool, spool_step("n1", "1", T + 4), 1, 1, 100);
    spool_merge(&spool);
    assert_text("SELECT group_concat(quote(round(cpu_user_s))) FROM sample",
                "0.0,0.0,NULL,NULL,1.0");
    assert_number("SELECT count(memory_bytes) FROM sample", 5);
}

START_TEST(the_merge_waits_for_a_late_step_but_not_for_a_lost_one)
{
    spool_open(&spool, "spool", 2, 2);
    spool.kind = "batch";
    spool.job.lost_step = "batch";
    spool.job.wait_s = 1000;
    spool_launch(&spool, "n1", "0", T, 1);
    pid_t child = fork();
    if (child == 0) {
        usleep(50000);
        struct recorder *recorder = begin("n2", "0", T);
        recorder_add(recorder, METRIC_CPU_USER, NULL, T, T + 3, 3);
        _exit(recorder_end(recorder, T + 3, SIGKILL, &error));
    }
    spool_merge(&spool);
    waitpid(child, NULL, 0);
    assert_text("SELECT group_concat(status) FROM node", "missing,measured");
    assert_number("SELECT span_s FROM job", 3);
    assert_number("SELECT signal FROM step WHERE name = '0'", SIGKILL);
}

START_TEST(a_node_with_no_launch_is_placed_by_its_wall_clock_within_the_job)
{
    spool_open(&spool, "spool", 3, 10);
    struct step_start start = spool_step("n2", "0", 55555);
    start.wall_s = SPOOL_WALL_S + 3;
    spool_run(&spool, start, 2, 1, 1);
    start.node = "n3";
    start.wall_s += 3600;
    spool_run(&spool, start, 2, 1, 1);
    spool_merge(&spool);
    assert_text("SELECT group_concat(round(start_s, 3)) FROM step_node", "3.0,8.0");
    assert_number("SELECT end_time - span_s FROM job", SPOOL_WALL_S);
}

START_TEST(suspension_counts_once_for_the_job)
{
    spool_open(&spool, "spool", 2, 10);
    for (int i = 0; i < 3; i++) {
        struct recorder *recorder = begin(i ? "n1" : "n2", i < 2 ? "0" : "1", T);
        recorder_add(recorder, METRIC_SUSPENDED, NULL, T + 2, T + 8, 6);
        spool_end(recorder, T + 10);
    }
    spool_merge(&spool);
    assert_number("SELECT suspended_s FROM job", 6);
    ck_assert_double_eq_tol(spool.result.elapsed_s, 4, 1e-4);
}

START_TEST(a_kill_for_memory_in_the_deciding_step_sets_the_state)
{
    spool_open(&spool, "spool", 1, 3);
    spool.state = "FAILED";
    struct recorder *recorder = begin("n1", "0", T);
    recorder_add(recorder, METRIC_OOM_KILLS, NULL, T, T + 3, 1);
    spool_end(recorder, T + 3);
    spool_merge(&spool);
    assert_text("SELECT state FROM job", "OUT_OF_MEMORY");
    assert_text("SELECT sum(oom_kills) FROM sample", "1");
    spool.kind = "salloc";
    spool_merge(&spool);
    assert_text("SELECT state FROM job", "FAILED");
}

static void give_snapshot(struct recorder *recorder, double now_s, const char *table,
                          const char *columns, const char *first, const char *second)
{
    struct rows rows = {0};
    rows_begin(&rows, "thread", "pid,tid,start_s");
    rows_number(&rows, 1);
    rows_number(&rows, 1);
    rows_number(&rows, now_s);
    rows_begin(&rows, table, columns);
    rows_text(&rows, first);
    rows_text(&rows, second);
    recorder_snapshot(recorder, now_s, &rows);
    recorder_note(recorder, "gpu", "absent", "no driver");
    recorder_tick(recorder, now_s, true, &error);
    rows_free(&rows);
}

START_TEST(only_last_snapshots_count_and_steps_share_the_rows_of_their_node)
{
    spool_open(&spool, "spool", 1, 9);
    struct recorder *recorder = begin("n1", "0", T);
    give_snapshot(recorder, T + 1, "hardware", "cpu_model,cores", "old", "1");
    give_snapshot(recorder, T + 2, "hardware", "cpu_model,cores", "it's", NULL);
    spool_end(recorder, T + 3);
    recorder = begin("n1", "1", T + 4);
    give_snapshot(recorder, T + 5, "hardware", "cpu_model,cores", NULL, "8");
    spool_end(recorder, T + 5);
    spool_merge(&spool);
    ck_assert(spool.result.complete);
    assert_text("SELECT group_concat(cpu_model || cores) FROM hardware", "it's8");
    assert_text("SELECT group_concat(step_id || ':' || start_s) FROM thread", "1:2.0,2:5.0");
    assert_number("SELECT count(*) FROM note", 1);
}

START_TEST(only_a_large_job_leaves_out_threads_that_hardly_ran)
{
    static const double threads[][3] = {{1, 1, 0}, {1, 2, 0.01}, {1, 3, 50}};
    spool_open(&spool, "spool", 1, 100);
    struct recorder *recorder = begin("n1", "0", T);
    struct rows rows = {0};
    rows_begin(&rows, "thread", "pid,tid,cpu_s");
    for (int i = 0; i < 9; i++)
        rows_number(&rows, threads[i / 3][i % 3]);
    recorder_snapshot(recorder, T + 100, &rows);
    rows_free(&rows);
    spool_end(recorder, T + 100);
    spool_merge(&spool);
    assert_text("SELECT group_concat(tid) FROM thread", "1,2,3");
    for (int i = 2; i <= 65; i++) {
        char name[8];
        snprintf(name, sizeof name, "n%d", i);
        spool_end(begin(name, "0", T), T + 100);
    }
    spool_merge(&spool);
    assert_text("SELECT group_concat(tid) FROM thread", "1,3");
}

static const char *const foreign[][2] = {
    {"job", "id,state"},           {"node", "name,status"},
    {"task", "task,node_id"},      {"task", "task,program) SELECT 1; --"},
    {"step_node", "status,tasks"}, {"sqlite_master", "name,sql"},
};

START_TEST(snapshot_rows_that_are_not_a_steps_own_are_left_out)
{
    spool_open(&spool, "spool", 1, 1);
    struct recorder *recorder = begin("n1", "0", T);
    give_snapshot(recorder, T + 1, foreign[_i][0], foreign[_i][1], "8", "9");
    spool_end(recorder, T + 1);
    spool_merge(&spool);
    assert_text("SELECT id || complete || (SELECT count(*) FROM task) FROM job", "700");
    assert_number("SELECT count(*) FROM thread", 1);
}

START_TEST(past_the_deadline_a_large_job_keeps_its_host_and_says_so_once)
{
    char names[40][8];
    struct merge_node nodes[40];
    spool_open(&spool, "spool", 0, 2);
    spool_launch(&spool, "n1", "0", T, 40);
    for (int i = 0; i < 40; i++) {
        snprintf(names[i], sizeof names[i], "n%d", 40 - i);
        nodes[i] = (struct merge_node){names[i], 2, 0, NAN};
        spool_run(&spool, spool_step(names[i], "0", T), 2, 1, 1);
    }
    spool.job.nodes = nodes;
    spool.job.node_count = 40;
    spool.job.deadline_s = 1e9;
    spool_merge(&spool);
    ck_assert(spool.result.complete && !spool.result.unread);
    spool.job.deadline_s = 1e-9;
    spool_merge(&spool);
    ck_assert(!spool.result.complete && spool.result.unread);
    assert_text("SELECT group_concat(text) FROM note", "only 1 of 40 nodes could be read in time");
    assert_text("SELECT group_concat(name) FROM node WHERE status <> 'missing'", "n1");
    assert_number("SELECT sum(cpus) FROM node", 80);
}

START_TEST(marks_become_phases)
{
    spool_open(&spool, "spool", 1, 10);
    spool_run(&spool, spool_step("n1", "0", T), 10, 1, 1);
    ck_assert_int_eq(mark_write(spool.folder, "n1", "load", T + 1, 0, &error), 0);
    ck_assert_int_eq(mark_write(spool.folder, "n2", "solve", 5, SPOOL_WALL_S + 4, &error), 0);
    spool_merge(&spool);
    assert_text("SELECT group_concat(label || start_s || '-' || end_s) FROM phase",
                "load1.0-4.0,solve4.0-10.0");
}

START_TEST(an_empty_spool_of_unknown_times_still_makes_a_file)
{
    spool_open(&spool, "spool", 1, NAN);
    spool.job.start_steady_s = spool.job.start_wall_s = NAN;
    spool_merge(&spool);
    ck_assert(spool.result.empty);
    assert_text("SELECT elapsed_s FROM job", "NULL");
}

void unit_add(TCase *tests)
{
    tcase_add_test(tests, overlapping_steps_add_their_own_and_count_the_job_and_the_node_once);
    tcase_add_test(tests, process_memory_adds_up_only_while_steps_overlap);
    tcase_add_test(tests, a_peak_between_samples_is_kept_even_if_only_a_short_step_saw_it);
    tcase_add_test(tests, tick_noise_stays_within_the_allocation_but_real_excess_is_kept);
    tcase_add_test(tests, time_without_a_step_is_zero_and_an_unused_node_is_no_fault);
    tcase_add_loop_test(tests, a_missing_part_is_named_and_unknown, 2, 4);
    tcase_add_loop_test(tests, a_step_that_began_as_the_job_ended_is_noted, 0, 3);
    tcase_add_test(tests, a_step_missing_from_an_unknown_node_is_named);
    tcase_add_test(tests, an_open_step_is_cut_short_unless_the_job_still_runs);
    tcase_add_test(tests, a_script_that_waits_for_a_step_without_data_is_not_shown_as_idle);
    tcase_add_test(tests, the_merge_waits_for_a_late_step_but_not_for_a_lost_one);
    tcase_add_test(tests, a_node_with_no_launch_is_placed_by_its_wall_clock_within_the_job);
    tcase_add_test(tests, suspension_counts_once_for_the_job);
    tcase_add_test(tests, a_kill_for_memory_in_the_deciding_step_sets_the_state);
    tcase_add_test(tests, only_last_snapshots_count_and_steps_share_the_rows_of_their_node);
    tcase_add_loop_test(tests, snapshot_rows_that_are_not_a_steps_own_are_left_out, 0, 6);
    tcase_add_test(tests, past_the_deadline_a_large_job_keeps_its_host_and_says_so_once);
    tcase_add_test(tests, only_a_large_job_leaves_out_threads_that_hardly_ran);
    tcase_add_test(tests, marks_become_phases);
    tcase_add_test(tests, an_empty_spool_of_unknown_times_still_makes_a_file);
}
