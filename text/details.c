/* The text report after its first screens. A section with nothing measured is left out. */
#include "analysis/spread.h"
#include "common/array.h"
#include "text/grid.h"
#include "text/sections.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROWS = 10
};

struct excerpt {
    const char *title, *table, *columns;
    size_t least_rows;
    double least_share;  /* of a row worth showing, where they are in order of share */
    const char *needs;   /* a column that must hold something */
    const char *rank_by; /* where the rows are many and not yet in order of weight */
};

/* The rows with the largest numbers in `column`, in the table's order. */
static void rows_choose(const struct table *table, size_t column, size_t rows[MOST_ROWS])
{
    const struct value *cells = table->cells + column;
    size_t width = table->column_count;
    for (size_t row = 0; row < table->row_count; row++) {
        if (row < MOST_ROWS) {
            rows[row] = row;
            continue;
        }
        size_t least = 0;
        for (size_t i = 1; i < MOST_ROWS; i++)
            if (fmax(cells[rows[i] * width].number, 0) <=
                fmax(cells[rows[least] * width].number, 0))
                least = i;
        if (cells[row * width].number > fmax(cells[rows[least] * width].number, 0)) {
            memmove(rows + least, rows + least + 1, (MOST_ROWS - 1 - least) * sizeof *rows);
            rows[MOST_ROWS - 1] = row;
        }
    }
}

static bool column_is_known(const struct table *table, const char *column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (!isnan(table_cell(table, row, column).number))
            return true;
    return false;
}

static void excerpt_write(const struct page *page, struct report *report, struct excerpt excerpt)
{
    const struct table *table = report_table(report, excerpt.table);
    if (!table || !table->row_count || table->row_count < excerpt.least_rows ||
        (excerpt.needs && !column_is_known(table, excerpt.needs)))
        return;
    size_t rows[MOST_ROWS];
    int rank = excerpt.rank_by ? table_column(table, excerpt.rank_by) : -1;
    if (rank >= 0)
        rows_choose(table, (size_t)rank, rows);
    size_t shown = 1;
    while (shown < MOST_ROWS && shown < table->row_count &&
           !(table_cell(table, shown, "share").number < excerpt.least_share))
        shown++;
    page_heading(page, excerpt.title);
    grid_write(page, (struct grid){.table = table,
                                   .columns = excerpt.columns,
                                   .blank = "function",
                                   .rows = rank >= 0 ? rows : NULL,
                                   .row_count = shown});
    if (table->row_count > shown)
        page_wrapf(page, STYLE_DIM, "  ", "The largest %zu of %zu; --format json has all.", shown,
                   table->row_count);
}

/* Bars for the figures that make up `whole`, leaving out those under a thousandth of it. */
static void parts_write(const struct page *page, const struct report *report,
                        const char *const *names, double whole)
{
    for (; *names; names++) {
        const struct figure *part = report_figure(report, *names);
        if (part && part->value.number >= 0.001 * whole)
            page_bar(page, part->term.label, part->value.number / whole,
                     strcmp(part->term.unit, "share") ? figure_show(report, *names).text : "");
    }
}

static void account_write(const struct page *page, const struct report *report)
{
    static const char *const parts[] = {"account.productive",  "account.unclassified",
                                        "account.unused",      "account.io_wait",
                                        "account.imbalance",   "account.communication",
                                        "account.openmp_wait", "account.system",
                                        "account.unmeasured",  NULL};
    static const char *const efficiencies[] = {"efficiency.parallel", "efficiency.load_balance",
                                               "efficiency.communication", NULL};
    double total = report_number(report, "account.total");
    if (!(total > 0))
        return;
    page_heading(page, "Where the core-hours went");
    page_figure(page, report_figure(report, "account.total"));
    parts_write(page, report, parts, total);
    const char *team = report_text(report, "efficiency.over");
    if (!team || !isfinite(report_number(report, "efficiency.load_balance")))
        return;
    fputc('\n', page->out);
    page_wrapf(page, STYLE_PLAIN, "  ",
               "Across %s %s:", figure_show(report, "efficiency.members").text, team);
    parts_write(page, report, efficiencies, 1);
}

static void code_write(const struct page *page, struct report *report)
{
    static const char *const classes[] = {
        "code.own", "code.numerical", "code.interpreter", "code.gpu_runtime",
        "time.mpi", "time.openmp",    "time.system",      NULL};
    if (isfinite(report_number(report, "time.compute"))) {
        page_heading(page, "CPU time by kind of code");
        parts_write(page, report, classes, 1);
    }
    excerpt_write(
        page, report,
        (struct excerpt){
            "Hot functions", "hotspots",
            .columns = "share=Share function library class=Kind location scalar_share=Scalar_maths",
            .least_share = 0.005});
}

