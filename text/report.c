/* The text report's first screens, which say all that most readers need, and the brief. */
#include "text/sections.h"
#include "text/text.h"
#include "text/width.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BRIEF_LINES = 11,
    NODE_LIST_COLUMNS = 160
};

enum style severity_style(const char *severity)
{
    if (!strcmp(severity, "critical"))
        return STYLE_RED;
    return strcmp(severity, "warning") ? STYLE_CYAN : STYLE_YELLOW;
}

struct formatted figure_show(const struct report *report, const char *name)
{
    const struct figure *figure = report_figure(report, name);
    return figure ? units_format(figure->value.number, figure->term.unit) : units_format(NAN, "");
}

void section_title(const struct page *page, const struct report *report, const char *lead)
{
    const char *id = report_text(report, "job.id"), *name = report_text(report, "job.name");
    char title[256];
    int used = snprintf(title, sizeof title, "%s %s", lead, width_fit(id ? id : "?", 24).text);
    if (name)
        snprintf(title + used, sizeof title - (size_t)used, " (%s)",
                 width_fit(name, PAGE_COLUMNS - width_of(title) - 3).text);
    page_wrap(page, STYLE_BOLD, "", title);
}

static void finding_write(const struct page *page, const struct finding *finding, size_t number)
{
    char lead[32];
    int indent = snprintf(lead, sizeof lead, "%zu. ", number);
    fputc('\n', page->out);
    page_wrapf(page, severity_style(finding->severity), lead, "%s: %s", finding->severity,
               finding->title);
    const char *const parts[][2] = {
        {"", finding->text}, {"Cost: ", finding->cost}, {"Do:   ", finding->advice}};
    for (size_t i = 0; i < 3; i++) {
        snprintf(lead, sizeof lead, "%*s%s", indent, "", parts[i][0]);
        if (parts[i][1] && *parts[i][1])
            page_wrap(page, STYLE_PLAIN, lead, parts[i][1]);
    }
    snprintf(lead, sizeof lead, "%*sMore: ", indent, "");
    page_wrapf(page, STYLE_DIM, lead, "profit explain %s", finding->id);
}

/* The tasks of an array share one request, which one task's report cannot choose. */
static bool is_array_task(const struct report *report)
{
    return report_number(report, "job.array_job_id") > 0;
}

static void array_hint_write(const struct page *page, const struct report *report, const char *lead)
{
    if (is_array_task(report))
        page_wrapf(page, STYLE_PLAIN, lead, "For the whole array: profit summary %.0f",
                   report_number(report, "job.array_job_id"));
}

static void advice_write(const struct page *page, const struct report *report)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    fputc('\n', page->out);
    page_wrap(page, STYLE_BOLD, "", report_verdict(report));
    for (size_t i = 0; i < count; i++)
        finding_write(page, &findings[i], i + 1);
    const char *const *options = report_suggestions(report, &count);
    if (!count)
        return;
    const char *kind = report_text(report, "job.kind");
    fputc('\n', page->out);
    if (kind && (!strcmp(kind, "srun") || !strcmp(kind, "salloc"))) {
        page_wrapf(page, STYLE_BOLD, "", "Next time, add to your %s options:", kind);
        for (size_t i = 0; i < count; i++)
            page_wrap(page, STYLE_GREEN, "  ", options[i]);
    } else {
        page_wrap(page, STYLE_BOLD, "",
                  is_array_task(report) ? "This would fit this task, but perhaps not the others:"
                                        : "Next time, put this after your script's #SBATCH lines:");
        page_options(page, options, count);
        array_hint_write(page, report, "");
    }
}

static bool is_positive(const struct report *report, const char *name)
{
    return report_number(report, name) > 0;
}

/* "USED of AVAILABLE", with as much as is known. */
static void use_write(const struct page *page, const struct report *report, const char *label,
                      const char *used, const char *available, double share)
{
    char remark[128];
    if (isfinite(report_number(report, used)) && is_positive(report, available))
        snprintf(remark, sizeof remark, "%s of %s", figure_show(report, used).text,
                 figure_show(report, available).text);
    else
        snprintf(remark, sizeof remark, "%s", figure_show(report, used).text);
    page_bar(page, label, share, remark);
}

static void busy_write(const struct page *page, const char *label, double share, double busy,
                       double available, const char *noun)
{
    char remark[128] = "not measured";
    if (isfinite(busy))
        snprintf(remark, sizeof remark, "%s of %s %s%s", units_format(busy, "count").text,
                 units_format(available, "count").text, noun, available == 1 ? "" : "s");
    page_bar(page, label, share, remark);
}

