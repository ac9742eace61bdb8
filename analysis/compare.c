#include "analysis/compare.h"

#include "analysis/listing.h"
#include "analysis/scaling.h"
#include "common/array.h"
#include "common/units.h"

#include <string.h>

enum {
    RUN_ID,
    RUN_STATE,
    RUN_CORES,
    RUN_ELAPSED,
    RUN_SPEEDUP,
    RUN_EFFICIENCY,
    RUN_CORE_HOURS,
    RUN_SHOWN,
    RUN_FINDINGS = RUN_SHOWN,
    RUN_TRAITS
};

/* Those from RUN_TRAITS on are the rows of "What changed". */
static const struct listing_column columns[] = {
    {TERM("id", "Job", "text"), "job.id"},
    {TERM("state", "State", "text"), "job.state"},
    {TERM("cores", "Cores", "count"), "summary.cores"},
    {TERM("elapsed_s", "Elapsed time", "s"), "job.elapsed_s"},
    {TERM("speedup", "Speed-up", "ratio"), NULL},
    {TERM("efficiency", "Efficiency", "share"), NULL},
    {TERM("core_hours", "Core-hours", "core-hours"), "summary.core_hours"},
    {TERM("findings", "Findings", "text"), NULL},
    {TERM("name", "Name", "text"), "job.name"},
    {TERM("program", "Main program", "text"), "program.name"},
    {TERM("partition", "Partition", "text"), "job.partition"},
    {TERM("cpu_model", "CPU model", "text"), "hardware.cpu_model"},
    {TERM("gpu_model", "GPU model", "text"), "gpu.model"},
    {TERM("nodes", "Nodes", "count"), "job.nodes"},
    {TERM("tasks", "Tasks", "count"), "job.tasks"},
    {TERM("cpus_per_task", "CPUs per task", "count"), "job.cpus_per_task"},
    {TERM("omp_num_threads", "OMP_NUM_THREADS", "count"), "program.omp_num_threads"},
    {TERM("gpus", "GPUs", "count"), "gpu.count"},
    {TERM("time_limit_s", "Time limit", "s"), "job.time_limit_s"},
    {TERM("memory_limit_bytes", "Memory limit", "bytes"), "summary.memory_limit_bytes"},
    {TERM("memory_peak_bytes", "Peak memory", "bytes"), "summary.memory_peak_bytes"},
    {TERM("cpu_s", "CPU time", "s"), "summary.cpu_s"},
    {TERM("cpu_use", "CPU use", "share"), "summary.cpu_use"},
    {TERM("wasted_core_hours", "Wasted core-hours", "ratio"), "account.wasted"},
    {TERM("io_wait_share", "I/O wait", "share"), "summary.io_wait_share"},
    {TERM("mpi_share", "In MPI", "share"), "time.mpi"},
    {TERM("openmp_share", "In the OpenMP runtime", "share"), "time.openmp"},
    {TERM("system_share", "In the kernel", "share"), "time.system"},
    {TERM("load_balance", "Load balance", "share"), "efficiency.load_balance"},
    {TERM("hottest_function", "Hottest function", "text"), "code.hottest"},
    {TERM("scalar_share", "Scalar arithmetic", "share"), "code.scalar_share"},
    {TERM("ipc", "Instructions per cycle", "ratio"), "pmu.ipc"},
    {TERM("flops_per_s", "Flop rate", "flop/s"), "pmu.flops_per_s"},
    {TERM("read_bytes", "Read", "bytes"), "summary.read_bytes"},
    {TERM("write_bytes", "Written", "bytes"), "summary.write_bytes"},
    {TERM("gpu_use", "GPU use", "share"), "gpu.use"},
    {TERM("gpu_memory_peak_bytes", "Peak GPU memory", "bytes"), "gpu.memory_peak_bytes"},
    {TERM("energy_kwh", "Energy", "kWh"), "energy.total_kwh"},
};
#define WIDTH COUNT(columns)
#define MOST_FINDINGS 64

/* The size of a run is the first of these that every finished run has and in which they differ. */
static const struct measure {
    const char *figure, *plural;
} measures[] = {
    {"gpu.count", "GPUs"},
    {"summary.cores", "cores"},
    {"program.omp_num_threads", "threads"},
    {"efficiency.members", "ranks or threads"},
};

struct comparison {
    struct draft *draft;
    struct report *const *reports;
    size_t count;
    struct value *cells;
};

/* The time of a run that stopped early says nothing about its speed. */
static bool is_timed(const struct report *report)
{
    const char *state = report_text(report, "job.state");
    return state && !strcmp(state, "COMPLETED") && report_number(report, "job.elapsed_s") > 0 &&
           !(report_number(report, "job.failed_steps") > 0);
}

