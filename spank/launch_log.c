#include "spank/launch_log.h"

#include "launch/clock.h"
#include "launch/host.h"
#include "spank/rest.h"
#include "spank/step_name.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double WRITER_PATIENCE_S = 0.25;

static struct {
    struct launch launch;
    char log_path[PATH_MAX + NAME_MAX], id_path[PATH_MAX + NAME_MAX];
    pthread_t thread;
    bool started;
} writer;

static void *launch_write(void *unused)
{
    const struct launch *launch = &writer.launch;
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    int fd = open(writer.log_path, flags, 0600);
    if (fd >= 0) {
        dprintf(fd, "%s\t%.6f\t%.6f\t%u\t%u\n", step_name(launch->step).text, launch->asked_s,
                launch->launched_s, launch->tasks, launch->nodes);
        close(fd);
    }
    if (launch->names_job && (fd = open(writer.id_path, flags, 0600)) >= 0)
        close(fd);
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
    /* It has had the whole of the step, so only the shortest steps ever wait here. */
    double left_s = writer.launch.launched_s + WRITER_PATIENCE_S - clock_steady_s();
    double until_s = clock_wall_s() + (left_s > 0 ? left_s : 0);
    struct timespec deadline = {(time_t)until_s, (long)((until_s - (double)(time_t)until_s) * 1e9)};
    if (writer.started && pthread_tryjoin_np(writer.thread, NULL) != 0 &&
        !rest_is_on(REST_OF_SRUN, writer.launch.job) &&
        pthread_timedjoin_np(writer.thread, NULL, &deadline) != 0)
        rest_begin(REST_OF_SRUN, writer.launch.job);
    writer.started = false;
}
