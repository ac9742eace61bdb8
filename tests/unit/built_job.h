/* Reports on jobs built from SQL: the healthy job of built_job.sql, altered. */
#pragma once

#include "analysis/report.h"

/* Alterations. Each ends with ';', so that they can be joined. */
#define CPU_CORES(cores) "UPDATE sample SET cpu_user_s = 5 * " #cores ", cpu_system_s = 0;"
#define MEMORY_MIB(mib)                                                                            \
    "UPDATE sample SET memory_bytes = " #mib " << 20, memory_bytes_max = " #mib " << 20;"
#define LIMIT_MIB(mib)                                                                             \
    "UPDATE node SET memory_limit_bytes = " #mib                                                   \
    " << 20; UPDATE job SET memory_per_node_bytes = " #mib " << 20;"
#define PER_CPU                                                                                    \
    "UPDATE job SET memory_per_cpu_bytes = memory_per_node_bytes / 4, memory_per_node_bytes = "    \
    "NULL;"
#define SERIAL                                                                                     \
    CPU_CORES(0.96)                                                                                \
    "DELETE FROM thread WHERE tid > 100; DELETE FROM thread_time WHERE tid > 100; UPDATE hotspot " \
    "SET cpu_s = 95;"
#define UNSAMPLED "DELETE FROM thread_time; DELETE FROM hotspot;"

/* The four threads become MPI ranks of step 0. */
#define RANKS                                                                                      \
    "UPDATE job SET tasks = 4, cpus_per_task = 1;"                                                 \
    "INSERT INTO step VALUES (2, '0', 0, 100, 0.1, 1, 4, 0, 0);"                                   \
    "UPDATE step_node SET step_id = 2; UPDATE hotspot SET step_id = 2;"                            \
    "UPDATE program SET step_id = 2, processes = 4, mpi = 1;"                                      \
    "UPDATE thread SET step_id = 2, pid = tid, task = tid - 100, rank = tid - 100;"                \
    "UPDATE thread_time SET step_id = 2, pid = tid, task = tid - 100;"                             \
    "INSERT INTO task (step_id, node_id, task, program, cpu_user_s, cpu_system_s)"                 \
    "  SELECT 2, 1, task, 'heat', 95, 1 FROM thread;"

/* A second node like the first, on which the job used no CPU time. */
#define SECOND_NODE(status)                                                                        \
    "UPDATE job SET cpus = 8, tasks = 2 * tasks;"                                                  \
    "INSERT INTO node SELECT 2, 'n2', '" status                                                    \
    "', cpus, gpus, memory_limit_bytes, NULL, NULL FROM node;"                                     \
    "INSERT INTO sample (node_id, bin, cpu_user_s, cpu_system_s, memory_bytes, memory_bytes_max)"  \
    "  SELECT 2, i, 0, 0, 0, 0 FROM counting WHERE '" status "' <> 'missing';"

/* One more GPU of 80 GiB, drawing 360 W. */
#define GPU(number, use, gib)                                                                      \
    "UPDATE job SET gpus = coalesce(gpus, 0) + 1;"                                                 \
    "INSERT INTO device VALUES (" #number ", 1, 'gpu', 'GPU-" #number                              \
    "', 'nvidia', 'H100', " #number ", 80 << 30);"                                                 \
    "INSERT INTO gpu_sample (device_id, bin, use, use_max, memory_bytes, memory_bytes_max, "       \
    "energy_j)"                                                                                    \
    "  SELECT " #number ", i, " #use ", " #use ", " #gib " << 30, " #gib                           \
    " << 30, 1800 FROM counting;"

#define COUNTER(event, value)                                                                      \
    "INSERT INTO counter VALUES (1, 1, 'PAPI_" #event "', " #value ", 0, 384);"

/* The shipped rules with the site's configuration `site`, or NULL with `error` set. */
struct rules *built_rules(const char *site, struct error *error);

/* Builds the job's file and returns its path. */
const char *built_file(const char *changes);

/* These last until the next call. `site` may be NULL. */
struct report *built_report(const char *changes, const char *site);

/* The findings' ids and the suggestions, in order and joined by spaces. */
const char *built_findings(const struct report *report);
const char *built_options(const struct report *report);