static const struct measure *measure_find(const struct comparison *runs)
{
    for (const struct measure *measure = measures; measure < measures + COUNT(measures);
         measure++) {
        double least = INFINITY, most = 0;
        for (size_t i = 0; i < runs->count; i++) {
            double size = fmax(0, report_number(runs->reports[i], measure->figure));
            if (is_timed(runs->reports[i])) {
                least = fmin(least, size);
                most = fmax(most, size);
            }
        }
        if (least > 0 && least < most)
            return measure;
    }
    return NULL;
}

static void scaling_tell(struct draft *draft, const struct measure *measure,
                         const struct scaling_point *points, struct scaling scaling)
{
    const struct scaling_point *last = &points[scaling.count - 1];
    draft->digest.verdict = draft_text(
        draft,
        "From %.0f to %.0f %s the speed-up is %s, an efficiency of %s. Of the sizes tried, the "
        "largest worth asking for (%.0f%% efficient or more) is %.0f.",
        points->size, last->size, measure->plural, units_format(last->speedup, "ratio").text,
        units_format(last->efficiency, "share").text, 100 * SCALING_WORTHWHILE,
        scaling.worthwhile_size);
    draft_figure(draft, "size_in", "Size counted in", "text", TEXT(measure->plural));
    draft_figure(draft, "worthwhile_size", "Largest worthwhile", "count",
                 NUMBER(scaling.worthwhile_size));
    draft_figure(draft, "serial_fraction", "Serial part (Amdahl)", "share",
                 NUMBER(scaling.serial_fraction));
    draft_figure(draft, "predicted_size", "Limit, extrapolated", "count",
                 NUMBER(scaling.predicted_size));
}

static void scaling_table_add(struct draft *draft, const struct measure *measure,
                              const struct scaling_point *points, size_t count)
{
    const struct term terms[] = {
        TERM("size", draft_text(draft, "Size in %s", measure->plural), "count"),
        TERM("runs", "Runs", "count"),
        TERM("elapsed_s", "Median time", "s"),
        TERM("speedup", "Speed-up", "ratio"),
        TERM("ideal", "Ideal", "ratio"),
        TERM("amdahl", "Amdahl's law", "ratio"),
        TERM("efficiency", "Efficiency", "share"),
    };
    struct value *cell = draft_table(
        draft, (struct digest_table){
                   "Scaling", {"scaling", terms, COUNT(terms), count, NULL}, COUNT(terms)});
    if (!cell)
        return;
    draft->digest.scaling = &draft->tables[draft->digest.table_count - 1].table;
    for (const struct scaling_point *point = points; point < points + count; point++) {
        const double row[] = {point->size,  point->runs,   point->elapsed_s, point->speedup,
                              point->ideal, point->amdahl, point->efficiency};
        for (size_t i = 0; i < COUNT(row); i++)
            *cell++ = NUMBER(row[i]);
    }
}

static void scaling_add(const struct comparison *runs, const struct measure *measure)
{
    struct scaling_point *points = draft_allocate(runs->draft, runs->count, sizeof *points);
    size_t count = 0;
    if (!points)
        return;
    for (size_t i = 0; i < runs->count; i++)
        if (is_timed(runs->reports[i]))
            points[count++] =
                (struct scaling_point){.size = report_number(runs->reports[i], measure->figure),
                                       .elapsed_s = runs->cells[i * WIDTH + RUN_ELAPSED].number};
    struct scaling scaling = scaling_fit(points, count);
    for (size_t i = 0; i < runs->count; i++) {
        struct value *row = runs->cells + i * WIDTH;
        if (!is_timed(runs->reports[i]))
            continue;
        row[RUN_SPEEDUP].number = points->elapsed_s / row[RUN_ELAPSED].number;
        row[RUN_EFFICIENCY].number = row[RUN_SPEEDUP].number * points->size /
                                     report_number(runs->reports[i], measure->figure);
    }
    scaling_tell(runs->draft, measure, points, scaling);
    scaling_table_add(runs->draft, measure, points, scaling.count);
}

/* For runs of one size, against the first that finished. */
static void speedups_add(const struct comparison *runs)
{
    const struct value *first = NULL, *best = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        struct value *row = runs->cells + i * WIDTH;
        if (!is_timed(runs->reports[i]))
            continue;
        first = first ? first : row;
        row[RUN_SPEEDUP].number = first[RUN_ELAPSED].number / row[RUN_ELAPSED].number;

        if (row != first && (!best || row[RUN_SPEEDUP].number > best[RUN_SPEEDUP].number))
            best = row;
    }
    runs->draft->digest.verdict = "It takes two runs that finished to compare speeds.";
    if (!best || !best[RUN_ID].text || !first[RUN_ID].text)
        return;
    double speedup = best[RUN_SPEEDUP].number;
    runs->draft->digest.verdict = draft_text(
        runs->draft, "Job %s ran %s times as %s as job %s: %s against %s.", best[RUN_ID].text,
        units_format(fmax(speedup, 1 / speedup), "ratio").text, speedup < 1 ? "long" : "fast",
        first[RUN_ID].text, units_format(best[RUN_ELAPSED].number, "s").text,
        units_format(first[RUN_ELAPSED].number, "s").text);
}

