/* Where the core-hours went: by cause, kind of code, function, step, phase and program. */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "common/units.h"
#include "pdf/facts.h"
#include "pdf/listing.h"
#include "pdf/plot.h"

#include <math.h>

#define BAR_HEIGHT 18.0
#define ROW_HEIGHT 12.0
/* A smaller share would be a row of noise. */
#define LEAST_SHARE 0.0005

struct slice {
    const char *figure;
    unsigned colour, ink;
};

/* Neighbours differ in lightness. */
static const struct slice causes[] = {
    {"account.productive", GREEN, WHITE}, {"account.unclassified", BLUE, WHITE},
    {"account.communication", SKY, INK},  {"account.imbalance", VERMILION, WHITE},
    {"account.openmp_wait", YELLOW, INK}, {"account.system", NAVY, WHITE},
    {"account.io_wait", ORANGE, INK},     {"account.unused", RULE, INK},
    {"account.unmeasured", MUTED, WHITE},
};

static const struct slice kinds[] = {
    {"code.own", GREEN, WHITE},
    {"code.numerical", PALE_BLUE, INK},
    {"code.interpreter", PURPLE, INK},
    {"code.gpu_runtime", MUTED, WHITE},
    {"time.mpi", SKY, INK},
    {"time.openmp", YELLOW, INK},
    {"time.system", NAVY, WHITE},
};

static void slice_row_draw(struct document *document, const struct figure *figure, unsigned colour,
                           double share, const char *amount)
{
    struct canvas *canvas = document->canvas;
    double meaning_x = amount ? 252 : 156, width = document->body.width - meaning_x;
    double extra = typeset_height(canvas, width, STYLE_NOTE, figure->term.meaning) -
                   typeset_leading(STYLE_NOTE);
    struct box row = document_take(document, ROW_HEIGHT + fmax(0, extra));
    canvas_fill(canvas, (struct box){row.x, row.y + 2, 8, 8}, colour);
    typeset_line(canvas, (struct box){row.x + 13, row.y, 97, ROW_HEIGHT}, STYLE_CELL, LEFT,
                 figure->term.label);
    typeset_line(canvas, (struct box){row.x + 110, row.y, 34, ROW_HEIGHT},
                 (struct style){FACE_BOLD, STYLE_CELL.size, INK}, RIGHT,
                 units_format(share, "share").text);
    if (amount)
        typeset_line(canvas, (struct box){row.x + 146, row.y, 96, ROW_HEIGHT}, STYLE_CELL, RIGHT,
                     amount);
    typeset_block(canvas, (struct box){row.x + meaning_x, row.y + 0.9, width, INFINITY}, STYLE_NOTE,
                  LEFT, figure->term.meaning);
}

static void slice_draw(struct canvas *canvas, struct box box, const struct slice *slice,
                       const char *label)
{
    struct style style = {FACE_BOLD, 7, slice->ink};
    canvas_fill(canvas, (struct box){box.x, box.y, fmax(0.3, box.width - 0.7), box.height},
                slice->colour);
    if (canvas_text_width(canvas, style, label) + 6 < box.width)
        typeset_line(canvas, box, style, CENTRE, label);
}

/* Parts of less than a core-hour are easier to read as a time. */
static struct formatted core_time_format(double core_hours, double total)
{
    return total < 1 ? units_format(core_hours * 3600, "s")
                     : units_format(core_hours, "core-hours");
}

/* One bar split into `slices` of `total`, and a row for each. */
static void split_draw(struct document *document, const struct report *report,
                       const struct slice *slices, size_t count, double total, bool amounts)
{
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        shown += report_number(report, slices[i].figure) / total >= LEAST_SHARE;
    if (shown == 0 || !(total > 0))
        return;
    document_keep(document, BAR_HEIGHT + 7 + 2 * ROW_HEIGHT * shown);
    struct box bar = document_take(document, BAR_HEIGHT + 7);
    struct box piece = {bar.x, bar.y + 2, 0, BAR_HEIGHT};
    for (size_t i = 0; i < count; i++) {
        const struct figure *figure = report_figure(report, slices[i].figure);
        double share = figure ? figure->value.number / total : NAN;
        if (!figure || !(share >= LEAST_SHARE))
            continue;
        piece.x += piece.width;
        piece.width = fmin(bar.width * share, bar.x + bar.width - piece.x);
        slice_draw(document->canvas, piece, &slices[i], figure->term.label);
        struct formatted amount = core_time_format(figure->value.number, total);
        slice_row_draw(document, figure, slices[i].colour, share, amounts ? amount.text : NULL);
    }
}

