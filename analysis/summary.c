#include "analysis/summary.h"

#include "analysis/summary_parts.h"
#include "common/array.h"
#include "common/plain.h"
#include "common/units.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct summary {
    struct draft draft;
    struct summary_job **jobs;
    size_t count;
};

static const struct listing_column columns[JOB_COLUMNS] = {
    [JOB_ID] = {TERM("id", "Job", "text"), "job.id"},
    [JOB_USER] = {TERM("user", "User", "text"), "job.user"},
    [JOB_NAME] = {TERM("name", "Name", "text"), "job.name"},
    [JOB_CPU_USE] = {TERM("cpu_use", "CPU use", "share"), "summary.cpu_use"},
    [JOB_MEMORY_USE] = {TERM("memory_use", "Memory use", "share"), "summary.memory_use"},
    [JOB_WASTED] = {TERM("wasted_core_hours", "Wasted core-h", "core-hours"), "account.wasted"},
    [JOB_MAIN_PROBLEM] = {TERM("main_problem", "Main problem", "text"), NULL},
    [JOB_STATE] = {TERM("state", "State", "text"), "job.state"},
    [JOB_EXIT_CODE] = {TERM("exit_code", "Exit code", "count"), "job.exit_code"},
    [JOB_ACCOUNT] = {TERM("account", "Account", "text"), "job.account"},
    [JOB_PARTITION] = {TERM("partition", "Partition", "text"), "job.partition"},
    [JOB_CLUSTER] = {TERM("cluster", "Cluster", "text"), "job.cluster"},
    [JOB_ARRAY] = {TERM("array_job_id", "Array", "count"), "job.array_job_id"},
    [JOB_START] = {TERM("start_time", "Started", "time"), "job.start_time"},
    [JOB_ELAPSED] = {TERM("elapsed_s", "Elapsed time", "s"), "job.elapsed_s"},
    [JOB_TIME_LIMIT] = {TERM("time_limit_s", "Time limit", "s"), "job.time_limit_s"},
    [JOB_NODES] = {TERM("nodes", "Nodes", "count"), "job.nodes"},
    [JOB_CORES] = {TERM("cores", "Cores", "count"), "summary.cores"},
    [JOB_GPUS] = {TERM("gpus", "GPUs", "count"), "gpu.count"},
    [JOB_CORE_HOURS] = {TERM("core_hours", "Core-hours", "core-hours"), "summary.core_hours"},
    [JOB_CPU_TIME] = {TERM("cpu_s", "CPU time", "s"), "summary.cpu_s"},
    [JOB_MEMORY_PEAK] = {TERM("memory_peak_bytes", "Peak memory", "bytes"),
                         "summary.memory_peak_bytes"},
    [JOB_MEMORY_LIMIT] = {TERM("memory_limit_bytes", "Memory limit", "bytes"),
                          "summary.memory_limit_bytes"},
    [JOB_GPU_USE] = {TERM("gpu_use", "GPU use", "share"), "gpu.use"},
    [JOB_ENERGY] = {TERM("energy_kwh", "Energy", "kWh"), "energy.total_kwh"},
    [JOB_FINDINGS] = {TERM("findings", "Findings", "text"), NULL},
    [JOB_SUGGESTED] = {TERM("suggested_sbatch", "Suggested options", "text"), NULL},
    [JOB_FILE] = {TERM("file", "File", "text"), NULL},
};

int value_order(struct value a, struct value b)
{
    if (a.text && b.text)
        return strverscmp(a.text, b.text);
    if (!isnan(a.number) && !isnan(b.number))
        return (a.number > b.number) - (a.number < b.number);
    /* Numbers, then text, then nothing. */
    return (isnan(a.number) + (isnan(a.number) && !a.text)) -
           (isnan(b.number) + (isnan(b.number) && !b.text));
}

double sum_known(double sum, double number)
{
    if (isnan(number))
        return sum;
    return isnan(sum) ? number : sum + number;
}

bool job_completed(const struct summary_job *job)
{
    return !value_order(job->cells[JOB_STATE], TEXT("COMPLETED"));
}

struct summary *summary_open(void)
{
    return calloc(1, sizeof(struct summary));
}

void summary_close(struct summary *summary)
{
    if (!summary)
        return;
    draft_free(&summary->draft);
    free(summary->jobs);
    free(summary);
}

static void findings_copy(struct draft *draft, const struct report *report, struct summary_job *job)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    job->finding_ids = draft_allocate(draft, count, sizeof *job->finding_ids);
    job->finding_costs = draft_allocate(draft, count, sizeof *job->finding_costs);
    if (!job->finding_ids || !job->finding_costs)
        return;
    for (size_t i = 0; i < count; i++) {
        job->finding_ids[i] = draft_text(draft, "%s", findings[i].id);
        job->finding_costs[i] = findings[i].cost_core_hours;
    }
    job->finding_count = count;
    /* An early end matters most, unless a finding says why it came. */
    bool explained = count && !strcmp(findings->severity, "critical");
    job->cells[JOB_MAIN_PROBLEM].text =
        job_completed(job) || explained ? job->finding_ids[0] : job->cells[JOB_STATE].text;
    job->cells[JOB_FINDINGS].text = listing_findings(draft, report);
}

