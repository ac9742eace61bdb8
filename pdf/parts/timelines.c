/* The job over time. Up to eight nodes or devices get a line each; more get a band and a heat map.
 */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "common/units.h"
#include "pdf/heat_map.h"
#include "pdf/listing.h"
#include "pdf/trace.h"

#include <math.h>
#include <string.h>

#define RANGE_TINT 0.35
#define PLOT_HEIGHT 56.0
/* A limit further above the peak than this would flatten the line, and is only named. */
#define FARTHEST_LIMIT 25.0

enum {
    MOST_LINES = 8,
    FEWEST_BINS = 3,
    MOST_BOUNDARY_LINES = 16
};

/* By default a chart is drawn if its `gate`, a figure, is above `least`, which also saves reading
 * a series that would show nothing. With one line each, `partner` shares the chart. */
static const struct chart {
    const char *series, *partner, *title, *noun;
    const char *gate;
    double least;
    bool mapped;
} charts[] = {
    {"cpu_use", .noun = "node", .mapped = true},
    {"memory", .noun = "node", .mapped = true},
    {"cpu", .noun = "node", .gate = "summary.hyperthread_use", .least = 0.55},
    {"mpi", .noun = "node", .gate = "time.mpi", .least = 0.02, .mapped = true},
    {"openmp", .noun = "node", .gate = "time.openmp", .least = 0.02},
    {"system", .noun = "node", .gate = "time.system", .least = 0.1},
    {"io_wait", .noun = "node", .gate = "summary.io_wait_share", .least = 0.01},
    {"run_wait", .noun = "node", .gate = "cpu.run_wait_share", .least = 0.1},
    {"threads", .noun = "node", .gate = "cpu.run_wait_share", .least = 0.2},
    {"load", .noun = "node"},
    {"cache", .noun = "node", .gate = "memory.pressure", .least = 0.01},
    {"swap", .noun = "node", .gate = "summary.swap_peak_bytes"},
    {"read", "write", "Reading and writing", "node", .mapped = true},
    {"read_calls", "write_calls", "Read and write calls", "node", .mapped = false},
    {"net_rx", "net_tx", "Network", "node", .mapped = true},
    {"fs_read", "fs_write", "File system traffic", "file system", .mapped = false},
    {"fs_metadata", .noun = "file system"},
    {"power", .noun = "node"},
    {"gpu_use", .noun = "GPU", .mapped = true},
    {"gpu_memory", .noun = "GPU", .mapped = true},
    {"gpu_memory_access", .noun = "GPU"},
    {"gpu_power", .noun = "GPU"},
    {"gpu_temperature", .noun = "GPU"},
};

struct timeline {
    struct document *document;
    struct report *report;
    struct phrase flat; /* the labels of series that had nothing to show */
};

/* A chart's lines, each with the range of what it sums up. */
struct strands {
    struct trace traces[MOST_LINES];
    struct legend_entry legend[MOST_LINES + 2];
    size_t count;
    double highest;
    bool mapped; /* a heat map follows */
};

struct axis job_time_axis(const struct report *report)
{
    return axis_time(report_number(report, "job.elapsed_s") +
                     fmax(0, report_number(report, "job.suspended_s")));
}

/* Many steps get only a notch on the plot's upper edge. */
static void boundaries_draw(const struct timeline *timeline, const struct plot *plot, bool lines)
{
    const struct table *steps = report_table(timeline->report, "steps");
    lines = lines && steps->row_count <= MOST_BOUNDARY_LINES;
    double last_x = -1;
    for (size_t i = 0; i < 2 * steps->row_count; i += lines ? 1 : 2) {
        double at_s = table_cell(steps, i / 2, "start_s").number +
                      (i % 2 ? table_cell(steps, i / 2, "elapsed_s").number : 0);
        double position = axis_position(plot->x, at_s);
        double x = plot->area.x + position * plot->area.width;
        if (!(position > 0.003 && position < 0.997) || fabs(x - last_x) < 1.5)
            continue;
        last_x = x;
        canvas_fill(plot->canvas, (struct box){x - 0.3, plot->area.y - 3.5, 0.6, 3.5}, MUTED);
        if (lines)
            canvas_line(plot->canvas, (struct point){x, plot->area.y},
                        (struct point){x, plot->area.y + plot->area.height},
                        (struct pen){GREY, 0.5, DOTTED});
    }
}

static void strand_add(struct strands *strands, const struct series *series, size_t first,
                       size_t count, const char *label, size_t pen)
{
    struct trace *trace = &strands->traces[strands->count];
    trace_make(trace, series, first, count);
    if (isnan(trace->highest))
        return;
    strands->legend[strands->count] = (struct legend_entry){label, plot_pen(pen)};
    strands->highest = fmax(strands->highest, trace->highest);
    strands->count++;
}

