/* A program whose use of CPU, memory and files is known in advance. It does the actions on its
 * command line in order, so `workload hold 100 burn 3` holds 100 MiB and uses 3 s of CPU. */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1024L * 1024L)
#define MAX_THREADS 1024

static char block[MIB];
/* The CPU time that earlier burns have accounted for. */
static double burnt_s;

static double number(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || value < 0)
        errx(2, "'%s' is not a number", text);
    return value;
}

static size_t bytes(const char *mib)
{
    return (size_t)(number(mib) * MIB);
}

static double clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Reading a CPU clock is a system call, so nearly all the time goes into the loop between. */
static void spin_until(clockid_t clock, double until_s)
{
    while (clock_s(clock) < until_s)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static void pause_s(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    while (nanosleep(&left, &left))
        continue;
}

static char *map_touched(size_t size, int sharing)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    return memset(memory, 1, size);
}

static pid_t fork_or_die(void)
{
    pid_t child = fork();
    if (child < 0)
        err(1, "fork");
    return child;
}

static void wait_for_children(void)
{
    while (wait(NULL) > 0)
        continue;
}

static int open_or_die(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        err(1, "%s", path);
    return fd;
}

static void do_burn(char **arg)
{
    burnt_s += number(arg[0]);
    spin_until(CLOCK_PROCESS_CPUTIME_ID, burnt_s);
}

static void do_sleep(char **arg)
{
    pause_s(number(arg[0]));
}

static void do_hold(char **arg)
{
    map_touched(bytes(arg[0]), MAP_PRIVATE);
}

static void do_spike(char **arg)
{
    char *memory = map_touched(bytes(arg[0]), MAP_PRIVATE);
    pause_s(number(arg[1]));
    munmap(memory, bytes(arg[0]));
}

static void do_churn(char **arg)
{
    char *memory = map_touched(bytes(arg[0]), MAP_PRIVATE);
    double end_s = clock_s(CLOCK_MONOTONIC) + number(arg[1]);
    for (int round = 0; clock_s(CLOCK_MONOTONIC) < end_s; round++)
        memset(memory, round, bytes(arg[0]));
}

static void do_leak(char **arg)
{
    int steps = (int)(number(arg[1]) * 10);
    for (int i = 0; i < steps; i++) {
        map_touched(bytes(arg[0]) / (size_t)steps, MAP_PRIVATE);
        pause_s(0.1);
    }
}

static void do_share(char **arg)
{
    size_t size = bytes(arg[1]);
    char *memory = map_touched(size, MAP_SHARED);
    for (int i = 1; i < number(arg[0]); i++)
        if (fork_or_die() == 0) {
            memset(memory, i, size);
            pause_s(number(arg[2]));
            _exit(0);
        }
    wait_for_children();
}

static double waited_for_s(void)
{
    struct rusage use;
    getrusage(RUSAGE_CHILDREN, &use);
    return (double)(use.ru_utime.tv_sec + use.ru_stime.tv_sec) +
           (double)(use.ru_utime.tv_usec + use.ru_stime.tv_usec) / 1e6;
}

/* Forking and exiting cost CPU too, so each child burns what is still owed of the total. */
static void do_children(char **arg)
{
    double owed_s = 0;
    for (int i = 0; i < number(arg[0]); i++) {
        double own_s = clock_s(CLOCK_PROCESS_CPUTIME_ID) - burnt_s, before_s = waited_for_s();
        burnt_s += own_s;
        owed_s += number(arg[1]) - own_s;
        if (fork_or_die() == 0) {
            spin_until(CLOCK_PROCESS_CPUTIME_ID, owed_s);
            _exit(0);
        }
        wait_for_children();
        owed_s -= fmax(owed_s, waited_for_s() - before_s);
    }
}

static void do_unwaited(char **arg)
{
    signal(SIGCHLD, SIG_IGN);
    do_children(arg);
    signal(SIGCHLD, SIG_DFL);
}

static void do_orphan(char **arg)
{
    int ends[2];
    if (pipe(ends))
        err(1, "pipe");
    if (fork_or_die() == 0) {
        if (fork_or_die() == 0) {
            setsid();
            spin_until(CLOCK_PROCESS_CPUTIME_ID, number(arg[0]));
        }
        _exit(0);
    }
    close(ends[1]);
    wait_for_children();
    if (read(ends[0], block, 1) < 0)
        err(1, "read");
    close(ends[0]);
}

