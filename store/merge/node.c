/* Merges one node's part: its series, its steps' totals and snapshots, and its own row. */
#include "common/array.h"
#include "store/merge/merger.h"

#define NOTES_MOST 256
#define IDLE_THREAD_SHARE 0.001 /* of its step's time */

struct note {
    const char *source, *kind, *text;
};

/* A step, and the start of the run of overlapping steps to which it belongs. */
struct turn {
    const struct part_step *step;
    double group_s;
};

struct node_merge {
    struct merger *merger;
    struct node *node;
    struct grid grid;
    double totals[METRIC_COUNT]; /* of the step in hand: a counter's sum, a gauge's peak */
    struct note notes[NOTES_MOST];
    size_t note_count;
    struct part_facts facts; /* of all its steps together */
    const char *faulty_step; /* the first whose data is not whole */
    int fault_count;
    bool may_have_run; /* a step is missing that may have been here */
};

static void take_piece(const struct piece *piece, void *user)
{
    struct node_merge *merge = user;
    const struct metric_info *metric = &metrics[piece->metric];
    double *total = &merge->totals[piece->metric];
    if (metric->kind == KIND_GAUGE)
        *total = *total >= piece->peak || isnan(piece->peak) ? *total : piece->peak;
    else if (!isnan(piece->value))
        *total = isnan(*total) ? piece->value : *total + piece->value;
    if (metric->series == SERIES_STEP_ONLY)
        return;
    grid_add(&merge->grid, piece);
}

static void take_note(const char *source, const char *kind, const char *text, void *user)
{
    struct node_merge *merge = user;
    for (size_t i = 0; i < merge->note_count; i++) {
        const struct note *old = &merge->notes[i];
        if (!strcmp(old->text, text) && !strcmp(old->source, source) && !strcmp(old->kind, kind))
            return;
    }
    if (merge->note_count == NOTES_MOST)
        return;
    merge->notes[merge->note_count++] = (struct note){source, kind, text};
    WRITE(&merge->merger->writer, "INSERT INTO note VALUES (?, ?, ?, ?)", NUMBER(merge->node->id),
          TEXT(source), TEXT(kind), TEXT(text));
}

static void add_fault(struct node_merge *merge, const char *step_name)
{
    if (merge->fault_count++ == 0)
        merge->faulty_step = step_name;
}

/* The node's method is the weakest of its steps'. */
static const char *weaker_method(const char *old, const char *method)
{
    if (!method || !*method)
        return old;
    return !old || strcmp(method, "processes") == 0 ? method : old;
}

static void gather_facts(struct node_merge *merge, const struct part *part)
{
    struct part_facts *all = &merge->facts;
    all->cpus = all->memory_limit_bytes = NAN;
    for (size_t i = 0; i < part->step_count; i++) {
        const struct part_facts *facts = &part->steps[i].facts;
        if (facts->cpus > 0)
            all->cpus = fmax(all->cpus, facts->cpus);
        if (facts->memory_limit_bytes > 0)
            all->memory_limit_bytes = fmax(all->memory_limit_bytes, facts->memory_limit_bytes);
        all->cpu_method = weaker_method(all->cpu_method, facts->cpu_method);
        all->memory_method = weaker_method(all->memory_method, facts->memory_method);
        if (facts->memory_method && strcmp(facts->memory_method, "cgroup") == 0)
            merge->grid.memory_once = true;
    }
    if (merge->node->given.cpus > 0)
        all->cpus = merge->node->given.cpus;
    if (isnan(all->memory_limit_bytes))
        all->memory_limit_bytes = merge->node->given.memory_bytes;
}

