#include "cli/judge.h"

#include "cli/job_file.h"

#include <signal.h>
#include <unistd.h>

int judge_open(struct judge *judge, struct error *error)
{
    judge->config = config_open(NULL, error);
    judge->rules = judge->config ? rules_open(judge->config, error) : NULL;
    if (judge->rules)
        return 0;
    config_close(judge->config);
    return -1;
}

void judge_close(struct judge *judge)
{
    rules_close(judge->rules);
    config_close(judge->config);
}

struct report *judge_job(const struct judge *judge, const char *job, struct error *error)
{
    /* A running job's file is temporary. It goes once the report has it open, and Ctrl-C waits
     * until then. */
    sigset_t ending, before;
    sigemptyset(&ending);
    if (access(job, F_OK) < 0) {
        sigaddset(&ending, SIGINT);
        sigaddset(&ending, SIGHUP);
    }
    sigprocmask(SIG_BLOCK, &ending, &before);
    struct job_file file;
    struct report *report = NULL;
    if (job_file_open(&file, job, judge->config, error) == 0) {
        report = report_open(file.path, judge->rules, error);
        job_file_close(&file);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return report;
}
