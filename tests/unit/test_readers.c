/* The runner, with made-up sources on a simulated clock, through the real recorder and merge. */
#include "tests/unit/unit.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/readers.h"
#include "sampler/sources/table.h"
#include "tests/unit/spool.h"

#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static struct step_context context;
static struct recorder *recorder;
static struct readers *readers;
static struct spool spool;
static double now_s;

static atomic_int readings, hung_readings;
static _Atomic double sent_bytes;

static bool network_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state, (void)input;
    reading_device(reading, &(struct device){SERIES_NET, "busy", .type = "ethernet"});
    reading_counter(reading, METRIC_NET_RX_BYTES, "busy", 7e12);
    reading_counter(reading, METRIC_NET_TX_BYTES, "busy", 5e12 + sent_bytes);
    reading_device(reading, &(struct device){SERIES_NET, "idle", .type = "ethernet"});
    reading_counter(reading, METRIC_NET_TX_BYTES, "idle", 3e12);
    readings++;
    return true;
}

static bool hung_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state, (void)input, (void)reading;
    while (hung_readings++)
        pause();
    return true;
}

static const struct source network = {.read = network_read}, hung = {.read = hung_read};

#define OFTEN .longest_s = 1, .budget = 1

static void step_start(const struct source_table *table)
{
    now_s = clock_steady_s();
    context.start_s = now_s;
    context.interval_s = 1;
    spool_open(&spool, "job", 1, 1);
    spool.job.start_steady_s = spool.job.end_steady_s = NAN;
    struct step_start start = spool_step("n1", "0", now_s);
    recorder = recorder_open(spool.folder, &start);
    readers = readers_open_at(&context, recorder, table, unit_folder());
}

static void tick(void)
{
    struct error error;
    readers_tick(readers, now_s += 1, false);
    ck_assert_int_ge(recorder_tick(recorder, now_s, false, &error), 0);
}

static void readings_await(int count)
{
    while (readings < count)
        usleep(200);
}

static void step_end(double wait_s)
{
    struct rows rows = {0};
    readers_end(readers, clock_steady_s() + wait_s);
    now_s = fmax(now_s, clock_steady_s()) + 1;
    readers_snapshot(readers, &rows);
    recorder_snapshot(recorder, now_s, &rows);
    rows_free(&rows);
    readers_close(readers);
    spool_end(recorder, now_s);
    spool_merge(&spool);
}

static void assert_query(const char *sql, const char *expected)
{
    const char *found = spool_text(&spool, sql);
    ck_assert_pstr_eq(found, expected);
}

START_TEST(a_step_without_a_tick_has_its_total_and_no_idle_device)
{
    static const struct source_entry entries[] = {{"", "network", &network, OFTEN}};
    static const struct source_table table = {entries, COUNT(entries)};
    step_start(&table);
    readings_await(1);
    sent_bytes = 123456;
    step_end(60);
    assert_query("SELECT group_concat(name || ' ' || type) FROM device", "busy ethernet");
    assert_query("SELECT sum(tx_bytes) || ' ' || sum(rx_bytes) FROM net_sample", "123456 0");
}
END_TEST

START_TEST(a_hung_source_costs_only_its_own_figures)
{
    static const struct source_entry entries[] = {{"", "stuck", &hung, OFTEN},
                                                  {"", "network", &network, OFTEN}};
    static const struct source_table table = {entries, COUNT(entries)};
    step_start(&table);
    readings_await(1);
    /* In one case the hang is noticed while the step runs, and in the other only at its end. */
    while (_i == 0 && readings < 2) {
        tick();
        usleep(100000);
    }
    sent_bytes = 1000;
    step_end(4);
    assert_query("SELECT sum(tx_bytes) FROM net_sample", "1000");
    assert_query("SELECT group_concat(source || ': ' || text) FROM note",
                 "stuck: it did not answer in time");
}
END_TEST

START_TEST(a_missing_program_is_named)
{
    static const struct source_entry entries[] = {{"", "gone", .program = "profit-gone", OFTEN}};
    static const struct source_table table = {entries, COUNT(entries)};
    step_start(&table);
    tick();
    step_end(60);
    assert_query("SELECT text FROM note", "cannot start profit-gone: No such file or directory");
}
END_TEST

START_TEST(a_program_does_not_start_early_however_long_the_interval)
{
    static const struct source_entry entries[] = {
        {"", "gone", .program = "profit-gone", OFTEN, .start_s = 2}};
    static const struct source_table table = {entries, COUNT(entries)};
    step_start(&table);
    context.interval_s = 60;
    ck_assert_double_eq(readers_tick(readers, now_s + 1, false), now_s + 2);
    step_end(60);
    assert_query("SELECT count(*) FROM note", "0");
}
END_TEST

