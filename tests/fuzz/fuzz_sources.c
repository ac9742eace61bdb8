/* Replaces one file of the tree $FUZZ_TREE, and reads every source as a job and as a probe does. */
#include "tests/fuzz/fuzz.h"

#include "sampler/file.h"
#include "sampler/readers/counter.h"
#include "sampler/sources/gpus.h"
#include "sampler/sources/mounts.h"
#include "sampler/sources/table.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void measure_check(void *counter, const struct measure *measure)
{
    double amount = counter_advance(counter, measure, 1);
    if (!isfinite(measure->value) || measure->value < 0 || amount < 0 || amount > 1e12)
        abort();
}

static void source_run(const struct source *source, const struct source_input *input)
{
    struct reading reading = {.probing = input->probing};
    void *state = calloc(1, source->state_size + 1);
    if (source->read(state, input, &reading))
        source->read(state, input, &reading);
    if (source->close)
        source->close(state);
    if (reading_visit(reading.rows.data, reading.rows.size,
                      &(struct reading_visitor){.measure = measure_check},
                      &(struct counter){0}) < 0)
        abort();
    rows_free(&reading.rows);
    free(state);
}

static bool amd_only(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    return amd_read(input, 1, reading) > 0;
}

static void sources_run(int root, const char *root_path, bool probing)
{
    struct mounts mounts = {0};
    const struct source_input input = {
        .root = root,
        .root_path = root_path,
        .probing = probing,
        .processes = &(struct job_process){.pid = 7, .read_bytes = 1e6, .write_bytes = 1e6},
        .process_count = 1,
        .mounts = &mounts};
    for (size_t i = 0; i < source_table.count; i++)
        if (source_table.entries[i].source && (probing || !source_table.entries[i].wanted))
            source_run(source_table.entries[i].source, &input);
    source_run(&(struct source){.read = amd_only}, &input);
    mounts_free(&mounts);
}

static void text_put(int fd, const void *text, size_t size)
{
    if (pwrite(fd, text, size, 0) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *root_path = getenv("FUZZ_TREE");
    const uint8_t *end = memchr(data, '\n', size);
    char name[256];
    if (!root_path)
        abort();
    snprintf(name, sizeof name, "%.*s", end ? (int)(end - data) : 0, (const char *)data);
    /* Nothing outside the tree is ever written. */
    if (!end || name[0] == '/' || strstr(name, ".."))
        return 0;
    int root = open(root_path, O_PATH | O_DIRECTORY), fd = openat(root, name, O_WRONLY);
    size_t length;
    char *original = fd < 0 ? NULL : file_load(root, name, &length);
    if (original) {
        text_put(fd, end + 1, size - (size_t)(end + 1 - data));
        sources_run(root, root_path, size % 2);
        text_put(fd, original, length);
    }
    free(original);
    if (fd >= 0)
        close(fd);
    close(root);
    return 0;
}
