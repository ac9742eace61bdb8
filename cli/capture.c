#include "cli/capture.h"

#include "launch/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_BYTES_MAX = 1 << 20
};

static pid_t child_start(const char *const *argv, int output)
{
    pid_t pid;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? -1 : pid;
}

/* Returns whether the output ended in time. */
static bool output_read(int input, char *text, double deadline_s)
{
    for (size_t length = 0;;) {
        struct pollfd ready = {.fd = input, .events = POLLIN};
        double left_s = deadline_s - clock_steady_s();
        if (left_s <= 0 || poll(&ready, 1, (int)(left_s * 1000)) <= 0)
            return false;
        ssize_t got = read(input, text + length, OUTPUT_BYTES_MAX - length);
        if (got <= 0)
            return true;
        length += (size_t)got;
    }
}

static int child_finish(pid_t pid, const char *name, int input, char *text, double limit_s,
                        struct error *error)
{
    int status = 0;
    bool in_time = output_read(input, text, clock_steady_s() + limit_s);
    if (!in_time)
        kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    if (!in_time)
        return error_set(error, "%s gave no answer in %g s", name, limit_s);
    if (WIFSIGNALED(status))
        return error_set(error, "%s: %s", name, strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        return error_set(error, "%s failed: %.*s", name, (int)strcspn(text, "\n"), text);
    return 0;
}

char *capture_run(const char *const *argv, double limit_s, struct error *error)
{
    int ends[2];
    char *text = calloc(OUTPUT_BYTES_MAX + 1, 1);
    if (!text || pipe2(ends, O_CLOEXEC) != 0) {
        error_errno(error, "cannot run %s", argv[0]);
        free(text);
        return NULL;
    }
    pid_t pid = child_start(argv, ends[1]);
    if (pid < 0)
        error_errno(error, "cannot run %s", argv[0]);
    close(ends[1]);
    if (pid < 0 || child_finish(pid, basename(argv[0]), ends[0], text, limit_s, error) != 0) {
        free(text);
        text = NULL;
    }
    close(ends[0]);
    return text;
}