struct schedule {
    const struct table *table;
    struct axis time;
};

static void span_draw(struct canvas *canvas, struct box box, size_t row, const void *data)
{
    const struct schedule *schedule = data;
    double start_s = table_cell(schedule->table, row, "start_s").number;
    double end_s = start_s + table_cell(schedule->table, row, "elapsed_s").number;
    double from = axis_position(schedule->time, start_s), to = axis_position(schedule->time, end_s);
    canvas_fill(canvas, box, TRACK);
    canvas_fill(canvas,
                (struct box){box.x + from * box.width, box.y, fmax(0.8, (to - from) * box.width),
                             box.height},
                BLUE);
}

static void steps_draw(struct document *document, struct report *report)
{
    struct schedule schedule = {report_table(report, "steps"), job_time_axis(report)};
    if (!schedule.table || schedule.table->row_count < 2)
        return;
    document_heading(document, "Steps", "A step is the job’s script (batch), or one srun in it.");
    bool failures =
        report_number(report, "job.failed_steps") > 0 || report_number(report, "job.signal") > 0;
    struct phrase columns = phrase("name program nodes tasks elapsed_s cpu_s cores_used "
                                   "memory_peak_bytes load_balance parallel exit_code %s",
                                   failures ? "signal" : "");
    listing_draw(document, (struct listing){schedule.table, columns.text, .most_rows = 12,
                                            .rank_by = "cpu_s", .picture = span_draw,
                                            .picture_label = "When it ran", .data = &schedule});
}

static void functions_draw(struct document *document, struct report *report)
{
    const struct table *hotspots = report_table(report, "hotspots");
    size_t rows = 1;
    while (rows < 10 && table_cell(hotspots, rows, "share").number >= 0.005)
        rows++;
    document_heading(document, "Hot functions", "Where the CPU time was spent, by sampling.");
    listing_draw(document,
                 (struct listing){hotspots, "function library class location scalar_share share",
                                  .most_rows = rows, .nameless = "(other or unnamed)",
                                  .bar = "share"});
    double gain = report_number(report, "code.amdahl_speedup");
    const char *hottest = report_text(report, "code.hottest");
    if (gain > 1.05 && hottest)
        document_paragraph(
            document, STYLE_CELL,
            phrase("Spreading %.200s over the job’s cores would make the job at best %s "
                   "times as fast, by Amdahl’s law.",
                   hottest, units_format(gain, "ratio").text)
                .text);
}

void account_draw(struct document *document, struct report *report)
{
    double total = report_number(report, "account.total");
    struct phrase held = phrase("%s", units_format(total, "core-hours").text);
    if (total < 1)
        held = phrase("%s, or %s of one core", held.text, core_time_format(total, total).text);
    document_section(
        document, "Where the core-hours went",
        phrase("A core-hour is one core held for an hour, busy or not. This job held %s.",
               held.text)
            .text);
    split_draw(document, report, causes, COUNT(causes), total, true);

    if (isfinite(report_number(report, "time.compute"))) {
        document_heading(document, "What the busy cores ran", NULL);
        split_draw(document, report, kinds, COUNT(kinds), 1, false);
    }
    if (isfinite(report_number(report, "efficiency.load_balance"))) {
        document_heading(document, "Parallel efficiency", NULL);
        facts_draw_named(document, report, NAMES("efficiency."));
    }
    functions_draw(document, report);
    steps_draw(document, report);

    document_heading(document, "Phases", "As the job marked them with “profit mark”.");
    listing_draw(document, (struct listing){report_table(report, "phases"),
                                            "name count elapsed_s cpu_s cores_used productive_s "
                                            "communication_s imbalance_s load_balance parallel",
                                            .most_rows = 12, .rank_by = "elapsed_s"});
    document_heading(document, "Programs", NULL);
    listing_draw(document, (struct listing){report_table(report, "programs"),
                                            "name processes memory_peak_bytes read_bytes "
                                            "write_bytes cpu_s share",
                                            .most_rows = 10, .bar = "share"});
}
