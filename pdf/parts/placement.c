/* Nodes drawn as sockets, cores and hardware threads, with the job's threads on them. */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "common/units.h"
#include "pdf/facts.h"
#include "pdf/listing.h"
#include "pdf/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PADDING 4.0
#define CORE_GAP 2.5
#define LABEL_HEIGHT 11.0
#define NARROWEST_TILE 26.0
#define WIDEST_TILE 90.0
/* The share of its time that threads spent queueing for a hardware thread that is crowded. */
#define CROWDED 0.2

enum {
    MOST_NODES = 4,
    MOST_CPUS = 4096,
    /* More than this many hardware threads in all are not worth another node's picture. */
    ENOUGH_CPUS = 256
};

struct cpu {
    double number, core, numa_node, socket;
    bool allocated;
    double cpu_s, wait_s;
    size_t threads; /* those that ran mostly here */
    double task;    /* of the busiest of them */
    const char *program;
    double start_s, end_s;
};

struct node {
    const char *name;
    struct cpu *cpus; /* in the order of their sockets, NUMA nodes and cores */
    size_t count;
    double elapsed_s;
};

static const struct legend_entry legend[] = {
    {"busy", {.colour = BLUE}},
    {"partly busy", {.colour = SKY}},
    {"the job’s, but idle", {.colour = WHITE}},
    {"threads queued for it", {.colour = VERMILION}},
    {"not the job’s", {.colour = RULE}},
};

static double number(const struct table *table, size_t row, const char *column)
{
    return table_cell(table, row, column).number;
}

static bool row_is_on(const struct table *table, size_t row, const char *node)
{
    const char *name = table_cell(table, row, "node").text;
    return name && strcmp(name, node) == 0;
}

/* `list` is like "0-3,8". */
static bool list_holds(const char *list, double cpu)
{
    for (char *end; list && *list; list = end + (*end != '\0')) {
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (cpu >= first && cpu <= last)
            return true;
    }
    return false;
}

/* Its usual hardware thread gets the share seen there, and the others that it was seen on divide
 * the rest. Rows come busiest first. */
static void thread_place(struct node *node, const struct table *threads, size_t row)
{
    const char *seen = table_cell(threads, row, "cpus_seen").text;
    double start_s = number(threads, row, "start_s"), end_s = number(threads, row, "end_s");
    double home = number(threads, row, "cpu"), others = 0;
    double cpu_s = number(threads, row, "cpu_s"),
           wait_s = fmax(0, number(threads, row, "run_wait_s"));
    for (size_t i = 0; i < node->count; i++)
        others += node->cpus[i].number != home && list_holds(seen, node->cpus[i].number);
    double at_home = others > 0 ? fmin(1, number(threads, row, "cpu_share")) : 1;
    for (struct cpu *cpu = node->cpus; cpu < node->cpus + node->count; cpu++) {
        double share = cpu->number == home             ? at_home
                       : list_holds(seen, cpu->number) ? (1 - at_home) / others
                                                       : 0;
        if (cpu->number == home && cpu->threads == 0) {
            double rank = number(threads, row, "rank");
            cpu->task = isnan(rank) ? number(threads, row, "task") : rank;
            cpu->start_s = start_s;
            cpu->end_s = end_s;
            cpu->program = table_cell(threads, row, "program").text;
        }
        /* Helpers, and threads of other times, would bury the count of those that shared it. */
        bool rival = cpu_s >= cpu->cpu_s / 20 && start_s < cpu->end_s && end_s > cpu->start_s;
        cpu->threads += cpu->number == home && (cpu->threads == 0 || rival);
        cpu->cpu_s += share * cpu_s;
        cpu->wait_s += share * wait_s;
    }
}

