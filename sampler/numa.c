#include "sampler/numa.h"

#include "sampler/file.h"

#include <math.h>
#include <stdio.h>

/* Below, placement hardly matters. Above, the walk would hold up the process's own mmap calls. */
static const double CHECKED_LEAST_BYTES = 64 << 20, CHECKED_MOST_BYTES = 16.0 * (1 << 30);

void numa_open(struct numa *numa, int root)
{
    char text[1024], path[64];
    cpu_set_t nodes;
    *numa = (struct numa){0};
    file_read(root, "sys/devices/system/node/has_cpu", text, sizeof text);
    cpus_parse(text, &nodes);
    if (CPU_COUNT(&nodes) < 2 || !(numa->cpus = calloc(NUMA_NODES_MOST, sizeof *numa->cpus)))
        return;
    for (int node = 0; node < NUMA_NODES_MOST; node++) {
        if (!CPU_ISSET(node, &nodes))
            continue;
        snprintf(path, sizeof path, "sys/devices/system/node/node%d/cpulist", node);
        file_read(root, path, text, sizeof text);
        cpus_parse(text, &numa->cpus[node]);
        numa->count = node + 1;
    }
}

void numa_close(struct numa *numa)
{
    free(numa->cpus);
}

/* A node without CPUs is memory that the job chose, such as high-bandwidth memory. */
static bool is_remote(const struct numa *numa, double node, const cpu_set_t *cpus)
{
    if (!(node >= 0 && node < numa->count))
        return false;
    cpu_set_t both;
    CPU_AND(&both, cpus, &numa->cpus[(int)node]);
    return CPU_COUNT(&both) == 0 && CPU_COUNT(&numa->cpus[(int)node]) > 0;
}

double numa_remote_share(const struct numa *numa, const char *maps, const cpu_set_t *cpus)
{
    double all = 0, remote = 0;
    for (const char *at = strstr(maps, " anon="); at; at = strstr(at, " anon=")) {
        for (at++; *at && *at != '\n'; at++) {
            if (at[-1] != ' ' || *at != 'N')
                continue;
            const char *equals = at + 1 + strspn(at + 1, "0123456789");
            double pages = *equals == '=' ? fmax(text_number(equals + 1), 0) : 0;
            all += pages;
            remote += is_remote(numa, text_number(at + 1), cpus) ? pages : 0;
        }
    }
    return all > 0 ? remote / all : NAN;
}

void numa_check_one(const struct numa *numa, int proc, struct process *processes, double age_s)
{
    struct process *due = NULL;
    for (struct process *process = processes; process; process = process->hh.next) {
        double bytes = process->status.anon_bytes;
        if (process->ran_on && CPU_COUNT(process->ran_on) && bytes >= CHECKED_LEAST_BYTES &&
            bytes <= CHECKED_MOST_BYTES && age_s >= 5 + 4 * process->remote_checked_s &&
            (!due || process->remote_checked_s < due->remote_checked_s))
            due = process;
    }
    if (!due)
        return;
    due->remote_checked_s = age_s;
    char *maps = proc_load(proc, due->pid, "numa_maps", NULL);
    if (maps)
        due->remote_share = numa_remote_share(numa, maps, due->ran_on);
    free(maps);
}
