#include "sampler/proc.h"

#include "sampler/file.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Fields of the stat file, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_SESSION = 6,
    FIELD_MINOR = 10,
    FIELD_CHILD_MINOR,
    FIELD_MAJOR,
    FIELD_CHILD_MAJOR,
    FIELD_USER,
    FIELD_SYSTEM,
    FIELD_CHILD_USER,
    FIELD_CHILD_SYSTEM,
    FIELD_THREADS = 20,
    FIELD_START = 22,
    FIELD_RSS = 24,
    FIELD_IGNORED = 33,
    FIELD_CPU = 39,
};

/* Reads integers that are separated by one space each, and returns how many. */
static int numbers_read(const char *text, double *numbers, int most)
{
    int count = 0;
    while (text && count < most && !isnan(numbers[count] = text_number(text))) {
        count++;
        text = strchr(text, ' ');
        text = text ? text + 1 : NULL;
    }
    return count;
}

static int whole(double number)
{
    return number >= 0 && number <= INT_MAX ? (int)number : -1;
}

int proc_parse_stat(const char *text, struct proc_stat *stat)
{
    /* The name may hold anything, so it runs to the last bracket. */
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    double field[FIELD_CPU + 1];
    int wanted = FIELD_CPU + 1 - FIELD_PARENT;
    if (!open || !close || close < open || strnlen(close, 4) < 4 ||
        numbers_read(close + 4, field + FIELD_PARENT, wanted) < wanted)
        return -1;
    double ticks = (double)sysconf(_SC_CLK_TCK);
    *stat = (struct proc_stat){
        .state = close[2],
        .parent = whole(field[FIELD_PARENT]),
        .session = whole(field[FIELD_SESSION]),
        .threads = whole(field[FIELD_THREADS]),
        .cpu = whole(field[FIELD_CPU]),
        .start_s = field[FIELD_START] / ticks,
        .rss_bytes = field[FIELD_RSS] * (double)sysconf(_SC_PAGESIZE),
        .ignores_children = field[FIELD_IGNORED] > 0 &&
                            ((unsigned)whole(field[FIELD_IGNORED]) >> (SIGCHLD - 1) & 1),
        .own.of = {field[FIELD_USER] / ticks, field[FIELD_SYSTEM] / ticks, field[FIELD_MINOR],
                   field[FIELD_MAJOR]},
        .children.of = {field[FIELD_CHILD_USER] / ticks, field[FIELD_CHILD_SYSTEM] / ticks,
                        field[FIELD_CHILD_MINOR], field[FIELD_CHILD_MAJOR]},
    };
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(close - open - 1), open + 1);
    return 0;
}

int proc_parse_status(const char *text, struct proc_status *status)
{
    *status = (struct proc_status){
        .peak_bytes = text_keyed(text, "VmHWM"),
        .rss_bytes = text_keyed(text, "VmRSS"),
        .anon_bytes = text_keyed(text, "RssAnon"),
        .file_bytes = text_keyed(text, "RssFile"),
        .shared_bytes = text_keyed(text, "RssShmem"),
        .huge_bytes = text_keyed(text, "HugetlbPages"),
        .swap_bytes = text_keyed(text, "VmSwap"),
    };
    return isnan(status->rss_bytes) ? -1 : 0;
}

int proc_parse_schedstat(const char *text, struct proc_schedstat *schedstat)
{
    double field[3];
    if (numbers_read(text, field, 3) < 3)
        return -1;
    *schedstat = (struct proc_schedstat){field[0] * 1e-9, field[1] * 1e-9, field[2]};
    return 0;
}

int proc_parse_rollup(const char *text, struct proc_rollup *rollup)
{
    *rollup = (struct proc_rollup){
        .rss_bytes = text_keyed(text, "Rss"),
        .pss_bytes = text_keyed(text, "Pss"),
        .swap_bytes = text_keyed(text, "Swap"),
        .needed_bytes = text_keyed(text, "Pss_Anon") + text_keyed(text, "Pss_Shmem"),
    };
    return isnan(rollup->pss_bytes) ? -1 : 0;
}

int proc_parse_io(const char *text, struct usage *usage)
{
    static const char *const keys[] = {"rchar", "wchar",      "syscr",
                                       "syscw", "read_bytes", "write_bytes"};
    struct usage read = *usage;
    for (int kind = USAGE_READ_BYTES; kind < USAGE_COUNT; kind++)
        if (isnan(read.of[kind] = text_keyed(text, keys[kind - USAGE_READ_BYTES])))
            return -1;
    *usage = read;
    return 0;
}

double proc_parse_pressure_s(const char *text, const char *line)
{
    const char *after = text_after(text, line);
    const char *total = after ? strstr(after, "total=") : NULL;
    return total ? text_number(total + strlen("total=")) * 1e-6 : NAN;
}

const char *proc_read(int proc, pid_t pid, pid_t tid, const char *file)
{
    /* Large enough for the status of a user in some hundreds of groups. */
    static _Thread_local char text[8192];
    char path[64];
    if (tid)
        snprintf(path, sizeof path, "%d/task/%d/%s", pid, tid, file);
    else
        snprintf(path, sizeof path, "%d/%s", pid, file);
    file_read(proc, path, text, sizeof text);
    return text;
}

char *proc_load(int proc, pid_t pid, const char *file, size_t *length)
{
    char path[64];
    snprintf(path, sizeof path, "%d/%s", pid, file);
    return file_load(proc, path, length);
}

double proc_cpu_s(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0
               ? (double)used.tv_sec + (double)used.tv_nsec * 1e-9
               : NAN;
}

const char *proc_variable(const char *environment, size_t length, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = environment; at < environment + length; at += strlen(at) + 1)
        if (strncmp(at, name, size) == 0 && at[size] == '=')
            return at + size + 1;
    return NULL;
}
