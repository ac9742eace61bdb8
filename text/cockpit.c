/* ClusterCockpit's job archive. Its importer refuses any key that it does not know, and the
 * "filesystems" list of its own schema, so there is none here. */
#include "common/array.h"
#include "text/export.h"
#include "text/json.h"
#include "text/stretch.h"

#include <cJSON.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `series` plus `sign` times `other`, times `scale`. */
static const struct metric {
    const char *name, *series, *other;
    double sign, scale;
    const char *prefix, *base;
    bool per_cpu, per_gpu;
} metrics[] = {
    {"cpu_user", "cpu", "system", -1, 100, NULL, "", .per_cpu = true},
    {"cpu_load", "load", .scale = 1, .base = ""},
    {"mem_used", "memory", .scale = 1e-9, "G", .base = "B"},
    {"net_bw", "net_rx", "net_tx", 1, 1e-6, "M", .base = "B/s"},
    {"acc_utilization", "gpu_use", .scale = 100, .base = "", .per_gpu = true},
    {"acc_mem_used", "gpu_memory", .scale = 1e-9, "G", "B", .per_gpu = true},
    {"acc_power", "gpu_power", .scale = 1, .base = "W", .per_gpu = true},
};

struct statistics {
    double sum, count, least, most;
};

/* A metric being written. Line n of a series is row n of `lines`, the table of nodes or GPUs. */
struct track {
    const struct metric *metric;
    const struct series *series, *other;
    const struct table *lines;
    double step_s;
};

static double rounded(double value)
{
    return round(value * 1e4) / 1e4;
}

static void statistics_take(struct statistics *all, double mean, double least, double most)
{
    all->least = all->count ? fmin(all->least, least) : least;
    all->most = all->count ? fmax(all->most, most) : most;
    all->sum += mean;
    all->count++;
}

static cJSON *statistics_add(cJSON *parent, const char *key, const struct statistics *statistics)
{
    cJSON *object = cJSON_AddObjectToObject(parent, key);
    cJSON_AddNumberToObject(object, "avg", rounded(statistics->sum / statistics->count));
    cJSON_AddNumberToObject(object, "min", statistics->least);
    cJSON_AddNumberToObject(object, "max", statistics->most);
    return object;
}

static void unit_add(cJSON *parent, const struct metric *metric)
{
    cJSON *unit = cJSON_AddObjectToObject(parent, "unit");
    cJSON_AddStringToObject(unit, "base", metric->base);
    cJSON_AddStringToObject(unit, "prefix", metric->prefix);
}

static const char *gpu_id(const struct table *gpus, size_t row)
{
    const char *address = table_cell(gpus, row, "address").text;
    return address ? address : table_cell(gpus, row, "uuid").text;
}

/* The points are printed as they are made: as cJSON items, a large job's would take gigabytes. */
static cJSON *points_make(const struct track *track, size_t line, struct statistics *statistics)
{
    const struct metric *metric = track->metric;
    double scale =
        metric->scale / (metric->per_cpu ? table_cell(track->lines, line, "cpus").number : 1);
    double span_s = track->series->bin_s * (double)track->series->bin_count;
    size_t count = (size_t)fmax(1, ceil(span_s / track->step_s - 1e-6)), size = 0;
    char *text = NULL;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        double from_s = (double)i * track->step_s, to_s = from_s + track->step_s;
        double value = stretch_mean(track->series, line, from_s, to_s);
        if (track->other)
            value += metric->sign * stretch_mean(track->other, line, from_s, to_s);
        fputc(i ? ',' : '[', out);
        if (!isfinite(value * scale)) {
            fputs("null", out);
            continue;
        }
        value = value > 0 ? rounded(value * scale) : 0;
        fprintf(out, "%.12g", value);
        statistics_take(statistics, value, value, value);
    }
    fputc(']', out);
    cJSON *points = fclose(out) == 0 && statistics->count ? cJSON_CreateRaw(text) : NULL;
    free(text);
    return points;
}

static void line_add(const struct track *track, size_t line, cJSON *list, struct statistics *all)
{
    struct statistics own = {0};
    cJSON *points = points_make(track, line, &own);
    if (!points)
        return;
    cJSON *object = cJSON_CreateObject();
    bool per_gpu = track->metric->per_gpu;
    cJSON_AddStringToObject(object, "hostname",
                            table_cell(track->lines, line, per_gpu ? "node" : "name").text);
    cJSON_AddStringToObject(object, "id", per_gpu ? gpu_id(track->lines, line) : NULL);
    statistics_add(object, "statistics", &own);
    cJSON_AddItemToObject(object, "data", points);
    cJSON_AddItemToArray(list, object);
    statistics_take(all, own.sum / own.count, own.least, own.most);
}

