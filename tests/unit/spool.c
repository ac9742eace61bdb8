#include "tests/unit/spool.h"

#include "store/database.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error error;

void spool_open(struct spool *spool, const char *name, size_t node_count, double span_s)
{
    static const char *const names[] = {"n1", "n2", "n3", "n4"};
    char file[64];
    snprintf(file, sizeof file, "%s.sqlite", name);
    *spool = (struct spool){unit_path(name), unit_path(file), .kind = "srun", .state = "COMPLETED"};
    ck_assert_int_eq(mkdir(spool->folder, 0700), 0);
    for (size_t i = 0; i < node_count; i++)
        spool->nodes[i] = (struct merge_node){names[i], 2, 0, NAN};
    spool->job = (struct merge_job){.nodes = spool->nodes,
                                    .node_count = node_count,
                                    .host = "n1",
                                    .start_steady_s = SPOOL_START_S,
                                    .end_steady_s = SPOOL_START_S + span_s,
                                    .start_wall_s = SPOOL_WALL_S};
}

struct step_start spool_step(const char *node, const char *step, double steady_s)
{
    return (struct step_start){.node = node,
                               .step = step,
                               .steady_s = steady_s,
                               .wall_s = SPOOL_WALL_S + (steady_s - SPOOL_START_S),
                               .interval_s = 1,
                               .job_nodes = 1,
                               .tasks = 1,
                               .memory_limit_bytes = NAN,
                               .cpu_method = "cgroup",
                               .memory_method = "cgroup"};
}

void spool_end(struct recorder *recorder, double now_s)
{
    ck_assert_int_eq(recorder_end(recorder, now_s, 0, &error), 0);
    recorder_close(recorder);
}

void spool_run(const struct spool *spool, struct step_start start, double length_s, double cores,
               double memory_bytes)
{
    struct recorder *recorder = recorder_open(spool->folder, &start);
    for (int second = 0; second < length_s; second++) {
        double from_s = start.steady_s + second;
        double to_s = start.steady_s + fmin(second + 1, length_s);
        recorder_add(recorder, METRIC_CPU_USER, NULL, from_s, to_s, cores * (to_s - from_s));
        recorder_add(recorder, METRIC_CPU_SYSTEM, NULL, from_s, to_s, 0);
        recorder_add(recorder, METRIC_MEMORY, NULL, from_s, to_s, memory_bytes);
        recorder_add(recorder, METRIC_STEP_MEMORY, NULL, from_s, to_s, memory_bytes);
        recorder_add(recorder, METRIC_NET_RX_BYTES, "eth0", from_s, to_s, 1000 * (to_s - from_s));
        if (recorder_tick(recorder, to_s, false, &error) < 0)
            ck_abort_msg("%s", error.text);
    }
    spool_end(recorder, start.steady_s + length_s);
}

void spool_launch(const struct spool *spool, const char *host, const char *step, double launched_s,
                  int nodes)
{
    char path[600];
    snprintf(path, sizeof path, "%s/%s.launches", spool->folder, host);
    FILE *file = fopen(path, "ae");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "%s\t%.9f\t%.9f\t%d\t%d\n", step, launched_s - 0.25, launched_s, nodes, nodes);
    ck_assert_int_eq(fclose(file), 0);
}

void spool_merge(struct spool *spool)
{
    struct rows *facts = &spool->job.facts;
    rows_begin(facts, "job", "id,kind,state");
    rows_text(facts, "7");
    rows_text(facts, spool->kind);
    rows_text(facts, spool->state);
    unlink(spool->path);
    int status = merge_spool(spool->folder, &spool->job, spool->path, &spool->result, &error);
    ck_assert_msg(status == 0, "%s", error.text);
    rows_free(facts);
}

static struct row_value ask(const struct spool *spool, const char *sql)
{
    static char text[1024];
    struct database *database = database_open(spool->path, &error);
    struct query *query = database ? query_prepare(database, sql, &error) : NULL;
    ck_assert_msg(query, "%s", error.text);
    ck_assert_msg(query_step(query, &error) == 1, "no row from %s", sql);
    struct row_value value = {query_number(query, 0), text};
    const char *found = query_text(query, 0);
    snprintf(text, sizeof text, "%s", found ? found : "NULL");
    query_close(query);
    database_close(database);
    return value;
}

double spool_number(const struct spool *spool, const char *sql)
{
    return ask(spool, sql).number;
}

const char *spool_text(const struct spool *spool, const char *sql)
{
    return ask(spool, sql).text;
}