/* Reads the node whose rows begin at `row`, and returns where the next one's do. */
static size_t node_read(struct node *node, const struct table *topology, size_t row)
{
    node->name = table_cell(topology, row, "node").text;
    node->count = 0;
    if (!node->name)
        return topology->row_count;
    for (; row < topology->row_count && row_is_on(topology, row, node->name); row++)
        if (node->count < MOST_CPUS)
            node->cpus[node->count++] =
                (struct cpu){number(topology, row, "cpu"), number(topology, row, "core"),
                             number(topology, row, "numa_node"), number(topology, row, "socket"),
                             .allocated = number(topology, row, "allocated") > 0};
    return row;
}

static void tile_draw(struct canvas *canvas, struct box box, const struct cpu *cpu,
                      double elapsed_s)
{
    double busy = fmin(1, cpu->cpu_s / elapsed_s);
    bool crowded = cpu->wait_s > CROWDED * elapsed_s;
    unsigned colour = crowded          ? VERMILION
                      : busy >= 0.75   ? BLUE
                      : busy >= 0.05   ? colour_tint(SKY, 0.3 + busy * 0.9)
                      : cpu->allocated ? WHITE
                                       : RULE;
    canvas_fill(canvas, box, colour);
    canvas_frame(canvas, box, (struct pen){cpu->allocated ? GREY : PAPER_TINT, 0.5, SOLID});

    struct style style = {FACE_REGULAR, 6, crowded || busy >= 0.75 ? WHITE : INK};
    struct phrase task = isfinite(cpu->task) ? phrase("%.0f", cpu->task) : phrase("•");
    struct phrase more = cpu->threads > 1 ? phrase("+%zu", cpu->threads - 1) : phrase("%s", "");
    struct box line = {box.x + 1, box.y + 0.5, box.width - 2, LABEL_HEIGHT - 1};
    if (box.height < 2 * LABEL_HEIGHT) {
        struct phrase label = phrase("%s%s", task.text, more.text);
        style.size =
            fmin(6, floor(60 * line.width / canvas_text_width(canvas, style, label.text)) / 10);
        if (cpu->threads > 0)
            typeset_line(canvas, line, style, CENTRE, label.text);
        return;
    }
    typeset_line(canvas, line, style, CENTRE,
                 phrase("CPU %.0f%s%s", cpu->number, cpu->allocated ? ": " : "",
                        cpu->allocated ? units_format(busy, "share").text : "")
                     .text);
    line.y += line.height;
    if (cpu->threads > 0)
        typeset_line(
            canvas, line, style, CENTRE,
            phrase("%s%s: %s", task.text, more.text, cpu->program ? cpu->program : "").text);
}

/* NAN, for what is unknown, counts as equal to itself. */
static bool differ(double a, double b)
{
    return a < b || a > b;
}

/* Counts the hardware threads from `first` on that lie in its NUMA node, or on its core. */
static size_t run_length(const struct cpu *first, const struct cpu *end, bool core)
{
    const struct cpu *cpu = first + 1;
    while (cpu < end && !differ(cpu->socket, first->socket) &&
           !differ(cpu->numa_node, first->numa_node) && (!core || cpu->core == first->core))
        cpu++;
    return cpu - first;
}

