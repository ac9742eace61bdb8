/* The whole node's CPU time, load and memory. */
#include "common/array.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IO_WAIT,
    IRQ,
    SOFT_IRQ,
    TICK_COLUMNS
};

static void cpu_read(const struct source_input *input, struct reading *reading)
{
    errno = EBADMSG;
    struct line line = sysfs_line(input, "proc/stat");
    double t[TICK_COLUMNS], tick_s = 1.0 / (double)sysconf(_SC_CLK_TCK);
    if (strncmp(line.text, "cpu ", 4) != 0 ||
        numbers_parse(line.text + 4, t, COUNT(t)) < COUNT(t)) {
        reading_note_errno(reading, "proc/stat");
        return;
    }
    double busy = t[USER] + t[NICE] + t[SYSTEM] + t[IRQ] + t[SOFT_IRQ];
    reading_counter(reading, METRIC_NODE_BUSY, NULL, busy * tick_s);
    reading_counter(reading, METRIC_NODE_IDLE, NULL, t[IDLE] * tick_s);
    reading_counter(reading, METRIC_NODE_IO_WAIT, NULL, t[IO_WAIT] * tick_s);
}

static void load_read(const struct source_input *input, struct reading *reading)
{
    errno = EBADMSG;
    struct line line = sysfs_line(input, "proc/loadavg");
    char *end;
    double load = strtod(line.text, &end);
    if (end == line.text)
        reading_note_errno(reading, "proc/loadavg");
    else
        reading_value(reading, METRIC_NODE_LOAD, NULL, load);
}

static void memory_read(const struct source_input *input, struct reading *reading)
{
    char *text = sysfs_text(input, "proc/meminfo");
    if (!text) {
        reading_note_errno(reading, "proc/meminfo");
        return;
    }
    double total_bytes = text_keyed(text, "MemTotal");
    reading_detail(reading, NULL, "memory_total_bytes", total_bytes);
    reading_value(reading, METRIC_NODE_MEMORY, NULL,
                  total_bytes - text_keyed(text, "MemAvailable"));
    reading_value(reading, METRIC_NODE_SHARED, NULL, text_keyed(text, "Shmem"));
    free(text);
}

static bool node_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    cpu_read(input, reading);
    load_read(input, reading);
    memory_read(input, reading);
    return true;
}

const struct source node_source = {.read = node_read};
