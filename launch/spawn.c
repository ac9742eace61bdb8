#include "launch/spawn.h"

#include "launch/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The starter may have threads, so between fork and exec there are only system calls. */

static void descriptors_close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    struct rlimit limit = {1024, 1024};
    getrlimit(RLIMIT_NOFILE, &limit);
    for (rlim_t fd = (rlim_t)first; fd < limit.rlim_cur && fd < 1 << 17; fd++)
        close((int)fd);
}

static int descriptors_arrange(const struct spawn *spawn)
{
    enum {
        KEPT = SPAWN_LIFELINE_FD + 1
    };
    int null = open("/dev/null", O_RDWR);
    int wanted[KEPT] = {null, spawn->output ? spawn->output : null,
                        spawn->failure ? STDERR_FILENO : null, spawn->channel, spawn->lifeline};
    for (int fd = 0; fd < KEPT; fd++)
        if ((wanted[fd] = fcntl(wanted[fd], F_DUPFD, KEPT)) < 0)
            wanted[fd] = fcntl(null, F_DUPFD, KEPT);
    for (int fd = 0; fd < KEPT; fd++)
        if (dup2(wanted[fd], fd) < 0)
            return -1;
    descriptors_close_from(KEPT);
    return 0;
}

/* Outside the job's limits, a process of the user's must not be open to the user's debugger. The
 * kernel refuses a tracer that lacks one of its capabilities, and an ambient one lasts through exec
 * and passes to children. This one only lets it keep a machine from going to sleep. Ids that differ
 * would not do: before Linux 6.17, exec under no_new_privs makes them equal. */
static int capabilities_reduce(void)
{
    enum {
        KEPT = CAP_BLOCK_SUSPEND
    };
    struct __user_cap_header_struct self = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0},
                                  kept[_LINUX_CAPABILITY_U32S_3] = {0};
    /* In a container, root itself may lack it. */
    syscall(SYS_capget, &self, held);
    kept[CAP_TO_INDEX(KEPT)].permitted = kept[CAP_TO_INDEX(KEPT)].inheritable =
        held[CAP_TO_INDEX(KEPT)].permitted & CAP_TO_MASK(KEPT);
    if (syscall(SYS_capset, &self, kept) != 0)
        return -1;
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, KEPT, 0, 0);
    return 0;
}

static int identity_take(const struct identity *identity)
{
    /* slurmstepd is exempt from the OOM killer, and has none of a task's limits. */
    int score = open("/proc/self/oom_score_adj", O_WRONLY);
    if (score >= 0 && (write(score, "0", 1) < 0 || close(score) != 0))
        return -1;
    setrlimit(RLIMIT_DATA, &(struct rlimit){2UL << 30, 2UL << 30});
    setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60});

    uid_t uid = identity->uid;
    gid_t gid = identity->gid;
    prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0);
    if (setgroups((size_t)identity->group_count, identity->groups) != 0 ||
        setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0 ||
        capabilities_reduce() != 0)
        return -1;
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ? chdir("/") : -1;
}

static int lifeline_arm(void)
{
    int fd = SPAWN_LIFELINE_FD;
    if (fcntl(fd, F_SETOWN, -getpid()) != 0 || fcntl(fd, F_SETSIG, SIGKILL) != 0 ||
        fcntl(fd, F_SETFL, O_ASYNC) != 0)
        return -1;
    /* It may have been cut already. */
    return poll(&(struct pollfd){.fd = fd}, 1, 0) == 0 ? 0 : -1;
}

static int program_become(const struct spawn *spawn)
{
    if (setsid() < 0 || descriptors_arrange(spawn) != 0 ||
        (spawn->identity && identity_take(spawn->identity) != 0) ||
        (spawn->lifeline >= 0 && lifeline_arm() != 0))
        return -1;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (spawn->argv)
        execve(spawn->argv[0], spawn->argv, spawn->environment);
    if (spawn->failure) {
        const char *cause = spawn->argv ? strerror(errno) : "";
        const struct iovec line[] = {{(void *)spawn->failure, strlen(spawn->failure)},
                                     {": ", spawn->argv ? 2 : 0},
                                     {(void *)cause, strlen(cause)},
                                     {"\n", 1}};
        if (writev(STDERR_FILENO, line, 4) < 0)
            return -1;
    }
    /* An empty answer tells the starter that there is no more to say. */
    return (int)write(spawn->output ? STDOUT_FILENO : SPAWN_LIFELINE_FD, "", 1);
}

static int program_main(void *spawn)
{
    _exit(program_become(spawn) < 0 ? 126 : 127);
}

/* Until its exec it borrows the caller's memory, since copying slurmstepd's is dear beside a short
 * step. The caller waits that long. */
static int sibling_start(const struct spawn *spawn)
{
    _Alignas(16) char stack[32 << 10];
    int flags = CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD;
    return clone(program_main, stack + sizeof stack, flags, (void *)spawn) > 0 ? 0 : -1;
}

static int orphan_start(const struct spawn *spawn)
{
    pid_t middle = fork();
    if (middle == 0) {
        pid_t program = fork();
        if (program == 0)
            program_main((void *)spawn);
        _exit(program < 0);
    }
    /* It exits at once. Another thread may reap it first, which is as good. */
    int status = 0;
    if (middle > 0)
        waitpid(middle, &status, 0);
    return middle > 0 && status == 0 ? 0 : -1;
}

static int program_detach(const struct spawn *spawn)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = spawn->is_sibling ? sibling_start(spawn) : orphan_start(spawn);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

/* A job's preloaded profiler and its modules' libraries are not meant for our programs. */
int spawn_detached(const struct spawn *spawn)
{
    if (spawn->identity || !spawn->environment)
        return program_detach(spawn);
    size_t count = 0;
    while (spawn->environment[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept), **next = kept, *library_path = NULL;
    if (!kept)
        return -1;
    for (char *const *entry = spawn->environment; *entry; entry++) {
        if (strncmp(*entry, "LD_", strlen("LD_")) != 0)
            *next++ = *entry;
        else if (!library_path && !strncmp(*entry, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")))
            library_path = asprintf(next, SPAWN_JOB_PREFIX "%s", *entry) < 0 ? NULL : *next++;
    }
    *next = NULL;
    struct spawn filtered = *spawn;
    filtered.environment = kept;
    int result = program_detach(&filtered);
    free(library_path);
    free(kept);
    return result;
}

ssize_t spawn_wait(int lifeline, double timeout_s, char *answer, size_t size)
{
    /* Reading before the program has gone would kill it, so only its hanging up is watched. */
    struct pollfd watched = {.fd = lifeline};
    double deadline_s = clock_steady_s() + timeout_s;
    int ready;
    do {
        double left_s = deadline_s - clock_steady_s();
        ready = left_s > 0 ? poll(&watched, 1, (int)(left_s * 1000) + 1) : 0;
    } while (ready < 0 && errno == EINTR);
    ssize_t length = ready > 0 ? read(lifeline, answer, size - 1) : -1;
    answer[length > 0 ? length : 0] = '\0';
    return length;
}

ssize_t spawn_run(const struct spawn *spawn, double timeout_s, char *answer, size_t size)
{
    int ends[2];
    answer[0] = '\0';
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return 0;
    struct spawn answering = *spawn;
    if (spawn->lifeline > 0)
        answering.output = ends[1];
    else
        answering.lifeline = ends[1];
    spawn_detached(&answering);
    close(ends[1]);
    ssize_t length = spawn_wait(ends[0], timeout_s, answer, size);
    close(ends[0]);
    return length;
}
