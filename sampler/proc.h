/* Parsers for the files of one process or thread in /proc. They take the file's text, and give
 * seconds and bytes; what a file lacks is NAN. */
#pragma once

#include "launch/usage.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    PROC_NAME_SIZE = 64
};

struct proc_stat {
    char name[PROC_NAME_SIZE];
    char state;
    pid_t parent, session;
    int threads, cpu;
    double start_s; /* since boot */
    double rss_bytes;
    bool ignores_children;      /* their counters are then lost when they exit */
    struct usage own, children; /* CPU time and faults */
};

struct proc_status {
    double peak_bytes, rss_bytes, anon_bytes, file_bytes, shared_bytes, huge_bytes, swap_bytes;
};

struct proc_schedstat {
    double run_s, wait_s, switches;
};

/* Shared pages are divided among those who map them. */
struct proc_rollup {
    double rss_bytes, pss_bytes, swap_bytes;
    double needed_bytes; /* the anonymous and shared part of pss_bytes */
};

/* Each returns 0, or -1 if the text is not such a file. */
int proc_parse_stat(const char *text, struct proc_stat *stat);
int proc_parse_status(const char *text, struct proc_status *status);
int proc_parse_schedstat(const char *text, struct proc_schedstat *schedstat);
int proc_parse_rollup(const char *text, struct proc_rollup *rollup);

/* Sets the I/O counters of `usage`, and leaves it alone on failure. */
int proc_parse_io(const char *text, struct usage *usage);

/* The total of the line "some" or "full" of a pressure file. */
double proc_parse_pressure_s(const char *text, const char *line);

/* Reads /proc/PID/FILE or, with `tid`, /proc/PID/task/TID/FILE, where `proc` is open on /proc.
 * Returns the text, which is empty if the process is gone and lasts until this thread's next call.
 */
const char *proc_read(int proc, pid_t pid, pid_t tid, const char *file);

/* The whole of /proc/PID/FILE, as file_load() gives it. */
char *proc_load(int proc, pid_t pid, const char *file, size_t *length);

/* The CPU time of a process, with that of its ended threads; NAN if it is gone. */
double proc_cpu_s(pid_t pid);

/* The value of a variable in the text of /proc/PID/environ, or NULL. */
const char *proc_variable(const char *environment, size_t length, const char *name);