/* Draws one NUMA node, a row of cores at a time, with a core's hardware threads stacked. */
static void domain_draw(struct document *document, const struct node *node, const struct cpu *cpu,
                        const struct cpu *end)
{
    size_t cores = 0, depth = 1;
    for (const struct cpu *core = cpu; core < end; cores++) {
        size_t length = run_length(core, end, true);
        depth = length > depth ? length : depth;
        core += length;
    }
    double room = document->body.width - 2 * PADDING + CORE_GAP;
    double rows = ceil(cores / floor(room / (NARROWEST_TILE + CORE_GAP)));
    double columns = ceil(cores / rows), width = fmin(WIDEST_TILE, room / columns - CORE_GAP);
    double height = width >= 56 ? 2 * LABEL_HEIGHT : LABEL_HEIGHT;
    double row_height = fmin(depth, 8) * height + CORE_GAP;

    document_keep(document, LABEL_HEIGHT + fmin(rows, 8) * row_height + 2 * PADDING);
    struct box box = document_take(document, LABEL_HEIGHT + 2);
    canvas_fill(document->canvas, (struct box){box.x, box.y, box.width, box.height + 1},
                PAPER_TINT);
    typeset_line(document->canvas,
                 (struct box){box.x + PADDING, box.y + 1, box.width - 2 * PADDING, LABEL_HEIGHT},
                 STYLE_TICK, LEFT,
                 phrase("%s  ·  socket %s  ·  NUMA node %s", node->name,
                        units_format(cpu->socket, "count").text,
                        units_format(cpu->numa_node, "count").text)
                     .text);
    while (cpu < end) {
        box = document_take(document, row_height);
        canvas_fill(document->canvas, (struct box){box.x, box.y, box.width, box.height + 1},
                    PAPER_TINT);
        for (int column = 0; column < columns && cpu < end; column++) {
            size_t length = run_length(cpu, end, true);
            for (size_t i = 0; i < length && i < 8; i++)
                tile_draw(document->canvas,
                          (struct box){box.x + PADDING + column * (width + CORE_GAP),
                                       box.y + i * height, width, height},
                          cpu + i, node->elapsed_s);
            cpu += length;
        }
    }
    document_take(document, PADDING);
}

static void legend_draw(struct document *document)
{
    struct box box = {.width = document->body.width};
    double height = legend_set(document->canvas, box, legend, COUNT(legend)) + 3;
    document_keep(document, height + 140);
    legend_set(document->canvas, document_take(document, height), legend, COUNT(legend));
}

static void pictures_draw(struct document *document, const struct table *topology,
                          const struct table *threads, double elapsed_s)
{
    struct node node = {.cpus = calloc(MOST_CPUS, sizeof *node.cpus), .elapsed_s = elapsed_s};
    size_t drawn = 0, cpus = 0;
    for (size_t row = 0; node.cpus && row < topology->row_count && drawn < MOST_NODES;) {
        row = node_read(&node, topology, row);
        if (drawn > 0 && cpus + node.count > ENOUGH_CPUS)
            break;
        size_t placed = 0;
        for (size_t i = 0; node.name && i < threads->row_count; i++)
            if (row_is_on(threads, i, node.name) && isfinite(number(threads, i, "cpu"))) {
                thread_place(&node, threads, i);
                placed++;
            }
        if (placed == 0)
            continue;
        if (drawn++ == 0)
            legend_draw(document);
        cpus += node.count;
        const struct cpu *end = node.cpus + node.count;
        for (const struct cpu *cpu = node.cpus, *next; cpu < end; cpu = next) {
            next = cpu + run_length(cpu, end, false);
            domain_draw(document, &node, cpu, next);
        }
    }
    free(node.cpus);
}

void placement_draw(struct document *document, struct report *report)
{
    const struct table *topology = report_table(report, "topology");
    const struct table *threads = report_table(report, "threads");
    if (!topology || !threads || threads->row_count == 0)
        return;
    document_section(
        document, "Placement",
        "Each box is a hardware thread; those of one core are stacked. The number in "
        "it is the task or rank that ran there most, and +2 means two more threads beside it. "
        "Only threads that lived long enough to be seen are drawn.");
    pictures_draw(document, topology, threads, report_number(report, "job.elapsed_s"));
    document_heading(document, "The busiest threads", NULL);
    listing_draw(document, (struct listing){threads,
                                            "program node step task rank cpu_s run_wait_s "
                                            "cpus_seen cpus_allowed remote_memory_share",
                                            .most_rows = 8});
    document_heading(document, "Scheduling and paging", NULL);
    facts_draw_named(document, report,
                     NAMES("cpu.run_wait_share", "cpu.context_switches", "placement.",
                           "memory.minor_faults", "memory.major_faults", "cpu.pressure",
                           "memory.pressure", "io.pressure"));
}