void section_usage(const struct page *page, const struct report *report)
{
    double busy = report_number(report, "summary.cores_used");
    double threads_use = report_number(report, "summary.hyperthread_use");
    bool several = report_number(report, "job.nodes") > 1;
    use_write(page, report, "Time", "job.elapsed_s", "job.time_limit_s",
              report_number(report, "summary.time_use"));
    double unmeasured = fmax(0, report_number(report, "account.unmeasured") /
                                    report_number(report, "account.total"));
    busy_write(page, "CPU", report_number(report, "summary.cpu_use"), busy,
               (1 - unmeasured) * report_number(report, "summary.cores"),
               unmeasured > 0.001 ? "measured core" : "core");
    if (isfinite(threads_use))
        busy_write(page, "Hyperthreads", threads_use, busy,
                   (1 - unmeasured) * report_number(report, "job.cpus"), "thread");
    use_write(page, report, several ? "Peak memory of a node" : "Peak memory",
              "summary.memory_peak_bytes", "summary.memory_limit_bytes",
              report_number(report, "summary.memory_peak_bytes") /
                  report_number(report, "summary.memory_limit_bytes"));
    if (is_positive(report, "hardware.swap_bytes") ||
        is_positive(report, "summary.swap_peak_bytes"))
        use_write(page, report, "Peak swap", "summary.swap_peak_bytes", "hardware.swap_bytes",
                  report_number(report, "summary.swap_peak_bytes") /
                      report_number(report, "hardware.swap_bytes"));
    if (!is_positive(report, "gpu.count"))
        return;
    double gpu_use = report_number(report, "gpu.use"), gpus = report_number(report, "gpu.measured");
    busy_write(page, "GPU", gpu_use, gpu_use * gpus, gpus, "GPU");
    use_write(page, report, "Peak GPU memory", "gpu.memory_peak_bytes", "gpu.capacity_bytes",
              report_number(report, "gpu.memory_peak_bytes") /
                  report_number(report, "gpu.capacity_bytes"));
}

struct phrase {
    const char *figure, *before, *after;
};

/* Joins those of `phrases` whose figure is known and not zero. An `after` that ends in "s" loses it
 * after a 1. */
static void phrases_write(const struct page *page, const struct report *report, const char *label,
                          const struct phrase *phrases)
{
    char text[1024] = "";
    for (size_t used = 0; phrases->figure && used < sizeof text; phrases++) {
        const char *words = report_text(report, phrases->figure);
        if (!words && !is_positive(report, phrases->figure))
            continue;
        int length = (int)strlen(phrases->after);
        length -= length && phrases->after[length - 1] == 's' &&
                  report_number(report, phrases->figure) == 1;
        used += (size_t)snprintf(
            text + used, sizeof text - used, "%s%s%s%.*s", used ? ", " : "", phrases->before,
            width_fit(words ? words : figure_show(report, phrases->figure).text, NODE_LIST_COLUMNS)
                .text,
            length, phrases->after);
    }
    page_pair(page, label, text);
}

static void job_write(const struct page *page, const struct report *report)
{
    static const struct {
        const char *label;
        struct phrase phrases[9];
    } lines[] = {
        {"Job", {{"job.id", "", ""}, {"job.name", "", ""}}},
        {"User", {{"job.user", "", ""}, {"job.account", "account ", ""}}},
        {"State",
         {{"job.state", "", ""},
          {"job.exit_code", "exit code ", ""},
          {"job.signal", "signal ", ""},
          {"job.failed_steps", "", " failed steps"}}},
        {"Partition",
         {{"job.partition", "", ""}, {"job.qos", "QOS ", ""}, {"job.cluster", "cluster ", ""}}},
        {"Allocation",
         {{"job.nodes", "", " nodes"},
          {"job.cpus", "", " CPUs"},
          {"job.gpus", "", " GPUs"},
          {"job.tasks", "", " tasks"},
          {"job.memory_per_node_bytes", "", " a node"},
          {"job.memory_per_cpu_bytes", "", " a CPU"},
          {"job.memory_per_gpu_bytes", "", " a GPU"}}},
        {"Node list", {{"job.node_list", "", ""}}},
        {"Processor", {{"hardware.cpu_model", "", ""}}},
        {"A whole node",
         {{"hardware.sockets", "", " sockets"},
          {"hardware.cores", "", " cores"},
          {"hardware.threads", "", " threads"},
          {"hardware.memory_bytes", "", ""}}},
        {"Time",
         {{"job.elapsed_s", "", " elapsed"},
          {"job.time_limit_s", "", " requested"},

          {"job.suspended_s", "", " suspended"}}},
        {"Submitted", {{"job.submit_time", "", ""}}},
        {"Started", {{"job.start_time", "", ""}, {"job.queue_s", "after ", " in the queue"}}},
    };
    page_heading(page, "Job");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        phrases_write(page, report, lines[i].label, lines[i].phrases);
    const char *state = report_text(report, "job.state");
    phrases_write(page, report, state && !strcmp(state, "RUNNING") ? "Measured until" : "Ended",
                  (const struct phrase[]){{"job.end_time", "", ""}, {0}});
}

