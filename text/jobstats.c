/* Jobstats' summary of a job: JSON, compressed with gzip and written in base64. */
#include "text/export.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* reportseff divides each of these by its partner, so they come as a pair or not at all. */
static void pair_add(cJSON *node, const char *used_key, double used, const char *offered_key,
                     double offered)
{
    if (!isfinite(used) || !(offered > 0))
        return;
    cJSON_AddNumberToObject(node, used_key, used);
    cJSON_AddNumberToObject(node, offered_key, offered);
}

static void nodes_add(cJSON *all, const struct table *nodes)
{
    for (size_t row = 0; row < nodes->row_count; row++) {
        const char *name = table_cell(nodes, row, "name").text;
        const char *status = table_cell(nodes, row, "status").text;
        /* Part of a node's CPU time would be read as all of it. */
        if (!name || !status || (strcmp(status, "measured") != 0 && strcmp(status, "unused") != 0))
            continue;
        cJSON *node = cJSON_AddObjectToObject(all, name);
        pair_add(node, "total_time", round(100 * table_cell(nodes, row, "cpu_s").number) / 100,
                 "cpus", table_cell(nodes, row, "cpus").number);
        pair_add(node, "used_memory", table_cell(nodes, row, "memory_peak_bytes").number,
                 "total_memory", table_cell(nodes, row, "memory_limit_bytes").number);
    }
}

static void gpus_add(cJSON *all, const struct table *gpus)
{
    static const char *const keys[] = {"gpu_utilization", "gpu_used_memory", "gpu_total_memory"};
    for (size_t row = 0; row < gpus->row_count; row++) {
        cJSON *node = cJSON_GetObjectItemCaseSensitive(all, table_cell(gpus, row, "node").text);
        const double values[] = {round(1000 * table_cell(gpus, row, "use").number) / 10,
                                 table_cell(gpus, row, "memory_peak_bytes").number,
                                 table_cell(gpus, row, "capacity_bytes").number};
        /* reportseff takes a listed GPU with a missing value for an idle one. */
        if (!node || !isfinite(values[0] + values[1]) || !(values[2] > 0))
            continue;
        char number[32];
        snprintf(number, sizeof number, "%.0f", table_cell(gpus, row, "number").number);
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
            cJSON *each = cJSON_GetObjectItemCaseSensitive(node, keys[i]);
            cJSON_AddNumberToObject(each ? each : cJSON_AddObjectToObject(node, keys[i]), number,
                                    values[i]);
        }
    }
}

static void base64_write(const unsigned char *bytes, size_t size, FILE *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        unsigned long group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static int packed_write(char *text, FILE *out)
{
    enum {
        GZIP_WINDOW_BITS = MAX_WBITS + 16
    };
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = (uInt)strlen(text)};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return -1;
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    unsigned char *packed = stream.next_out = malloc(stream.avail_out);
    int status = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END ? 0 : -1;
    if (status == 0) {
        fputs("JS1:", out);
        base64_write(packed, stream.total_out, out);
        fputc('\n', out);
    }
    deflateEnd(&stream);
    free(packed);
    return status;
}

int jobstats_write(struct report *report, FILE *out, struct error *error)
{
    const struct table *nodes = report_table(report, "nodes"), *gpus = report_table(report, "gpus");
    double elapsed_s = round(100 * report_number(report, "job.elapsed_s")) / 100;
    if (report_check(report, error) < 0)
        return -1;
    if (!isfinite(elapsed_s))
        return error_set(error, "the job's length is not known");
    cJSON *root = cJSON_CreateObject(), *all = cJSON_AddObjectToObject(root, "nodes");
    nodes_add(all, nodes);
    gpus_add(all, gpus);
    cJSON_AddNumberToObject(root, "total_time", elapsed_s);
    cJSON_AddNumberToObject(root, "gpus", fmax(0, report_number(report, "gpu.count")));
    char *text = cJSON_PrintUnformatted(root);
    int status = text && packed_write(text, out) == 0 ? 0 : error_set(error, "out of memory");
    cJSON_Delete(root);
    free(text);
    return status;
}
