#include "cli/judge.h"

#include "cli/job_file.h"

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
    struct job_file file;
    if (job_file_open(&file, job, judge->config, error) < 0)
        return NULL;
    struct report *report = report_open(file.path, judge->rules, error);
    /* The report keeps the file open, so a temporary one can go before a signal could leave it. */
    job_file_close(&file);
    return report;
}