static void write_totals(struct node_merge *merge, const struct part_step *step, int step_id,
                         bool is_over)
{
    const double *totals = merge->totals;
    double shift_s = merge->node->shift_s;
    WRITE(&merge->merger->writer,
          "INSERT INTO step_node (step_id, node_id, status, start_s, end_s, tasks, cpu_user_s,"
          " cpu_system_s, io_wait_s, run_wait_s, memory_bytes_max, oom_kills, read_bytes,"
          " write_bytes, read_calls, write_calls)"
          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          NUMBER(step_id), NUMBER(merge->node->id), TEXT(is_over ? "closed" : "open"),
          NUMBER(fmax(step->start_s + shift_s, 0)), NUMBER(step->end_s + shift_s),
          NUMBER(step->facts.tasks), NUMBER(totals[METRIC_CPU_USER]),
          NUMBER(totals[METRIC_CPU_SYSTEM]), NUMBER(totals[METRIC_IO_WAIT]),
          NUMBER(totals[METRIC_RUN_WAIT]), NUMBER(round(totals[METRIC_STEP_MEMORY])),
          NUMBER(round(totals[METRIC_OOM_KILLS])), NUMBER(round(totals[METRIC_READ_BYTES])),
          NUMBER(round(totals[METRIC_WRITE_BYTES])), NUMBER(round(totals[METRIC_READ_CALLS])),
          NUMBER(round(totals[METRIC_WRITE_CALLS])));
}