static void strands_draw(const struct timeline *timeline, struct strands *strands,
                         const struct series *series, const char *title, const char *range)
{
    bool share = strcmp(series->term.unit, "share") == 0;
    bool limited = !share && series->limit > 0;
    bool limit_shown = limited && series->limit <= FARTHEST_LIMIT * strands->highest;
    struct phrase limit = phrase("limit: %s%s", units_format(series->limit, series->term.unit).text,
                                 limit_shown ? "" : ", far above this plot");
    struct plot plot = {title,
                        .x = job_time_axis(timeline->report),
                        .y = axis_linear(fmax(strands->highest, share         ? 1
                                                                : limit_shown ? series->limit
                                                                              : 0),
                                         series->term.unit, 4),
                        .height = PLOT_HEIGHT,
                        .kept_height = strands->mapped ? HEAT_MAP_HEIGHT : 0,
                        .legend = strands->legend,
                        .legend_count =
                            strands->count > 1 || strands->legend[0].label ? strands->count : 0};
    struct phrase peak =
        phrase("%s, up to %s", range, units_format(strands->highest, series->term.unit).text);
    bool ranged = false;
    for (size_t i = 0; i < strands->count; i++)
        ranged |= trace_range(&strands->traces[i]) > plot.y.high / 40;
    struct legend_entry *more = strands->legend + strands->count;
    plot.legend = more - plot.legend_count;
    if (ranged)
        *more++ = (struct legend_entry){peak.text, {.colour = colour_tint(BLUE, RANGE_TINT)}};
    if (limited)
        *more++ = (struct legend_entry){limit.text, PEN_LIMIT};
    plot.legend_count = more - plot.legend;

    plot_open(timeline->document, &plot);
    for (size_t i = 0; ranged && i < strands->count; i++)
        trace_fill(&plot, plot.y, &strands->traces[i], strands->traces[i].low,
                   strands->traces[i].high, colour_tint(strands->legend[i].pen.colour, RANGE_TINT));
    boundaries_draw(timeline, &plot, true);
    if (limit_shown)
        canvas_line(plot.canvas, plot_point(&plot, plot.y, 0, series->limit),
                    plot_point(&plot, plot.y, plot.x.high, series->limit), PEN_LIMIT);
    for (size_t i = 0; i < strands->count; i++)
        trace_stroke(&plot, plot.y, &strands->traces[i], strands->legend[i].pen);
}

/* Rates that any job reaches just by starting. */
static double negligible(const char *unit)
{
    return strcmp(unit, "bytes/s") == 0 ? 64 << 10 : strcmp(unit, "count/s") == 0 ? 50 : 0;
}

/* Returns whether there is something to see, and notes the title if there is not. */
static bool strands_show(struct timeline *timeline, const struct strands *strands,
                         const char *title, const char *unit)
{
    bool chosen = config_text(timeline->document->config, "pdf", "plots");
    if (strands->highest > (chosen ? 0 : negligible(unit)))
        return true;
    if (strands->count > 0)
        timeline->flat =
            phrase("%s%s%s", timeline->flat.text, timeline->flat.text[0] ? "; " : "", title);
    return false;
}

static void single_draw(struct timeline *timeline, const struct chart *chart,
                        const struct series *series)
{
    bool many = series->line_count > MOST_LINES;
    struct strands strands = {.count = 0};
    bool named = series->line_count > 1 || strcmp(chart->noun, "file system") == 0;
    struct phrase title = term_label(&series->term);
    struct phrase mean = phrase("mean of the %ss", chart->noun);
    if (many)
        strand_add(&strands, series, 0, series->line_count, mean.text, 0);
    for (size_t line = 0; !many && line < series->line_count; line++)
        strand_add(&strands, series, line, 1, named ? series->line_names[line] : NULL, line);
    if (!strands_show(timeline, &strands, series->term.label, series->term.unit))
        return;
    /* Where all did alike, the CPU's map says so, and the others would only repeat their line. */
    strands.mapped =
        many && chart->mapped && (chart == charts || heat_map_tells(series, strands.highest));
    document_define(timeline->document, &series->term);
    strands_draw(timeline, &strands, series, title.text,
                 many ? "lowest to highest" : "dips and peaks");
    if (strands.mapped) {
        struct plot plot = {.x = job_time_axis(timeline->report)};
        heat_map_draw(timeline->document, &plot, series, chart->noun);
        boundaries_draw(timeline, &plot, false);
    }
}

