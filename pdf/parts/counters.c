/* What the processor's counters say, and where that puts the job under the machine's roofline. */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "pdf/facts.h"
#include "pdf/listing.h"
#include "pdf/plot.h"

#include <math.h>
#include <string.h>

static const struct roof {
    const char *label, *bandwidth;
    struct pen pen;
} roofs[] = {
    {"L1 cache", "roofline.l1_bytes_per_s", {GREY, 1, DOTTED}},
    {"L2 cache", "roofline.l2_bytes_per_s", {SKY, 1, DASHED}},
    {"L3 cache", "roofline.l3_bytes_per_s", {GREEN, 1, DASHED}},
    {"main memory, and the peak flop rate", "roofline.memory_bytes_per_s", {NAVY, 1.6, SOLID}},
};

static void roof_draw(const struct plot *plot, double bandwidth, double peak, struct pen pen)
{
    double from = fmax(plot->x.low, plot->y.low / bandwidth);
    double ridge = fmax(from, peak / bandwidth);
    struct point points[] = {plot_point(plot, plot->y, from, fmin(peak, from * bandwidth)),
                             plot_point(plot, plot->y, ridge, peak),
                             plot_point(plot, plot->y, plot->x.high, peak)};
    canvas_polyline(plot->canvas, points, COUNT(points), pen);
}

static void job_mark(const struct plot *plot, double intensity, double rate, double roof)
{
    struct point at = plot_point(plot, plot->y, intensity, rate);
    canvas_line(plot->canvas, at, plot_point(plot, plot->y, intensity, roof),
                (struct pen){VERMILION, 0.8, DOTTED});
    canvas_dot(plot->canvas, at, 3.5, VERMILION);
    typeset_line(plot->canvas, (struct box){at.x + 6, at.y - 2, 50, 10},
                 (struct style){FACE_BOLD, 7.5, VERMILION}, LEFT, "this job");
}

static void roofline_draw(struct document *document, const struct report *report)
{
    double peak = report_number(report, "roofline.peak_flops_per_s");
    double memory = report_number(report, "roofline.memory_bytes_per_s");
    double intensity = report_number(report, "roofline.intensity");
    double rate = report_number(report, "roofline.flops_per_s");
    if (!(peak > 0 && memory > 0 && intensity > 0 && rate > 0) ||
        !isfinite(peak * memory * intensity * rate))
        return;
    struct legend_entry legend[COUNT(roofs)];
    struct plot plot = {
        .x_label = "Arithmetic intensity: floating-point operations for each byte from memory",
        .x = axis_logarithmic(fmin(intensity / 2, peak / memory / 30),
                              fmax(intensity * 3, peak / memory * 3), "ratio", 10),
        .y = axis_logarithmic(fmin(rate / 2, peak / 50), fmax(rate, peak) * 1.2, "flop/s", 10),
        .height = 160,
        .legend = legend,
    };
    for (size_t i = 0; i < COUNT(roofs); i++)
        if (report_number(report, roofs[i].bandwidth) > 0)
            legend[plot.legend_count++] = (struct legend_entry){roofs[i].label, roofs[i].pen};
    document_heading(document, "Roofline",
                     "The lines are the most that the job’s cores can do. Under a slope, moving "
                     "data sets the pace; under the flat part, arithmetic does.");
    plot_open(document, &plot);
    for (size_t i = 0; i < COUNT(roofs); i++)
        if (report_number(report, roofs[i].bandwidth) > 0)
            roof_draw(&plot, report_number(report, roofs[i].bandwidth), peak, roofs[i].pen);
    job_mark(&plot, intensity, rate, fmin(peak, intensity * memory));
    facts_draw_named(document, report,
                     NAMES("roofline.bound", "roofline.roof_share", "roofline.intensity",
                           "roofline.flops_per_s", "roofline.peak_flops_per_s",
                           "roofline.memory_bytes_per_s"));
}

void counters_draw(struct document *document, struct report *report)
{
    bool scaled = report_number(report, "pmu.multiplexed") > 0;
    struct facts all = {0}, derived = {0};
    facts_gather(&all, report, NAMES("pmu."));
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i].term.name, "pmu.multiplexed") != 0)
            facts_add(&derived, &all.items[i]);

    document_section(document, "Hardware counters",
                     scaled ? "The events took turns on the counters, so these are estimates."
                            : NULL);
    facts_draw(document, &derived);
    roofline_draw(document, report);
    document_heading(document, "Events", NULL);
    listing_draw(document, (struct listing){report_table(report, "counters"),
                                            "event value coverage", .most_rows = 40});
}
