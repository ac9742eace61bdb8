/* Job arrays in a summary. Their tasks share one request, so it must cover the neediest. */
#include "analysis/spread.h"
#include "analysis/summary_parts.h"
#include "common/array.h"
#include "common/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_OUTLIERS = 20,
    MOST_OPTIONS = 7,
    ARRAY_SHOWN = 4 /* columns, up to the request, which needs the room */
};

/* The task's present request, or less where its report calls that safe for the same CPUs. */
static struct need need_as_shaped(const struct report *report, bool reshaped)
{
    static const struct {
        const char *option, *asked, *used;
    } forms[] = {
        {"--mem-per-gpu", "job.memory_per_gpu_bytes", "memory.need_per_gpu_bytes"},
        {"--mem-per-cpu", "job.memory_per_cpu_bytes", "memory.need_per_cpu_bytes"},
        {"--mem", "summary.memory_limit_bytes", "memory.need_bytes"},
    };
    size_t form = 0;
    while (form + 1 < COUNT(forms) && !(report_number(report, forms[form].asked) > 0))
        form++;
    struct need need = {.memory_option = forms[form].option,
                        .memory_bytes = report_number(report, forms[form].asked),
                        .time_s = report_number(report, "job.time_limit_s"),
                        .partly_known = !(report_number(report, "advice.may_shrink") > 0)};
    double headroom =
        report_number(report, "advice.memory_bytes") / report_number(report, "memory.need_bytes");
    if (!reshaped) {
        need.memory_bytes =
            fmin(need.memory_bytes, headroom * report_number(report, forms[form].used));
        need.time_s = fmin(need.time_s, report_number(report, "advice.time_s"));
    }
    return need;
}

struct need need_read(struct draft *draft, const struct report *report)
{
    size_t count, shape_count = 0;
    const char *const *options = report_suggestions(report, &count);
    const char *shape[MOST_OPTIONS - 2];
    double memory_bytes = NAN, time_s = NAN;
    struct error ignored;
    for (size_t i = 0; i < count; i++) {
        const char *value = strchr(options[i], '=');
        if (value && !strncmp(options[i], "--mem", 5))
            units_parse_size(value + 1, &memory_bytes, &ignored);
        else if (value && !strncmp(options[i], "--time=", 7))
            units_parse_time(value + 1, &time_s, &ignored);
        else if (shape_count < COUNT(shape))
            shape[shape_count++] = options[i];
    }
    struct need need = need_as_shaped(report, shape_count > 0);
    need.shape = draft_join(draft, shape, shape_count);
    need.memory_bytes = isnan(memory_bytes) ? need.memory_bytes : memory_bytes;
    need.time_s = isnan(time_s) ? need.time_s : time_s;
    return need;
}