/* Each known figure whose name starts with `prefix`, under `title` if that is not NULL. */
static void group_write(const struct page *page, const struct report *report, const char *title,
                        const char *prefix)
{
    size_t count;
    const struct figure *figures = report_figures(report, &count);
    for (const struct figure *figure = figures; figure < figures + count; figure++) {
        if (strncmp(figure->term.name, prefix, strlen(prefix)) != 0 ||
            !isfinite(figure->value.number) ||
            strstr("pmu.coverage pmu.multiplexed", figure->term.name))
            continue;
        if (title)
            page_heading(page, title);
        title = NULL;
        if (strcmp(figure->term.unit, "money") != 0) {
            page_figure(page, figure);
            continue;
        }
        const char *currency = report_text(report, "energy.currency");
        char text[128];
        snprintf(text, sizeof text, "%s%s%s", figure_show(report, figure->term.name).text,
                 currency ? " " : "", currency ? currency : "");
        page_pair(page, figure->term.label, text);
    }
}

static void memory_write(const struct page *page, const struct report *report)
{
    static const char *const names[] = {"memory.shared_peak_bytes", "memory.cache_peak_bytes",
                                        "memory.mapped_peak_bytes", "memory.huge_peak_bytes"};
    static const char *const remarks[] = {"part of the peak", "not counted: it can be taken back",
                                          "not counted in the peak", "not counted in the peak"};
    const char *title = "Other memory, at its most on a node";
    for (size_t i = 0; i < COUNT(names); i++) {
        const struct figure *figure = report_figure(report, names[i]);
        if (!figure || !(figure->value.number >= 1 << 20))
            continue;
        if (title)
            page_heading(page, title);
        title = NULL;
        char text[128];
        snprintf(text, sizeof text, "%s, %s", figure_show(report, names[i]).text, remarks[i]);
        page_pair(page, figure->term.label, text);
    }
}

static void counters_write(const struct page *page, struct report *report)
{
    const struct table *events = report_table(report, "counters");
    if (!events || !events->row_count)
        return;
    page_heading(page, "Hardware counters");
    grid_write(page, (struct grid){.table = events,
                                   .columns = "event value coverage=Of_the_CPU_time",
                                   .row_count = events->row_count});
    if (report_number(report, "pmu.multiplexed") > 0)
        page_wrap(page, STYLE_PLAIN, "  ",
                  "The events took turns on the counters, so the counts are scaled estimates.");
    fputc('\n', page->out);
    group_write(page, report, NULL, "pmu.");
    if (isfinite(report_number(report, "roofline.roof_share")))
        group_write(page, report, "Roofline", "roofline.");
}

static void notes_write(const struct page *page, struct report *report)
{
    const struct table *notes = report_table(report, "notes");
    if (!notes || !notes->row_count)
        return;
    page_heading(page, "Not measured, or not exactly");
    for (size_t row = 0; row < notes->row_count; row++) {
        const char *source = table_cell(notes, row, "source").text;
        const char *reason = table_cell(notes, row, "text").text;
        const char *node = table_cell(notes, row, "node").text;
        double nodes = table_cell(notes, row, "nodes").number;
        char text[1200], where[128] = "";
        if (node && nodes == 1 && report_number(report, "job.nodes") > 1)
            snprintf(where, sizeof where, " (on %.64s)", node);
        else if (node && nodes < report_number(report, "job.nodes"))
            snprintf(where, sizeof where, " (on %.64s and %.0f more)", node, nodes - 1);
        snprintf(text, sizeof text, "%.1000s%s", reason ? reason : "", where);
        page_pair(page, source ? source : "", text);
    }
}

static void overhead_write(const struct page *page, const struct report *report)
{
    if (!isfinite(report_number(report, "overhead.cpu_s")))
        return;
    page_heading(page, "What measuring cost");
    page_wrapf(page, STYLE_PLAIN, "  ",
               "CPU time %s (%s of the allocation), memory on a node %s. "
               "Both are left out of the figures above.",
               figure_show(report, "overhead.cpu_s").text,
               figure_show(report, "overhead.share").text,
               figure_show(report, "overhead.rss_bytes").text);
}

void section_details(const struct page *page, struct report *report)
{
    static const struct excerpt runs[] = {
        {"Steps", "steps", "name program elapsed_s tasks cores_used memory_peak_bytes exit_code",
         .least_rows = 2, .rank_by = "cpu_s"},
        {"Phases", "phases", "name count elapsed_s cpu_s cores_used parallel",
         .rank_by = "elapsed_s"},
        {"Programs", "programs",
         .columns = "name processes cpu_s share=Share memory_peak_bytes read_bytes write_bytes"},
    };
    static const struct excerpt devices[] = {
        {"The job's I/O by file system, estimated from its open files", "filesystems",
         .columns = "name type job_read_bytes=Read job_write_bytes=Written",
         .needs = "job_write_bytes"},
        {"File systems", "filesystems",
         .columns = "name read_bytes write_bytes read_ops write_ops metadata_ops",
         .needs = "read_bytes"},
        {"Network", "networks", .columns = "name type rx_bytes tx_bytes rx_packets tx_packets"},
    };
    account_write(page, report);
    code_write(page, report);
    for (size_t i = 0; i < COUNT(runs); i++)
        excerpt_write(page, report, runs[i]);
    section_nodes(page, report);
    for (size_t i = 0; i < COUNT(devices); i++)
        excerpt_write(page, report, devices[i]);
    memory_write(page, report);
    section_gpus(page, report);
    group_write(page, report, "Energy", "energy.");
    counters_write(page, report);
    notes_write(page, report);
    overhead_write(page, report);
}
