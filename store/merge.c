#include "store/merge.h"

#include "common/array.h"
#include "common/embed.h"
#include "store/marks.h"
#include "store/merge/merger.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

EMBED(finish_sql, "store/merge/finish.sql");
EMBED(gpus_sql, "store/merge/gpus.sql");

#define NODES_SHARE 0.45 /* of the time to the deadline; the rest is the caller's */

void merger_complain(struct merger *merger, const struct node *node, const char *format, ...)
{
    char text[sizeof merger->result->problem - 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Nodes that were left out make others look incomplete too. */
    if (node && merger->survey.hurried)
        return;
    WRITE(&merger->writer, "INSERT INTO note VALUES (?, 'parts', 'missing', ?)",
          NUMBER(node ? node->id : NAN), TEXT(text));
    merger->result->complete = false;
    if (merger->problem_count++ == 0)
        stpcpy(merger->result->problem, text);
}

void merger_cannot_read(struct merger *merger, const struct node *node, const char *what,
                        const char *name, int cause)
{
    merger->result->unread = true;
    merger_complain(merger, node, "%s %s cannot be read (%s)", what, name, strerror(cause));
}

static void choose_bins(struct merger *merger)
{
    const struct survey *survey = &merger->survey;
    if (isnan(survey->span_s))
        return;
    double fitting = survey->span_s / (survey->interval_s > 0 ? survey->interval_s : 1);
    int most = part_bins_most(survey->job->coarse ? INFINITY : (double)survey->node_count);
    merger->bins = (int)fmax(fmin(fitting, most), 1);
    merger->bin_s = survey->span_s / merger->bins;
    merger->result->coarsened =
        merger->bins < (int)fmin(fitting, part_bins_most((double)survey->node_count));
    if (merger->result->coarsened)
        WRITE(&merger->writer, "INSERT INTO note VALUES (NULL, 'slim', 'bound', ?)",
              TEXT("time series are coarse for a task of an array that did not ask for a report"));
}

static void write_step(struct merger *merger, const struct step *step)
{
    double launch_s = step->launcher && step->nodes_found > 0
                          ? step->start_s - step->asked_s - step->launcher->shift_s
                          : NAN;
    int tasks = step->tasks > step->tasks_found ? step->tasks : step->tasks_found;
    double exit_code = WIFEXITED(step->status) ? WEXITSTATUS(step->status) : 0;
    double signal = WIFSIGNALED(step->status) ? WTERMSIG(step->status) : 0;
    WRITE(&merger->writer,
          "INSERT INTO step (id, name, start_s, end_s, launch_s, nodes, tasks, exit_code, signal)"
          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          NUMBER(step->id), TEXT(step->name), NUMBER(step->start_s), NUMBER(step->end_s),
          NUMBER(launch_s), NUMBER(fmax(step->nodes, step->nodes_found)),
          NUMBER(tasks > 0 ? tasks : NAN), NUMBER(step->status < 0 ? NAN : exit_code),
          NUMBER(step->status < 0 ? NAN : signal));
}

static void write_steps(struct merger *merger)
{
    for (struct step *step = merger->survey.steps; step; step = step->hh.next) {
        write_step(merger, step);
        if (step->nodes_found > 0)
            merger->result->empty = false;
        if (survey_is_stillborn(&merger->survey, step)) {
            WRITE(&merger->writer,
                  "INSERT INTO note VALUES (NULL, 'parts', 'bound',"
                  " 'step ' || ? || ' began as the job ended, so what it needs was not measured')",
                  TEXT(step->name));
            continue;
        }
        if (step->nodes_found >= step->nodes)
            continue;
        merger->result->complete = merger->result->exhausted = false;
        struct step **listed =
            array_append(&merger->short_steps, &merger->short_step_count, sizeof(struct step *));
        if (listed)
            *listed = step;
        else
            writer_lack_memory(&merger->writer);
    }
}

static void merge_nodes(struct merger *merger)
{
    struct survey *survey = &merger->survey;
    int merged = 0;
    survey->pace = pace_start(survey->job->deadline_s, NODES_SHARE, survey->node_count);
    for (struct node *node = survey->nodes; node && !merger->writer.failed; node = node->hh.next) {
        if (node->launches_errno)
            merger_cannot_read(merger, NULL, "the record of steps from", node->name,
                               node->launches_errno);
        if (!node->id)
            continue;
        if (survey_has_time(survey, node))
            merger_merge_node(merger, node);
        else
            merger_leave_out_node(merger, node);
        merged += !node->left_out;
    }
    if (!survey->hurried)
        return;
    merger->result->unread = true;
    merger->problem_count = 0;
    merger_complain(merger, NULL, "only %d of %d nodes could be read in time", merged,
                    survey->node_count);
}

/* Where no node can be blamed, the step is named. */
static void complain_of_steps(struct merger *merger)
{
    if (merger->running || merger->short_step_count == 0 || merger->problem_count > 0)
        return;
    const struct step *step = merger->short_steps[0];
    char more[64] = "";
    if (merger->short_step_count > 1)
        snprintf(more, sizeof more, ", and so is some of %zu more", merger->short_step_count - 1);
    merger_complain(merger, NULL, "the data of step %s is missing from %d of its %d nodes%s",
                    step->name, step->nodes - step->nodes_found, step->nodes, more);
}

static void write_phases(struct merger *merger)
{
    const struct survey *survey = &merger->survey;
    double shift_s = survey->host->shift_s;
    struct marks marks;
    marks_read(survey->spool, survey->host->name, survey->start_time + shift_s, &marks);
    if (marks.read_errno)
        merger_cannot_read(merger, NULL, "the marks of", "phases", marks.read_errno);
    for (size_t i = 0; i < marks.count && merger->bins > 0; i++) {
        double from_s = fmax(marks.items[i].steady_s + shift_s, 0);
        double to_s = i + 1 < marks.count ? marks.items[i + 1].steady_s + shift_s : INFINITY;
        to_s = fmin(to_s, survey->span_s);
        if (to_s > from_s)
            WRITE(&merger->writer, "INSERT INTO phase VALUES (?, ?, ?)",
                  TEXT(marks.labels[marks.items[i].label]), NUMBER(from_s), NUMBER(to_s));
    }
    marks_free(&marks);
}

static void finish_job(struct merger *merger)
{
    struct merge_result *result = merger->result;
    double suspended_s = 0;
    for (int bin = 0; bin < merger->bins; bin++)
        suspended_s += merger->suspended_s[bin];
    suspended_s = fmin(suspended_s, merger->survey.span_s);
    result->exhausted &= !result->unread;
    result->empty &= !result->unread;
    result->elapsed_s = merger->survey.span_s - suspended_s;
    size_t length = strlen(result->problem);
    if (merger->problem_count > 1)
        snprintf(result->problem + length, sizeof result->problem - length,
                 ", as is that of %d more", merger->problem_count - 1);
    else if (!result->complete && length == 0)
        stpcpy(result->problem, "the job is still running");
    WRITE(&merger->writer, gpus_sql, TEXT("gpu"));
    WRITE(&merger->writer, finish_sql, NUMBER(merger->survey.start_time),
          NUMBER(merger->survey.span_s), NUMBER(suspended_s),
          NUMBER(merger->bins ? merger->bin_s : NAN), NUMBER(merger->bins),
          NUMBER(result->complete));
}

static int merge_all(struct merger *merger, struct error *error)
{
    struct writer *writer = &merger->writer;
    if (!writer_facts(writer, &merger->survey.job->facts))
        return writer->failed ? -1 : error_set(error, "the job's facts do not fit the schema");
    const char *is = "SELECT ? IN (kind, state) FROM job";
    merger->running = WRITE(writer, is, TEXT("RUNNING")) == 1;
    bool batch = WRITE(writer, is, TEXT("batch")) == 1;
    if (writer->failed || survey_take(&merger->survey, batch, error) < 0)
        return -1;
    survey_place(&merger->survey);
    choose_bins(merger);
    merger->result->complete = merger->result->exhausted = !merger->running;
    if (!(merger->suspended_s = calloc((size_t)merger->bins + 1, sizeof(double))))
        return error_set(error, "out of memory");
    writer_prepare_series(writer);
    write_steps(merger);
    merge_nodes(merger);
    complain_of_steps(merger);
    write_phases(merger);
    finish_job(merger);
    return writer_commit(writer);
}

int merge_spool(const char *spool, const struct merge_job *job, const char *path,
                struct merge_result *result, struct error *error)
{
    *result = (struct merge_result){.empty = true, .elapsed_s = NAN};
    struct merger merger = {.survey = {.spool = spool, .job = job}, .result = result};
    writer_open(&merger.writer, path, error);
    int status = merge_all(&merger, error);
    if (status < 0)
        result->complete = result->exhausted = false;
    if (status < 0 && merger.writer.database && !strstr(error->text, spool))
        error_set(error, "cannot write %s: %s", path, error->text);
    writer_close(&merger.writer);
    survey_free(&merger.survey);
    free(merger.short_steps);
    free(merger.suspended_s);
    return status;
}