void text_write(struct report *report, const struct config *config, bool colour, FILE *out)
{
    const struct page page = {out, colour};
    const char *site = config_text(config, "site", "name");
    const char *help = config_text(config, "site", "help");
    section_title(&page, report, "profit report on job");
    if (site)
        page_wrap(&page, STYLE_PLAIN, "", site);
    advice_write(&page, report);
    page_heading(&page, "Used of what the job had");
    section_usage(&page, report);
    job_write(&page, report);
    section_details(&page, report);
    if (help) {
        fputc('\n', out);
        page_wrap(&page, STYLE_PLAIN, "Questions? ", help);
    }
}

static void brief_use_write(const struct page *page, const struct report *report)
{
    static const struct {
        const char *label, *amount, *share;
    } parts[] = {{"CPU", "summary.cores_used", "summary.cpu_use"},
                 {"GPU", "gpu.use", NULL},
                 {"memory", "summary.memory_peak_bytes", "summary.memory_use"},
                 {"time", "job.elapsed_s", "summary.time_use"}};
    char text[512] = "";
    size_t used = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (isnan(report_number(report, parts[i].amount)))
            continue;
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s %s", used ? ", " : "",
                                 parts[i].label, figure_show(report, parts[i].amount).text);
        if (parts[i].share && isfinite(report_number(report, parts[i].share)))
            used += (size_t)snprintf(text + used, sizeof text - used, " (%s)",
                                     figure_show(report, parts[i].share).text);
    }
    if (used)
        page_wrap(page, STYLE_PLAIN, "  Used: ", text);
}

/* The first `explained` findings come with their text, and the first `named` with their title. */
static void brief_write(const struct page *page, const struct report *report, size_t explained,
                        size_t named)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    section_title(page, report, "profit: job");
    page_wrap(page, STYLE_PLAIN, "  ", width_fit(report_verdict(report), 200).text);
    brief_use_write(page, report);
    for (size_t i = 0; i < count && i < named; i++)
        page_wrapf(page, STYLE_PLAIN, "  - ", "%s: %s", findings[i].severity,
                   i < explained ? findings[i].text : findings[i].title);
    if (count > named)
        page_wrapf(page, STYLE_PLAIN, "  - ", "%zu more in the report", count - named);
    char text[256] = "";
    const char *const *options = report_suggestions(report, &count);
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? " " : "", options[i]);
    if (!count)
        return;
    page_wrap(page, STYLE_PLAIN,
              is_array_task(report) ? "  Fits this task: " : "  Next time: ", text);
    array_hint_write(page, report, "  ");
}

void text_write_brief(struct report *report, FILE *out)
{
    /* From the fullest form to the shortest; the first that fits is taken. */
    static const size_t forms[][2] = {{4, 4}, {2, 5}, {1, 5}, {1, 2}, {0, 4}, {0, 2}, {0, 0}};
    const size_t last = sizeof forms / sizeof *forms - 1;
    for (size_t form = 0; form <= last; form++) {
        char *text = NULL;
        size_t size = 0, lines = 0;
        FILE *trial = open_memstream(&text, &size);
        if (!trial)
            return;
        brief_write(&(struct page){trial, false}, report, forms[form][0], forms[form][1]);
        fclose(trial);
        size_t fitting = 0;
        while (fitting < size && lines < BRIEF_LINES)
            lines += text[fitting++] == '\n';
        if (fitting == size || form == last) {
            fwrite(text, 1, fitting, out);
            form = last;
        }
        free(text);
    }
}