static void pair_draw(struct timeline *timeline, const struct chart *chart,
                      const struct series *first, const struct series *second)
{
    struct strands strands = {.count = 0};
    struct term term = {.label = chart->title, .node_wide = first->term.node_wide};
    struct phrase title = term_label(&term);
    if (strcmp(chart->noun, "node") != 0)
        title = phrase("%s: %s", title.text, first->line_names[0]);
    strand_add(&strands, first, 0, 1, first->term.label, 0);
    strand_add(&strands, second, 0, 1, second->term.label, 1);
    if (!strands_show(timeline, &strands, chart->title, first->term.unit))
        return;
    document_define(timeline->document, &first->term);
    document_define(timeline->document, &second->term);
    strands_draw(timeline, &strands, first, title.text, "dips and peaks");
}

static bool plot_wanted(const struct timeline *timeline, const char *name, bool by_default)
{
    const struct config *config = timeline->document->config;
    return config_text(config, "pdf", "plots") ? config_lists(config, "pdf", "plots", name)
                                               : by_default;
}

static const struct series *series_get(const struct timeline *timeline, const struct chart *chart,
                                       const char *name)
{
    bool telling = !chart->gate || report_number(timeline->report, chart->gate) > chart->least;
    return name && plot_wanted(timeline, name, telling) ? report_series(timeline->report, name)
                                                        : NULL;
}

static void chart_draw(struct timeline *timeline, const struct chart *chart)
{
    const struct series *first = series_get(timeline, chart, chart->series);
    const struct series *second = series_get(timeline, chart, chart->partner);
    if (first && second && first->line_count == 1) {
        pair_draw(timeline, chart, first, second);
        return;
    }
    if (first)
        single_draw(timeline, chart, first);
    if (second)
        single_draw(timeline, chart, second);
}

/* The mean over nodes of two series together. */
static void traffic_make(struct trace *sum, struct report *report, const char *const *names)
{
    *sum = (struct trace){.highest = NAN};
    for (; *names; names++) {
        const struct series *series = report_series(report, *names);
        struct trace trace;
        if (!series)
            continue;
        trace_make(&trace, series, 0, series->line_count);
        trace_add(sum, &trace);
    }
}

static void overview_draw(const struct timeline *timeline)
{
    const struct series *use = report_series(timeline->report, "cpu_use");
    struct trace cpu, traffic[2];
    struct legend_entry legend[3] = {{"CPU use (left scale)", {.colour = PALE_BLUE}}};
    const struct legend_entry entries[] = {
        {"read and written (right scale)", {VERMILION, 1.1, SOLID}},
        {"network" NODE_WIDE_MARK " (right scale)", {NAVY, 1, DASHED}}};
    traffic_make(&traffic[0], timeline->report, NAMES("read", "write"));
    traffic_make(&traffic[1], timeline->report, NAMES("net_rx", "net_tx"));
    double highest = fmax(traffic[0].highest, traffic[1].highest);
    if (!use || !(highest > 0))
        return;
    trace_make(&cpu, use, 0, use->line_count);
    struct plot plot = {use->line_count > 1 ? "CPU, I/O and network together: mean of the nodes"
                                            : "CPU, I/O and network together",
                        .x = job_time_axis(timeline->report),
                        .y = axis_linear(1, "share", 4),
                        .y_right = axis_linear(fmax(highest, 1 << 20), "bytes/s", 4),
                        .height = 1.2 * PLOT_HEIGHT,
                        .legend = legend,
                        .legend_count = 1};
    for (size_t i = 0; i < COUNT(traffic); i++)
        if (traffic[i].highest > 0)
            legend[plot.legend_count++] = entries[i];
    plot_open(timeline->document, &plot);
    trace_fill(&plot, plot.y, &cpu, NULL, cpu.mean, PALE_BLUE);
    boundaries_draw(timeline, &plot, true);
    for (size_t i = 0; i < COUNT(traffic); i++)
        if (traffic[i].highest > 0)
            trace_stroke(&plot, plot.y_right, &traffic[i], entries[i].pen);
}

void series_draw(struct document *document, struct report *report, bool gpus)
{
    struct timeline timeline = {document, report, {""}};
    if (!(report_number(report, "job.bins") >= FEWEST_BINS))
        return;
    if (!gpus && plot_wanted(&timeline, "overview", true))
        overview_draw(&timeline);
    for (size_t i = 0; i < COUNT(charts); i++)
        if ((strcmp(charts[i].noun, "GPU") == 0) == gpus)
            chart_draw(&timeline, &charts[i]);
    if (timeline.flat.text[0])
        document_paragraph(
            document, STYLE_NOTE,
            phrase("At or near zero throughout, and so not plotted: %s.", timeline.flat.text).text);
}

void timelines_draw(struct document *document, struct report *report)
{
    bool steps = report_number(report, "job.steps") > 0;
    document_section(document, "Over time",
                     phrase("Time runs from the job’s start.%s",
                            steps ? " Notches above a plot mark the steps." : "")
                         .text);
    series_draw(document, report, false);
}
