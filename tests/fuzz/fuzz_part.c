/* Reads an input as a part, and then as the bodies of records, which get right checksums so that
 * the merge sees them. Whatever a part holds, the merge must succeed. */
#include "store/merge.h"
#include "store/part.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static size_t count_steps(const uint8_t *data, size_t size)
{
    struct part part;
    struct error error;
    if (part_parse(&part, (struct part_bytes){data, size}, false, &error) < 0)
        abort();
    size_t count = part.step_count;
    part_free(&part);
    return count;
}

/* Each body follows a byte that gives its size. */
static void frame_records(struct rows *out, const uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size && data[at] < size - at; at += 1 + data[at]) {
        struct record_frame frame = {.size = data[at], .crc = crc32(0, data + at + 1, data[at])};
        memcpy(frame.magic, RECORD_MAGIC, sizeof frame.magic);
        rows_append(out, &frame, sizeof frame);
        rows_append(out, data + at + 1, frame.size);
    }
}

static void merge_part(const struct rows *part)
{
    char spool[] = "/tmp/profit-fuzz-XXXXXX";
    char path[sizeof spool + 16];
    if (!mkdtemp(spool))
        abort();
    snprintf(path, sizeof path, "%s/n1" PART_SUFFIX, spool);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(part->data, part->size, 1, file) != 1 || fclose(file) != 0)
        abort();
    struct merge_job job = {.host = "n1", .start_steady_s = NAN, .end_steady_s = NAN};
    struct merge_result result;
    struct error error;
    int status = merge_spool(spool, &job, ":memory:", &result, &error);
    unlink(path);
    rmdir(spool);
    if (status < 0) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    count_steps(data, size);
    struct rows part = {0};
    frame_records(&part, data, size);
    if (count_steps(part.data, part.size) > 0)
        merge_part(&part);
    rows_free(&part);
    return 0;
}