static void merge_step(struct node_merge *merge, const struct part_step *found)
{
    struct merger *merger = merge->merger;
    struct node *node = merge->node;
    struct step *step = survey_step(&merger->survey, found->name);
    if (!step)
        return;
    step->seen_on = node->id;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        merge->totals[metric] = NAN;
    grid_add_step(&merge->grid, found->start_s + node->shift_s, found->end_s + node->shift_s);
    bool is_over = survey_is_over(node, found->closed, found->end_s);
    if (!is_over)
        grid_add_missing(&merge->grid, found->end_s + node->shift_s, merger->survey.span_s);
    bool sound =
        part_visit(found, &(struct part_visitor){take_piece, take_note, merge, node->shift_s});
    write_totals(merge, found, step->id, is_over);
    if (merger->survey.node_count > LARGE_JOB_NODES)
        merger->writer.thread_cpu_s_least = IDLE_THREAD_SHARE * (found->end_s - found->start_s);
    sound &= writer_snapshot(&merger->writer, found->snapshot, node->id, step->id, node->shift_s);
    bool is_damaged = found->damaged && !survey_is_stillborn(&merger->survey, step);
    if (!sound || is_damaged || !(is_over || merger->running))
        add_fault(merge, found->name);
    merger->result->complete &= is_over;
    merger->result->exhausted &= is_over;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_turns(const void *left, const void *right)
{
    const struct turn *a = left;
    const struct turn *b = right;
    int order = compare_numbers(a->group_s, b->group_s);
    if (order == 0)
        order =
            compare_numbers(b->step->end_s - b->step->start_s, a->step->end_s - a->step->start_s);
    return order != 0 ? order : strcmp(a->step->name, b->step->name);
}

/* Of steps that overlap, the longest goes first, so that its readings count. Otherwise they go in
 * order of time, in which the grid takes them fastest. */
static void merge_steps(struct node_merge *merge, const struct part *part)
{
    struct turn *turns = calloc(part->step_count + 1, sizeof *turns);
    if (!turns) {
        writer_lack_memory(&merge->merger->writer);
        return;
    }
    for (size_t i = 0; i < part->step_count; i++)
        turns[i] = (struct turn){&part->steps[i], part->steps[i].start_s};
    qsort(turns, part->step_count, sizeof *turns, compare_turns);
    double reached_s = -INFINITY;
    for (size_t i = 0; i < part->step_count; i++) {
        if (i > 0 && turns[i].step->start_s < reached_s)
            turns[i].group_s = turns[i - 1].group_s;
        reached_s = fmax(reached_s, turns[i].step->end_s);
    }
    qsort(turns, part->step_count, sizeof *turns, compare_turns);
    for (size_t i = 0; i < part->step_count; i++)
        merge_step(merge, turns[i].step);
    free(turns);
}

/* A launch says only on how many nodes a step ran. Unless that is all of them, a node that holds
 * other steps is not blamed for it. */
static void add_missing_steps(struct node_merge *merge)
{
    struct merger *merger = merge->merger;
    const struct node *node = merge->node;
    for (size_t i = 0; i < merger->short_step_count; i++) {
        const struct step *step = merger->short_steps[i];
        bool here =
            step->only_node ? step->only_node == node : step->nodes >= merger->survey.node_count;
        bool perhaps = !step->only_node && node->visit_count == 0;
        if (step->seen_on == node->id || !(here || perhaps))
            continue;
        merge->may_have_run = true;
        grid_add_missing(&merge->grid, fmax(step->start_s, 0), merger->survey.span_s);
        if (!here)
            continue;
        WRITE(&merger->writer,
              "INSERT INTO step_node (step_id, node_id, status) VALUES (?, ?, 'missing')",
              NUMBER(step->id), NUMBER(node->id));
        if (!merger->running)
            add_fault(merge, step->name);
    }
}

/* Returns the node's status. */
static const char *judge_node(struct node_merge *merge)
{
    struct merger *merger = merge->merger;
    const struct node *node = merge->node;
    bool torn = node->torn && !merger->running;
    /* On NFS, bytes that are still on their way can read as zeros. */
    merger->result->exhausted &= !torn;
    if (node->read_errno)
        merger_cannot_read(merger, node, "the data of node", node->name, node->read_errno);
    else if (node->visit_count == 0 && (merge->may_have_run || torn) && !merger->running)
        merger_complain(merger, node, "the data of node %s is missing", node->name);
    else if (merge->fault_count > 1)
        merger_complain(merger, node, "the data of node %s is cut short (step %s and %d more)",
                        node->name, merge->faulty_step, merge->fault_count - 1);
    else if (merge->fault_count == 1)
        merger_complain(merger, node, "the data of node %s is cut short (step %s)", node->name,
                        merge->faulty_step);
    else if (torn)
        merger_complain(merger, node, "the data of node %s is cut short", node->name);
    if (node->visit_count == 0)
        return merge->may_have_run || node->torn || node->read_errno ? "missing" : "unused";
    return merge->fault_count || torn || node->read_errno ? "partial" : "measured";
}

static void write_series(struct node_merge *merge)
{
    struct merger *merger = merge->merger;
    grid_finish(&merge->grid, merge->facts.cpus);
    if (merge->grid.failed) {
        writer_lack_memory(&merger->writer);
        return;
    }
    writer_series(&merger->writer, &merge->grid, merge->node->id);
    const struct line *suspended = merge->grid.devices[0].lines[METRIC_SUSPENDED];
    for (int bin = 0; suspended && bin < merger->bins; bin++)
        merger->suspended_s[bin] = fmax(merger->suspended_s[bin], suspended->values[bin]);
}

static void write_node(struct node_merge *merge, const char *status)
{
    const struct node *node = merge->node;
    WRITE(&merge->merger->writer,
          "INSERT INTO node (id, name, status, cpus, gpus, memory_limit_bytes, cpu_method,"
          " memory_method) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
          NUMBER(node->id), TEXT(node->name), TEXT(status), NUMBER(merge->facts.cpus),
          NUMBER(node->given.gpus < 0 ? NAN : node->given.gpus),
          NUMBER(merge->facts.memory_limit_bytes), TEXT(merge->facts.cpu_method),
          TEXT(merge->facts.memory_method));
}

void merger_leave_out_node(struct merger *merger, struct node *node)
{
    struct node_merge merge = {.merger = merger, .node = node};
    gather_facts(&merge, &(struct part){0});
    write_node(&merge, "missing");
}

void merger_merge_node(struct merger *merger, struct node *node)
{
    struct writer *writer = &merger->writer;
    struct node_merge merge = {
        .merger = merger,
        .node = node,
        .grid = {.bins = merger->bins, .bin_s = merger->bin_s, .has_peak = writer->has_peak},
    };
    struct part part;
    if (survey_read_part(&merger->survey, node, &part, writer->error) < 0)
        writer->failed = true;
    gather_facts(&merge, &part);
    grid_start(&merge.grid);
    merge_steps(&merge, &part);
    add_missing_steps(&merge);
    if (node->read_errno || (node->torn && node->visit_count == 0))
        grid_add_missing(&merge.grid, 0, merger->survey.span_s);
    write_series(&merge);
    write_node(&merge, judge_node(&merge));
    grid_free(&merge.grid);
    part_free(&part);
}
