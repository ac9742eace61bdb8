#include "cli/supervise.h"

#include "common/array.h"
#include "launch/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

/* Returns the child's pid. `failure` is then the errno of its exec, or 0. */
static pid_t command_start(char **command, struct step_link *link,
                           const struct step_options *options, const sigset_t *mask, int *failure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    pid_t pid = fork();
    if (pid == 0) {
        step_start_sampler(link, options, environ);
        step_announce_task(link, 0, 0, command[0]);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command);
        _exit(write(ends[1], &errno, sizeof errno) < 0 ? EXIT_OWN_FAILURE : EXIT_NOT_FOUND);
    }
    close(ends[1]);
    if (pid > 0 && read(ends[0], failure, sizeof *failure) != sizeof *failure)
        *failure = 0;
    close(ends[0]);
    return pid;
}

static bool children_reap(pid_t command, struct step_link *link, struct supervision *outcome)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        outcome->end_s = clock_steady_s();
        step_report_reaped(link, pid == command ? 0 : -1, pid, status, pid == command);
        if (pid == command) {
            outcome->status = status;
            return true;
        }
    }
    return false;
}

static void command_await(pid_t command, struct step_link *link, const sigset_t *watched,
                          struct supervision *outcome)
{
    sigset_t received;
    sigemptyset(&received);
    for (siginfo_t info = {0}; !children_reap(command, link, outcome);) {
        int number = sigwaitinfo(watched, &info);
        if (number <= 0 || number == SIGCHLD)
            continue;
        sigaddset(&received, number);
        /* What the terminal sends has reached the command by itself. */
        if (info.si_code != SI_KERNEL)
            kill(command, number);
    }
    int status = outcome->status;
    outcome->exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    outcome->was_interrupted = WIFSIGNALED(status) && sigismember(&received, WTERMSIG(status)) == 1;
}

int supervise(char **command, const struct step_options *options, struct supervision *outcome,
              struct error *error)
{
    struct step_link link;
    sigset_t watched, before;
    outcome->exit_code = EXIT_OWN_FAILURE;
    if (step_prepare(&link, 1) != 0)
        return error_errno(error, "cannot start the sampler");
    outcome->start_s = link.start_s;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < COUNT(passed); i++)
        sigaddset(&watched, passed[i]);
    sigprocmask(SIG_BLOCK, &watched, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    int failure = 0;
    pid_t pid = command_start(command, &link, options, &before, &failure);
    if (pid < 0) {
        failure = errno;
    } else {
        command_await(pid, &link, &watched, outcome);
        step_await_sampler(&link, outcome->fault, sizeof outcome->fault);
        step_rescue(&link, NULL, outcome->status);
    }
    step_close(&link);
    /* A reader of standard error that has gone must not cost the report. */
    signal(SIGPIPE, SIG_IGN);
    if (!failure)
        return 0;
    if (pid > 0)
        outcome->exit_code = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
    errno = failure;
    return error_errno(error, "cannot run %s", command[0]);
}

void supervise_pass_signal(const struct supervision *outcome)
{
    if (!WIFSIGNALED(outcome->status))
        return;
    int number = WTERMSIG(outcome->status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}
