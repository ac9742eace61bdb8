/* For `profit probe`: what the sampling loop's parsers make of /proc/PID and of the pressure files.
 * On a live node the one process shown is the command itself. */
#include "common/array.h"
#include "sampler/proc.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const usage_names[USAGE_COUNT] = {
    "user_s",      "system_s",   "minor_faults", "major_faults",       "read_bytes",
    "write_bytes", "read_calls", "write_calls",  "storage_read_bytes", "storage_write_bytes"};

struct subject {
    struct reading *reading;
    char name[160];
};

static void show(const struct subject *subject, const char *name, double value)
{
    reading_detail(subject->reading, subject->name, name, value);
}

static int stat_show(const char *text, struct subject *subject)
{
    struct proc_stat stat;
    if (proc_parse_stat(text, &stat) < 0)
        return -1;
    size_t length = strlen(subject->name);
    snprintf(subject->name + length, sizeof subject->name - length, " %s", stat.name);
    for (int i = 0; i < USAGE_READ_BYTES; i++)
        show(subject, usage_names[i], stat.own.of[i]);
    show(subject, "children_user_s", stat.children.of[USAGE_USER_S]);
    show(subject, "children_system_s", stat.children.of[USAGE_SYSTEM_S]);
    show(subject, "threads", stat.threads);
    show(subject, "start_s", stat.start_s);
    show(subject, "stat_rss_bytes", stat.rss_bytes);
    return 0;
}

static int status_show(const char *text, struct subject *subject)
{
    struct proc_status status;
    if (proc_parse_status(text, &status) < 0)
        return -1;
    show(subject, "peak_bytes", status.peak_bytes);
    show(subject, "rss_bytes", status.rss_bytes);
    show(subject, "anon_bytes", status.anon_bytes);
    show(subject, "shared_bytes", status.shared_bytes);
    show(subject, "swap_bytes", status.swap_bytes);
    return 0;
}

static int io_show(const char *text, struct subject *subject)
{
    struct usage usage;
    if (proc_parse_io(text, &usage) < 0)
        return -1;
    for (int i = USAGE_READ_BYTES; i < USAGE_COUNT; i++)
        show(subject, usage_names[i], usage.of[i]);
    show(subject, "cancelled_write_bytes", text_keyed(text, "cancelled_write_bytes"));
    return 0;
}

static int schedstat_show(const char *text, struct subject *subject)
{
    struct proc_schedstat schedstat;
    if (proc_parse_schedstat(text, &schedstat) < 0)
        return -1;
    show(subject, "run_s", schedstat.run_s);
    show(subject, "run_wait_s", schedstat.wait_s);
    show(subject, "context_switches", schedstat.switches);
    return 0;
}

static int rollup_show(const char *text, struct subject *subject)
{
    struct proc_rollup rollup;
    if (proc_parse_rollup(text, &rollup) < 0)
        return -1;
    show(subject, "rollup_rss_bytes", rollup.rss_bytes);
    show(subject, "rollup_pss_bytes", rollup.pss_bytes);
    show(subject, "rollup_swap_bytes", rollup.swap_bytes);
    return 0;
}

static void process_show(const char *pid, const struct source_input *input, struct reading *reading)
{
    static const struct {
        const char *file;
        int (*show)(const char *text, struct subject *subject);
    } files[] = {{"stat", stat_show},
                 {"status", status_show},
                 {"io", io_show},
                 {"schedstat", schedstat_show},
                 {"smaps_rollup", rollup_show}};
    struct subject subject = {.reading = reading};
    snprintf(subject.name, sizeof subject.name, "%.20s", pid);
    for (size_t i = 0; i < COUNT(files); i++) {
        char path[64];
        snprintf(path, sizeof path, "proc/%.20s/%s", pid, files[i].file);
        char *text = file_load(input->root, path, NULL);
        bool shown = text && files[i].show(text, &subject) == 0;
        errno = text ? EBADMSG : errno;
        if (!shown && errno != ENOENT)
            reading_note_errno(reading, path);
        free(text);
    }
}

static bool processes_read(void *state, const struct source_input *input, struct reading *reading)
{
    enum {
        SHOWN_MOST = 64
    };
    (void)state;
    struct names pids;
    sysfs_list(input, &pids, strcmp(input->root_path, "/") == 0 ? "self" : "[0-9]*", "proc");
    for (size_t i = 0; i < pids.count && i < SHOWN_MOST; i++)
        process_show(names_at(&pids, i), input, reading);
    if (pids.count > SHOWN_MOST)
        reading_note(reading, "bound", "only the first %d processes are shown", SHOWN_MOST);
    if (!reading->rows.size)
        reading_note(reading, "absent", "there is no process in /proc");
    names_free(&pids);
    return false;
}

const struct source processes_source = {.read = processes_read};

static bool pressure_read(void *state, const struct source_input *input, struct reading *reading)
{
    static const char *const resources[] = {"cpu", "memory", "io"};
    (void)state;
    for (size_t i = 0; i < COUNT(resources); i++) {
        char *text = sysfs_text(input, "proc/pressure/%s", resources[i]);
        double some_s = text ? proc_parse_pressure_s(text, "some") : NAN;
        errno = text ? EBADMSG : errno;
        if (isnan(some_s)) {
            reading_note_errno(reading, "proc/pressure");
        } else {
            reading_detail(reading, resources[i], "some_s", some_s);
            reading_detail(reading, resources[i], "full_s", proc_parse_pressure_s(text, "full"));
        }
        free(text);
    }
    return false;
}

const struct source pressure_source = {.read = pressure_read};