void summary_add(struct summary *summary, const struct report *report, const char *path)
{
    struct draft *draft = &summary->draft;
    struct summary_job *job = draft_allocate(draft, 1, sizeof *job);
    struct summary_job **slot =
        job ? array_append(&summary->jobs, &summary->count, sizeof(struct summary_job *)) : NULL;
    if (!slot) {
        draft->failed = true;
        return;
    }
    *slot = job;
    listing_fill(draft, columns, JOB_COLUMNS, report, job->cells);
    findings_copy(draft, report, job);
    char plain[PATH_MAX];
    job->cells[JOB_FILE].text = draft_text(draft, "%s", plain_copy(plain, sizeof plain, path));
    size_t count;
    const char *const *options = report_suggestions(report, &count);
    job->cells[JOB_SUGGESTED].text = draft_join(draft, options, count);
    if (!isnan(job->cells[JOB_ARRAY].number))
        job->need = need_read(draft, report);
}

static int identity_order(const struct summary_job *a, const struct summary_job *b)
{
    static const int identity[] = {JOB_ID, JOB_CLUSTER, JOB_USER, JOB_START, JOB_ELAPSED};
    int order = 0;
    for (size_t i = 0; i < COUNT(identity) && !order; i++)
        order = value_order(a->cells[identity[i]], b->cells[identity[i]]);
    return order;
}

/* Copies of one job waste the same, and so become neighbours. */
static int waste_order(const void *first, const void *second)
{
    const struct summary_job *a = *(void *const *)first, *b = *(void *const *)second;
    int order =
        value_order(NUMBER(-a->cells[JOB_WASTED].number), NUMBER(-b->cells[JOB_WASTED].number));
    if (!order)
        order = identity_order(a, b);
    return order ? order : value_order(a->cells[JOB_FILE], b->cells[JOB_FILE]);
}

static void overview_add(struct draft *draft, struct summary_job *const *jobs, size_t count)
{
    double core_hours = NAN, wasted = NAN, kwh = NAN;
    size_t flagged = 0, completed = 0;
    for (size_t i = 0; i < count; i++) {
        core_hours = sum_known(core_hours, jobs[i]->cells[JOB_CORE_HOURS].number);
        wasted = sum_known(wasted, jobs[i]->cells[JOB_WASTED].number);
        kwh = sum_known(kwh, jobs[i]->cells[JOB_ENERGY].number);
        flagged += jobs[i]->finding_count > 0;
        completed += job_completed(jobs[i]);
    }
    draft_figure(draft, "total.jobs", "Jobs", "count", NUMBER((double)count));
    draft_figure(draft, "total.completed", "Completed", "count", NUMBER((double)completed));
    draft_figure(draft, "total.with_findings", "With findings", "count", NUMBER((double)flagged));
    draft_figure(draft, "total.core_hours", "Allocated", "core-hours", NUMBER(core_hours));
    draft_figure(draft, "total.wasted_core_hours", "Wasted", "core-hours", NUMBER(wasted));
    draft_figure(draft, "total.energy_kwh", "Measured energy", "kWh", NUMBER(kwh));
    draft->digest.title =
        draft_text(draft, "profit summary of %zu job%s", count, count == 1 ? "" : "s");
    draft->digest.verdict = "How much was wasted is not known.";
    if (isfinite(wasted / core_hours))
        draft->digest.verdict = draft_text(draft, "%s of the %s allocated was wasted.",
                                           units_format(wasted / core_hours, "share").text,
                                           units_format(core_hours, "core-hours").text);
}

const struct digest *summary_digest(struct summary *summary, size_t unreadable, struct error *error)
{
    struct draft *draft = &summary->draft;
    struct summary_job **jobs = summary->jobs;
    size_t count = 0;
    if (draft->failed)
        return draft_finish(draft, error);
    qsort(jobs, summary->count, sizeof(struct summary_job *), waste_order);
    for (size_t i = 0; i < summary->count; i++)
        if (!count || identity_order(jobs[count - 1], jobs[i]))
            jobs[count++] = jobs[i];
    struct value *cells = listing_table(draft, "Jobs, the most wasteful first", columns,
                                        JOB_COLUMNS, JOB_MAIN_PROBLEM + 1, count);
    for (size_t i = 0; cells && i < count; i++)
        memcpy(cells + i * JOB_COLUMNS, jobs[i]->cells, JOB_COLUMNS * sizeof *cells);
    overview_add(draft, jobs, count);
    if (unreadable)
        draft_figure(draft, "total.unreadable", "Unreadable, skipped", "count",
                     NUMBER((double)unreadable));
    totals_add(draft, jobs, count);
    arrays_add(draft, jobs, count);
    return draft_finish(draft, error);
}