/* Unknown for one task is unknown for all. */
static double larger_or_unknown(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

/* CPUs and partition change only if every task wants the same change. Memory and time that suit a
 * task with fewer CPUs also cover it with those that it had. */
static size_t request_make(struct draft *draft, struct summary_job *const *tasks, size_t count,
                           const char *options[MOST_OPTIONS])
{
    struct need all = tasks[0]->need;
    for (size_t i = 1; i < count; i++) {
        const struct need *need = &tasks[i]->need;
        bool same_form = !strcmp(all.memory_option, need->memory_option);
        all.shape = strcmp(all.shape, need->shape) ? "" : all.shape;
        all.memory_bytes =
            same_form ? larger_or_unknown(all.memory_bytes, need->memory_bytes) : NAN;
        all.time_s = larger_or_unknown(all.time_s, need->time_s);
    }
    size_t used = 0;
    for (const char *rest = all.shape; *rest && used + 2 < MOST_OPTIONS; rest += *rest == ' ') {
        int length = (int)strcspn(rest, " ");
        options[used++] = draft_text(draft, "%.*s", length, rest);
        rest += length;
    }
    if (all.memory_bytes > 0)
        options[used++] =
            draft_text(draft, "%s=%s", all.memory_option, units_slurm_size(all.memory_bytes).text);
    if (all.time_s > 0)
        options[used++] = draft_text(draft, "--time=%s", units_slurm_time(all.time_s).text);
    return used;
}

static const struct term task_terms[] = {
    TERM("id", "Task", "text"),
    TERM("elapsed_s", "Elapsed time", "s"),
    TERM("cpu_s", "CPU time", "s"),
    TERM("cpu_use", "CPU use", "share"),
    TERM("memory_peak_bytes", "Peak memory", "bytes"),
    TERM("gpu_use", "GPU use", "share"),
    TERM("state", "State", "text"),
};
static const int task_columns[COUNT(task_terms)] = {
    JOB_ID, JOB_ELAPSED, JOB_CPU_TIME, JOB_CPU_USE, JOB_MEMORY_PEAK, JOB_GPU_USE, JOB_STATE};

static void spread_add(struct draft *draft, struct summary_job *const *tasks, size_t count)
{
    static const char *const telling[] = {"elapsed_s", "cpu_use", "memory_peak_bytes", "gpu_use",
                                          NULL};
    const size_t width = COUNT(task_terms);
    struct value *cells = draft_allocate(draft, count * width, sizeof *cells);
    struct value *spread =
        draft_table(draft, (struct digest_table){"Spread over the array's tasks",
                                                 {"spread", task_terms, width, SPREAD_ROWS, NULL},
                                                 width - 1});
    for (size_t i = 0; cells && i < count * width; i++)
        cells[i] = tasks[i / width]->cells[task_columns[i % width]];
    const struct table all = {"tasks", task_terms, width, count, cells};
    if ((draft->failed |= !cells || !spread || spread_fill(&all, spread) < 0))
        return;
    size_t rows[MOST_OUTLIERS], found = spread_outliers(&all, spread, telling, rows, MOST_OUTLIERS);
    size_t shown = found < MOST_OUTLIERS ? found : MOST_OUTLIERS;
    draft_figure(draft, "total.outliers", "Tasks that stand out", "count", NUMBER((double)found));
    struct value *outliers =
        draft_table(draft, (struct digest_table){shown < found ? "Tasks that stand out most"
                                                               : "Tasks that stand out",
                                                 {"outliers", task_terms, width, shown, NULL},
                                                 width});
    for (size_t i = 0; outliers && i < shown; i++)
        memcpy(outliers + i * width, cells + rows[i] * width, width * sizeof *cells);
}

static void single_add(struct draft *draft, struct summary_job *const *tasks, size_t count)
{
    const char *options[MOST_OPTIONS];
    size_t used = request_make(draft, tasks, count, options), partly_known = 0;
    for (size_t i = 0; i < used; i++)
        draft_suggest(draft, options[i]);
    for (size_t i = 0; i < count; i++)
        partly_known += tasks[i]->need.partly_known;
    if (used && partly_known)
        draft->digest.verdict = draft_text(
            draft,
            "%s %zu of the tasks failed or %s not fully measured, so the request below is no "
            "smaller than before, and may still be too small.",
            draft->digest.verdict, partly_known, partly_known == 1 ? "was" : "were");
    spread_add(draft, tasks, count);
}

static int array_order(const struct summary_job *a, const struct summary_job *b)
{
    int order = value_order(a->cells[JOB_ARRAY], b->cells[JOB_ARRAY]);
    if (!order)
        order = value_order(a->cells[JOB_CLUSTER], b->cells[JOB_CLUSTER]);
    return order ? order : value_order(a->cells[JOB_USER], b->cells[JOB_USER]);
}

static int task_order(const void *first, const void *second)
{
    const struct summary_job *a = *(void *const *)first, *b = *(void *const *)second;
    int order = array_order(a, b);
    return order ? order : value_order(a->cells[JOB_ID], b->cells[JOB_ID]);
}

static const struct term array_terms[] = {
    TERM("id", "Array", "text"),
    TERM("tasks", "Tasks", "count"),
    TERM("completed", "Completed", "count"),
    TERM("suggested_sbatch", "Fits every task", "text"),
    TERM("elapsed_most_s", "Longest task", "s"),
    TERM("memory_peak_bytes", "Peak memory", "bytes"),

};

static void array_row_fill(struct draft *draft, struct summary_job *const *tasks, size_t count,
                           struct value *cell)
{
    double completed = 0, elapsed_s = NAN, memory_bytes = NAN;
    for (size_t i = 0; i < count; i++) {
        completed += job_completed(tasks[i]);
        elapsed_s = fmax(elapsed_s, tasks[i]->cells[JOB_ELAPSED].number);
        memory_bytes = fmax(memory_bytes, tasks[i]->cells[JOB_MEMORY_PEAK].number);
    }
    const char *options[MOST_OPTIONS];
    size_t used = request_make(draft, tasks, count, options);
    *cell++ = TEXT(draft_text(draft, "%.0f", tasks[0]->cells[JOB_ARRAY].number));
    *cell++ = NUMBER((double)count);
    *cell++ = NUMBER(completed);
    *cell++ = TEXT(draft_join(draft, options, used));
    *cell++ = NUMBER(elapsed_s);
    *cell = NUMBER(memory_bytes);
}

void arrays_add(struct draft *draft, struct summary_job **jobs, size_t count)
{
    size_t tasks = 0, arrays = 0;
    qsort(jobs, count, sizeof(struct summary_job *), task_order);
    for (; tasks < count && !isnan(jobs[tasks]->cells[JOB_ARRAY].number); tasks++)
        arrays += !tasks || array_order(jobs[tasks - 1], jobs[tasks]);
    bool single = arrays == 1 && tasks == count;
    const size_t width = COUNT(array_terms);
    struct value *row = draft_table(
        draft,
        (struct digest_table){single ? "Array" : "Arrays (summarise one alone for its spread)",
                              {"arrays", array_terms, width, arrays, NULL},
                              ARRAY_SHOWN - single});
    for (size_t first = 0, end = 1; row && first < tasks; end++) {
        if (end < tasks && !array_order(jobs[first], jobs[end]))
            continue;
        array_row_fill(draft, jobs + first, end - first, row);
        row += width;
        first = end;
    }
    if (single)
        single_add(draft, jobs, count);
}