static void metric_add(struct report *report, const struct metric *metric, cJSON *data,
                       cJSON *statistics)
{
    struct track track = {.metric = metric,
                          .series = report_series(report, metric->series),
                          .other = metric->other ? report_series(report, metric->other) : NULL,
                          .lines = report_table(report, metric->per_gpu ? "gpus" : "nodes")};
    if (!track.series || (metric->other && !track.other) ||
        track.series->line_count != track.lines->row_count)
        return;
    /* ClusterCockpit's steps are whole seconds. */
    track.step_s = fmax(1, ceil(track.series->bin_s - 1e-6));
    struct statistics all = {0};
    cJSON *list = cJSON_CreateArray();
    for (size_t line = 0; line < track.series->line_count; line++)
        line_add(&track, line, list, &all);
    if (!all.count) {
        cJSON_Delete(list);
        return;
    }
    cJSON *scope = cJSON_AddObjectToObject(cJSON_AddObjectToObject(data, metric->name),
                                           metric->per_gpu ? "accelerator" : "node");
    unit_add(scope, metric);
    cJSON_AddNumberToObject(scope, "timestep", track.step_s);
    cJSON_AddItemToObject(scope, "series", list);
    unit_add(statistics_add(statistics, metric->name, &all), metric);
}

/* Both tables are in the order of the nodes. */
static void resources_add(cJSON *meta, const struct table *nodes, const struct table *gpus)
{
    cJSON *list = cJSON_AddArrayToObject(meta, "resources");
    size_t gpu = 0;
    for (size_t row = 0; row < nodes->row_count; row++) {
        const char *name = table_cell(nodes, row, "name").text, *owner;
        cJSON *node = cJSON_CreateObject(), *ids = NULL;
        cJSON_AddStringToObject(node, "hostname", name);
        for (; name && gpu < gpus->row_count && (owner = table_cell(gpus, gpu, "node").text) &&
               !strcmp(owner, name);
             gpu++) {
            ids = ids ? ids : cJSON_AddArrayToObject(node, "accelerators");
            cJSON_AddItemToArray(ids, cJSON_CreateString(gpu_id(gpus, gpu)));
        }
        cJSON_AddItemToArray(list, node);
    }
}

/* cJSON adds nothing for a NULL string, which is how unknown text is left out. */
static void facts_add(cJSON *meta, const struct report *report, const char *subcluster)
{
    static const char *const texts[][2] = {{"user", "job.user"},
                                           {"project", "job.account"},
                                           {"cluster", "job.cluster"},
                                           {"partition", "job.partition"}};
    static const char *const integers[][2] = {
        {"jobId", "job.slurm_job_id"},   {"arrayJobId", "job.array_job_id"},
        {"numNodes", "job.nodes"},       {"numHwthreads", "job.cpus"},
        {"numAcc", "gpu.count"},         {"submitTime", "job.submit_time"},
        {"startTime", "job.start_time"}, {"walltime", "job.time_limit_s"}};
    for (size_t i = 0; i < COUNT(texts); i++)
        cJSON_AddStringToObject(meta, texts[i][0], report_text(report, texts[i][1]));
    for (size_t i = 0; i < COUNT(integers); i++)
        if (report_number(report, integers[i][1]) >= 1)
            cJSON_AddNumberToObject(meta, integers[i][0],
                                    floor(report_number(report, integers[i][1])));
    /* The series run on through a suspension. */
    cJSON_AddNumberToObject(meta, "duration",
                            ceil(report_number(report, "job.elapsed_s") +
                                 fmax(0, report_number(report, "job.suspended_s"))));
    cJSON_AddStringToObject(meta, "subCluster",
                            subcluster ? subcluster : report_text(report, "job.partition"));
    cJSON_AddStringToObject(meta, "shared",
                            report_number(report, "job.whole_nodes") > 0 ? "none" : "multi_user");
    char state[32];
    snprintf(state, sizeof state, "%s", report_text(report, "job.state"));
    for (char *c = state; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    cJSON_AddStringToObject(meta, "jobState", state);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(meta, "metaData"), "jobName",
                            report_text(report, "job.name"));
}

int cockpit_check(const struct report *report, struct error *error)
{
    static const char *const endings[] = {"COMPLETED",     "FAILED",    "CANCELLED", "TIMEOUT",
                                          "OUT_OF_MEMORY", "PREEMPTED", "NODE_FAIL"};
    const char *state = report_text(report, "job.state");
    if (!(report_number(report, "job.slurm_job_id") > 0 && report_text(report, "job.cluster") &&
          report_text(report, "job.user") && report_number(report, "job.start_time") > 0 &&
          report_number(report, "job.elapsed_s") > 0))
        return error_set(error, "ClusterCockpit needs a Slurm job's id, cluster, user and times, "
                                "and this file lacks some");
    for (size_t i = 0; state && i < COUNT(endings); i++)
        if (!strcmp(state, endings[i]))
            return 0;
    return error_set(error, "ClusterCockpit's archive holds no job in the state %s",
                     state ? state : "unknown");
}

int cockpit_write(struct report *report, const char *subcluster, FILE *meta, FILE *data,
                  struct error *error)
{
    if (cockpit_check(report, error) < 0)
        return -1;
    cJSON *facts = cJSON_CreateObject(), *series = cJSON_CreateObject();
    facts_add(facts, report, subcluster);
    resources_add(facts, report_table(report, "nodes"), report_table(report, "gpus"));
    cJSON *statistics = cJSON_AddObjectToObject(facts, "statistics");
    for (size_t i = 0; i < COUNT(metrics); i++)
        metric_add(report, &metrics[i], series, statistics);
    int status = json_print(facts, true, meta, error);
    status |= json_print(series, false, data, error);
    return status < 0 ? -1 : report_check(report, error);
}