/* Two runs of the same job never measure quite the same. */
static bool values_differ(struct value a, struct value b, const char *unit)
{
    if (a.text || b.text)
        return !a.text || !b.text || strcmp(a.text, b.text) != 0;
    if (isnan(a.number) || isnan(b.number))
        return isnan(a.number) != isnan(b.number);
    double noise = 0.05 * fmax(a.number, b.number);
    if (!strcmp(unit, "count"))
        noise = 0;
    else if (!strcmp(unit, "share"))
        noise = 0.03;
    else if (!strcmp(unit, "bytes"))
        noise = fmax(noise, 1 << 20);
    else if (!strcmp(unit, "s"))
        noise = fmax(noise, 0.1);
    return fabs(a.number - b.number) > noise;
}

static struct value value_in_words(struct draft *draft, struct value value, const char *unit)
{
    if (value.text)
        return value;
    if (isnan(value.number))
        return TEXT("-");
    return TEXT(draft_text(draft, "%s", units_format(value.number, unit).text));
}

static bool has_finding(const struct report *report, const char *id)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    while (count && strcmp(findings[count - 1].id, id) != 0)
        count--;
    return count > 0;
}

/* Gives the findings that some runs have and others lack, and returns how many. */
static size_t findings_changed(const struct comparison *runs, const char *ids[MOST_FINDINGS])
{
    size_t changed = 0;
    for (size_t i = 0; i < runs->count; i++) {
        size_t count;
        const struct finding *findings = report_findings(runs->reports[i], &count);
        for (size_t f = 0; f < count && changed < MOST_FINDINGS; f++) {
            size_t earlier = 0, all = 0;
            for (size_t other = 0; other < runs->count; other++) {
                bool has = has_finding(runs->reports[other], findings[f].id);
                earlier += has && other < i;
                all += has;
            }
            if (!earlier && all < runs->count)
                ids[changed++] = draft_text(runs->draft, "%s", findings[f].id);
        }
    }
    return changed;
}

static void changes_add(const struct comparison *runs)
{
    size_t changed[WIDTH], count = 0;
    for (size_t column = RUN_TRAITS; column < WIDTH; column++) {
        bool differs = false;
        for (size_t i = 1; i < runs->count; i++)
            differs |= values_differ(runs->cells[column], runs->cells[i * WIDTH + column],
                                     columns[column].term.unit);
        if (differs)
            changed[count++] = column;
    }
    const char *ids[MOST_FINDINGS];
    size_t id_count = findings_changed(runs, ids);
    struct draft *draft = runs->draft;
    struct term *terms = draft_allocate(draft, runs->count + 1, sizeof *terms);
    if (!terms)
        return;
    terms[0] = (struct term)TERM("what", "Job", "text");
    for (size_t i = 0; i < runs->count; i++)
        terms[i + 1] = (struct term)TERM(
            draft_text(draft, "run_%zu", i + 1),
            value_in_words(draft, runs->cells[i * WIDTH + RUN_ID], "text").text, "text");
    struct value *cell = draft_table(
        draft, (struct digest_table){"What changed",
                                     {"changes", terms, runs->count + 1, count + id_count, NULL},
                                     runs->count + 1});
    for (size_t row = 0; cell && row < count; row++) {
        const struct term *term = &columns[changed[row]].term;
        *cell++ = TEXT(term->label);
        for (size_t i = 0; i < runs->count; i++)
            *cell++ = value_in_words(draft, runs->cells[i * WIDTH + changed[row]], term->unit);
    }
    for (size_t row = 0; cell && row < id_count; row++) {
        *cell++ = TEXT(ids[row]);
        for (size_t i = 0; i < runs->count; i++)
            *cell++ = TEXT(has_finding(runs->reports[i], ids[row]) ? "found" : "-");
    }
}

const struct digest *compare_digest(struct draft *draft, struct report *const *reports,
                                    size_t count, struct error *error)
{
    struct comparison runs = {draft, reports, count,
                              listing_table(draft, "Runs", columns, WIDTH, RUN_SHOWN, count)};
    if (!runs.cells)
        return draft_finish(draft, error);
    size_t untimed = 0;
    for (size_t i = 0; i < count; i++) {
        listing_fill(draft, columns, WIDTH, reports[i], runs.cells + i * WIDTH);
        runs.cells[i * WIDTH + RUN_FINDINGS].text = listing_findings(draft, reports[i]);
        untimed += !is_timed(reports[i]);
    }
    const struct measure *measure = measure_find(&runs);
    if (measure)
        scaling_add(&runs, measure);
    else
        speedups_add(&runs);
    changes_add(&runs);
    draft->digest.title = draft_text(draft, "profit comparison of %zu runs", count);
    if (count - untimed > 1)
        draft->digest.verdict = draft_text(
            draft, "%s This holds if the runs did the same work.%s", draft->digest.verdict,
            untimed ? " Runs that failed or have not finished are left out of it." : "");
    return draft_finish(draft, error);
}
