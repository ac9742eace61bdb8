/* The first page's bars. A bar that a finding is about takes that finding's colour and number. */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "common/units.h"
#include "pdf/panels.h"

#include <math.h>
#include <string.h>

#define ROW_HEIGHT 16.5
#define LABEL_WIDTH 80.0
#define SHARE_WIDTH 42.0
#define DETAIL_WIDTH 178.0
#define BADGE_WIDTH 18.0

static const struct gauge {
    const char *label, *share, *used, *given;
    const char *between, *after;
    const char *findings; /* their ids, each between spaces */
    bool always;          /* shown even if it was not measured */
} gauges[] = {
    {"Time", "summary.time_use", "job.elapsed_s", "job.time_limit_s", " of ", "",
     " time-limit time-overrequest ", true},
    {"CPU", "summary.cpu_use", "summary.cores_used", "summary.cores", " busy of ", " on average",
     " low-cpu serial-job idle-node idle-phase bad-binding oversubscribed io-wait ", true},
    {"Useful CPU time", "account.productive_share", NULL, NULL, "",
     "computing, not idle or waiting",
     " load-imbalance mpi-wait openmp-wait system-time short-steps ", false},
    {"Hyperthreads", "summary.hyperthread_use", NULL, NULL, "", "unused ones are no waste", "",
     false},
    {"Memory", "summary.memory_use", "summary.memory_peak_bytes", "summary.memory_limit_bytes",
     " of ", " at the peak",
     " out-of-memory memory-near-limit memory-growth memory-overrequest smaller-partition ", true},
    {"Swap", NULL, "summary.swap_peak_bytes", "hardware.swap_bytes", " of ", " at the peak",
     " swapping ", false},
    {"GPU", "gpu.use", "gpu.used", "gpu.count", " of ", " GPUs used",
     " gpu-unused gpu-partly-used gpu-low gpu-starved ", false},
    {"GPU memory", "gpu.memory_use", "gpu.memory_peak_bytes", "gpu.capacity_bytes", " of ",
     " at the peak", " gpu-memory-low ", false},
};

static const struct figure *known_figure(struct document *document, const struct report *report,
                                         const char *name)
{
    const struct figure *figure = name ? report_figure(report, name) : NULL;
    if (!figure || !isfinite(figure->value.number))
        return NULL;
    document_define(document, &figure->term);
    return figure;
}

static struct phrase detail_make(const struct gauge *gauge, const struct figure *used,
                                 const struct figure *given)
{
    if (!used)
        return phrase("%s", gauge->used ? "not measured" : gauge->after);
    struct formatted amount = units_format(used->value.number, used->term.unit);
    if (!given)
        return phrase("%s%s, no limit known", amount.text, gauge->after);
    return phrase("%s%s%s%s", amount.text, gauge->between,
                  units_format(given->value.number, given->term.unit).text, gauge->after);
}

static struct box row_open(struct document *document, const char *label, double share,
                           const char *detail)
{
    struct canvas *canvas = document->canvas;
    struct box row = document_take(document, ROW_HEIGHT);
    double detail_x = row.x + row.width - DETAIL_WIDTH;
    double share_x = detail_x - BADGE_WIDTH - 4 - SHARE_WIDTH;
    typeset_line(canvas, (struct box){row.x, row.y, LABEL_WIDTH, row.height}, STYLE_BODY, LEFT,
                 label);
    if (isfinite(share))
        typeset_line(canvas, (struct box){share_x, row.y, SHARE_WIDTH, row.height},
                     (struct style){FACE_BOLD, 9.5, INK}, RIGHT, units_format(share, "share").text);
    typeset_line(canvas, (struct box){detail_x, row.y, DETAIL_WIDTH, row.height},
                 (struct style){FACE_REGULAR, 8, INK}, LEFT, detail);
    return (struct box){row.x + LABEL_WIDTH, row.y + 3, share_x - row.x - LABEL_WIDTH,
                        row.height - 6};
}

/* Returns the colour of the first finding among `ids`, after putting its number beside `bar`. */
static unsigned finding_mark(struct canvas *canvas, const struct report *report, struct box bar,
                             const char *ids)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    for (size_t i = 0; i < count; i++) {
        if (!strstr(ids, phrase(" %s ", findings[i].id).text))
            continue;
        enum tone tone = tone_of_severity(findings[i].severity);
        struct point centre = {bar.x + bar.width + SHARE_WIDTH + 2 + BADGE_WIDTH / 2,
                               bar.y + bar.height / 2};
        badge_draw(canvas, centre, tone, phrase("%zu", i + 1).text);
        return tone_colour(tone);
    }
    return BLUE;
}

static void gauge_draw(struct document *document, const struct report *report,
                       const struct gauge *gauge)
{
    bool shown = gauge->share ? isfinite(report_number(report, gauge->share))
                              : report_number(report, gauge->used) > 0;
    if (!shown && !gauge->always)
        return;
    const struct figure *ratio = known_figure(document, report, gauge->share);
    const struct figure *used = known_figure(document, report, gauge->used);
    const struct figure *given = known_figure(document, report, gauge->given);
    double share = ratio ? ratio->value.number : NAN;
    if (!gauge->share && used && given)
        share = used->value.number / given->value.number;

    struct box bar = row_open(document, gauge->label, share, detail_make(gauge, used, given).text);
    unsigned colour = finding_mark(document->canvas, report, bar, gauge->findings);
    if (!isfinite(share)) {
        double y = bar.y + bar.height / 2;
        canvas_line(document->canvas, (struct point){bar.x, y},
                    (struct point){bar.x + bar.width, y}, (struct pen){RULE, 0.8, DOTTED});
        return;
    }
    canvas_fill(document->canvas, bar, TRACK);
    bar.width = share > 0 ? fmax(0.8, bar.width * fmin(1, share)) : 0;
    canvas_fill(document->canvas, bar, colour);
}

static void caveat_draw(struct document *document, bool holds, const char *text)
{
    if (holds)
        document_paragraph(document, STYLE_NOTE, text);
}

/* What a reader of this page alone must know before trusting the bars. */
static void caveats_draw(struct document *document, const struct report *report)
{
    bool parallel =
        report_number(report, "program.mpi") > 0 || report_number(report, "program.openmp") > 0;
    caveat_draw(document,
                report_number(report, "job.complete") == 0 &&
                    !figure_is(report, "job.state", "RUNNING"),
                "Part of the job was not measured, and is not in these figures. The key at the end "
                "says which.");
    caveat_draw(document, parallel && isnan(report_number(report, "time.compute")),
                "Functions were not sampled, so busy cores may have been spinning while they "
                "waited for others.");
    caveat_draw(
        document, figure_is(report, "job.kind", "run"),
        "It ran without Slurm, so its CPU use is set against all the cores that it could use.");
    caveat_draw(document,
                report_number(report, "gpu.used") > 0 &&
                    report_number(report, "summary.cpu_use") < 0.5,
                "Idle CPUs beside working GPUs are no waste.");
}

void usage_draw(struct document *document, struct report *report)
{
    document_heading(document, "What the job used of what it was given", NULL);
    for (size_t i = 0; i < COUNT(gauges); i++)
        gauge_draw(document, report, &gauges[i]);
    caveats_draw(document, report);
}