START_TEST(a_node_that_the_batch_step_covers_is_not_read_again)
{
    static const struct source_entry entries[] = {
        {"", "network", &network, OFTEN, .node_wide = true}};
    static const struct source_table table = {entries, COUNT(entries)};
    context.node_covered = true;
    step_start(&table);
    tick();
    step_end(60);
    ck_assert_int_eq(readings, 0);
}
END_TEST

static void open_file_put(int fd, const char *flags, int mount, double position)
{
    char name[64], text[128];
    snprintf(name, sizeof name, "proc/7/fdinfo/%d", fd);
    snprintf(text, sizeof text, "pos:\t%.0f\nflags:\t%s\nmnt_id:\t%d\n", position, flags, mount);
    unit_write(name, text);
}

START_TEST(open_files_share_out_the_jobs_bytes_under_the_sites_names)
{
    static const struct source_entry entries[] = {{"", "files", &open_files_source, OFTEN,
                                                   .needs_processes = true, .follows_io = true,
                                                   .start_s = 1}};
    static const struct source_table table = {entries, COUNT(entries)};
    struct error error;
    struct config *config =
        config_open(unit_write("profit.conf", "[filesystems]\nwork = /gpfs\n"), &error);
    context.config = config;
    unit_write("proc/self/mountinfo", "1 0 0:40 / /gpfs/a rw - gpfs a rw\n"
                                      "2 0 0:41 / /bee rw - beegfs b rw\n"
                                      "3 0 0:42 / /home rw - nfs4 s:/h rw\n"
                                      "4 0 0:5 / /dev rw - devtmpfs d rw\n"
                                      "5 0 0:6 / /dev/shm rw - tmpfs t rw\n");
    open_file_put(1, "01", 99, 0);   /* a pipe */
    open_file_put(2, "01", 3, 1000); /* the job's log */
    open_file_put(3, "01", _i ? 51 : 1, 6e6);
    /* The second time, the process is in a container that has /gpfs/a elsewhere. */
    unit_write("proc/7/mountinfo", "51 0 0:40 /x /data rw - gpfs a rw\n");
    unit_write("proc/7/ns/net", "");
    ck_assert(!_i || symlink("mnt:[2]", unit_path("proc/7/ns/mnt")) == 0);
    open_file_put(4, "00", 2, 0); /* read with pread() */
    open_file_put(5, "00", 4, 0); /* /dev/urandom */
    open_file_put(6, "02", 5, 0); /* mapped shared memory */
    step_start(&table);
    readers_set_processes(readers, &(struct job_process){7, 0, 9e6, 6001000}, 1);
    tick();
    step_end(60);
    assert_query("SELECT group_concat(line, ', ') FROM (SELECT printf('%s %s %d %d',"
                 " ifnull(label, name), type, sum(job_read_bytes), sum(job_write_bytes)) AS line"
                 " FROM device JOIN fs_sample ON id = device_id GROUP BY name ORDER BY name)",
                 "/bee beegfs 9000000 0, work gpfs 0 6000000, /home nfs 0 1000");
    config_close(config);
}
END_TEST

START_TEST(lustre_is_read_through_descriptors_that_root_opened)
{
    static const struct source_entry entries[] = {{"", "lustre", &lustre_source, OFTEN},
                                                  {"", "network", &network, OFTEN}};
    static const struct source_table table = {entries, COUNT(entries)};
    const char *name = "hidden/llite/work-ffff01/stats";
    int fd = open(unit_write(name, "snapshot_time 1.0\n"), O_RDONLY);
    context.handed_fds = &fd;
    context.handed_count = 1;
    unit_write("proc/self/mountinfo", "1 0 9:9 / /work rw - lustre mgs@tcp:/work/sub rw\n");
    step_start(&table);
    readings_await(1);
    unit_write(name, "snapshot_time 2.0\nread_bytes 2 samples [bytes] 1 499 500 249002\n");
    step_end(60);
    assert_query(
        "SELECT name || ' ' || sum(read_bytes) FROM device JOIN fs_sample ON id = device_id",
        "/work 500");
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, a_step_without_a_tick_has_its_total_and_no_idle_device);
    tcase_add_loop_test(tests, a_hung_source_costs_only_its_own_figures, 0, 2);
    tcase_add_test(tests, a_missing_program_is_named);
    tcase_add_test(tests, a_program_does_not_start_early_however_long_the_interval);
    tcase_add_test(tests, a_node_that_the_batch_step_covers_is_not_read_again);
    tcase_add_loop_test(tests, open_files_share_out_the_jobs_bytes_under_the_sites_names, 0, 2);
    tcase_add_test(tests, lustre_is_read_through_descriptors_that_root_opened);
}
