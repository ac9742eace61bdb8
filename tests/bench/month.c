/* month SPOOL: runs the sampler's meter and recorder for 30 days of a simulated clock, on real
 * processes that come and go. Prints its private memory in KiB after the first day and at the end,
 * and its writes a minute after the first day. */
#include "sampler/file.h"
#include "sampler/meter.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DAY_S = 86400,
    MONTH_S = 30 * DAY_S,
    SAMPLE_S = 30,
    REPLACE_S = 300,
    CHILDREN = 4
};

static double private_kib(void)
{
    char status[4096];
    file_read(AT_FDCWD, "/proc/self/status", status, sizeof status);
    return text_keyed(status, "RssAnon") / 1024;
}

/* Each has a name of its own, as the programs of a long pipeline do. */
static pid_t start_child(int number)
{
    pid_t pid = fork();
    if (pid < 0)
        err(EXIT_FAILURE, "cannot start a process");
    if (pid > 0)
        return pid;
    char name[16];
    snprintf(name, sizeof name, "stage%d", number);
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        pause();
}

static void stop_child(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

/* Returns 1 if it wrote. */
static int take_sample(struct meter *meter, double now_s)
{
    double from_s = meter->sampled_s;
    meter_sample(meter, now_s, false);
    meter_record_overhead(meter, from_s);
    if (recorder_snapshot_due(meter->recorder, now_s)) {
        struct rows rows = {0};
        processes_snapshot(&meter->processes, meter->cpu.user_s + meter->cpu.system_s, &rows);
        recorder_snapshot(meter->recorder, now_s, &rows);
        rows_free(&rows);
    }
    struct error error;
    int wrote = recorder_tick(meter->recorder, now_s, false, &error);
    if (wrote < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    return wrote;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: month SPOOL");
    struct step_context context = {
        .spool = argv[1], .node = "n1", .step = "run", .interval_s = 1, .job_cpus = 1};
    struct meter_setup setup = {open("/", O_PATH | O_CLOEXEC), getpid(), 1, 1, NAN};
    struct meter meter;
    if (meter_open(&meter, &context, &setup) < 0)
        err(EXIT_FAILURE, "cannot start sampling");
    meter.overhead.pids[meter.overhead.count++] = getpid();
    pid_t task = start_child(0);
    processes_add_task(&meter.processes, &(struct message){.pid = task});
    pid_t children[CHILDREN] = {0};
    double first_day_kib = NAN;
    int writes = 0;
    for (int age_s = SAMPLE_S; age_s <= MONTH_S; age_s += SAMPLE_S) {
        if (age_s % REPLACE_S == 0) {
            pid_t *child = &children[age_s / REPLACE_S % CHILDREN];
            if (*child)
                stop_child(*child);
            *child = start_child(age_s / REPLACE_S);
        }
        writes += take_sample(&meter, age_s);
        if (age_s == DAY_S) {
            first_day_kib = private_kib();
            writes = 0;
        }
    }
    if (meter.processes.living != 1 + CHILDREN)
        errx(EXIT_FAILURE, "the meter saw %d processes", meter.processes.living);
    printf("%.0f %.0f %.2f\n", first_day_kib, private_kib(), writes * 60.0 / (MONTH_S - DAY_S));
    meter_close(&meter);
    return 0;
}
