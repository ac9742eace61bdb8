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
    struct report *report = NULL;
    if (job_file_open(&file, job, judge->config, error) == 0) {
        report = report_open(file.path, judge->rules, error);
        job_file_close(&file);
    }
    return report;
}