static void *thread_burn(void *seconds)
{
    spin_until(CLOCK_THREAD_CPUTIME_ID, number(seconds));
    return NULL;
}

static void do_threads(char **arg)
{
    pthread_t threads[MAX_THREADS];
    int count = (int)number(arg[0]);
    for (int i = 0; i < count; i++)
        if (i == MAX_THREADS || pthread_create(&threads[i], NULL, thread_burn, arg[1]))
            errx(1, "cannot start %d threads", count);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    burnt_s += count * number(arg[1]);
}

static void write_blocks(const char *path, int flags, size_t count, size_t size)
{
    int fd = open_or_die(path, O_WRONLY | O_CREAT | O_TRUNC | flags);
    for (size_t i = 0; i < count; i++)
        if (write(fd, block, size) != (ssize_t)size)
            err(1, "%s", path);
    close(fd);
}

static void do_write(char **arg)
{
    write_blocks(arg[0], 0, (size_t)number(arg[1]), MIB);
}

static void do_dribble(char **arg)
{
    write_blocks(arg[0], 0, (size_t)number(arg[1]), 64);
}

static void do_sync(char **arg)
{
    write_blocks(arg[0], O_SYNC, (size_t)number(arg[1]), 4096);
}

static void do_read(char **arg)
{
    int fd = open_or_die(arg[0], O_RDONLY);
    while (read(fd, block, MIB) > 0)
        continue;
    close(fd);
}

static void do_map(char **arg)
{
    int fd = open_or_die(arg[0], O_RDONLY);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    char *file = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED)
        err(1, "%s", arg[0]);
    for (size_t at = 0; at < size; at += 4096)
        (void)((volatile char *)file)[at];
    munmap(file, size);
    close(fd);
}

static void do_touch(char **arg)
{
    close(open_or_die(arg[0], O_WRONLY | O_CREAT));
}

static void do_await(char **arg)
{
    while (access(arg[0], F_OK))
        pause_s(0.05);
}

static void do_exit(char **arg)
{
    _exit((int)number(arg[0]));
}

static const struct action {
    const char *name;
    int argument_count;
    void (*run)(char **arg);
    const char *help;
} actions[] = {
    {"burn", 1, do_burn, "S: uses CPU until S seconds are used since the last burn or the start"},
    {"sleep", 1, do_sleep, "S"},
    {"hold", 1, do_hold, "MIB: takes memory and keeps it"},
    {"spike", 2, do_spike, "MIB S: holds memory for S seconds"},
    {"churn", 2, do_churn, "MIB S: takes memory and rewrites it for S seconds"},
    {"leak", 2, do_leak, "MIB S: takes MIB evenly over S seconds"},
    {"share", 3, do_share, "N MIB S: N processes use the same memory for S seconds"},
    {"children", 2, do_children, "N S: N children in turn, each burning S"},
    {"unwaited", 2, do_unwaited, "N S: the same while SIGCHLD is ignored"},
    {"orphan", 1, do_orphan, "S: sleeps while a double-forked orphan burns S"},
    {"threads", 2, do_threads, "N S: N threads at once, each burning S"},
    {"write", 2, do_write, "FILE MIB: in calls of 1 MiB"},
    {"dribble", 2, do_dribble, "FILE N: N writes of 64 bytes"},
    {"sync", 2, do_sync, "FILE N: N writes of 4 KiB, each waiting for the disk"},
    {"read", 1, do_read, "FILE: all of it, in calls of 1 MiB"},
    {"map", 1, do_map, "FILE: maps it, reads all of it and unmaps it"},
    {"touch", 1, do_touch, "FILE"},
    {"await", 1, do_await, "FILE: sleeps until it exists"},
    {"exit", 1, do_exit, "CODE"},
};
#define ACTION_COUNT (sizeof actions / sizeof *actions)

static const struct action *action_find(const char *name, int words_left)
{
    for (size_t i = 0; i < ACTION_COUNT; i++)
        if (strcmp(actions[i].name, name) == 0 && actions[i].argument_count <= words_left)
            return &actions[i];
    for (size_t i = 0; i < ACTION_COUNT; i++)
        fprintf(stderr, "  %s %s\n", actions[i].name, actions[i].help);
    errx(2, "'%s' is not one of these actions, or lacks an argument", name);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc;) {
        const struct action *action = action_find(argv[i], argc - i - 1);
        action->run(argv + i + 1);
        i += 1 + action->argument_count;
    }
    return 0;
}
