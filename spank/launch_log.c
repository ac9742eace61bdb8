#include "spank/launch_log.h"

#include "launch/append.h"
#include "launch/clock.h"
#include "launch/host.h"
#include "spank/c_locale.h"
#include "spank/rest.h"
#include "spank/step_name.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const double WRITER_PATIENCE_S = 0.25;

static struct {
    struct launch launch;
    char log_path[PATH_MAX + NAME_MAX], id_path[PATH_MAX + NAME_MAX];
    pthread_t thread;
    bool started;
} writer;

static void *launch_write(void *unused)
{
    IN_C_LOCALE;
    const struct launch *launch = &writer.launch;
    char line[128];
    snprintf(line, sizeof line, "%s\t%.6f\t%.6f\t%u\t%u\n", step_name(launch->step).text,
             launch->asked_s, launch->launched_s, launch->tasks, launch->nodes);
    append_whole(writer.log_path, line, strlen(line));
    if (launch->names_job)
        append_whole(writer.id_path, "", 0);
    return unused;
}

void launch_log_start(const struct launch *launch)
{
    if (writer.started)
        return;
    writer.launch = *launch;
    snprintf(writer.log_path, sizeof writer.log_path, "%s/%s.launches", launch->spool,
             host_name().text);
    snprintf(writer.id_path, sizeof writer.id_path, "%s/id.%u", launch->spool, launch->job);
    /* srun's signals are for its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    writer.started = pthread_create(&writer.thread, NULL, launch_write, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void launch_log_finish(void)
{
    if (!writer.started)
        return;
    writer.started = false;
    struct rest rest = rest_of_srun(writer.launch.noted_job);
    /* It has had the whole of the step, so only the shortest steps ever wait here. */
    double left_s = writer.launch.launched_s + WRITER_PATIENCE_S - clock_steady_s();
    double until_s = clock_wall_s() + (left_s > 0 && !rest.is_on ? left_s : 0);
    struct timespec deadline = {(time_t)until_s, (long)((until_s - (double)(time_t)until_s) * 1e9)};
    if (pthread_timedjoin_np(writer.thread, NULL, &deadline) == 0) {
        rest_end(&rest);
    } else if (writer.launch.noted_job) {
        rest_clear_expired();
        rest_keep(&rest, 0);
    }
}
