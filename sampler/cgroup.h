/* The cgroups that Slurm made for a step and its job, of version 1 or 2. What a kernel or a site
 * does not offer is NAN. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* One cgroup of one controller. The file that is read at every sample stays open. */
struct cgroup {
    int folder; /* -1 where there is none */
    int version;
    int kept;
};

struct cgroups {
    struct cgroup step_cpu, step_members, step_memory, job_memory;
};

struct cgroup_cpu {
    double total_s;
    double user_s, system_s; /* in version 1 these are counted in ticks, and only give the ratio */
};

struct cgroup_memory {
    double needed_bytes; /* anonymous, shared and unreclaimable kernel memory */
    double anon_bytes, shared_bytes, mapped_bytes, huge_bytes, swap_bytes;
    double reclaimable_bytes; /* kernel memory, in version 2; otherwise 0 */
    double cache_bytes;       /* without the shared part */
    double huge_faults;       /* that gave a transparent huge page, so far; in version 2 */
};

/* These include the cache. */
struct cgroup_charge {
    double current_bytes, peak_bytes, limit_bytes;
    double kernel_bytes; /* in version 1 only, whose statistics leave it out */
};

/* Finds those of this process through proc/self/cgroup and mountinfo beneath `root`. */
void cgroups_open(struct cgroups *cgroups, int root);
void cgroups_close(struct cgroups *cgroups);

/* Writes where the step's cgroup of `controller` is mounted, given the text of those two files.
 * Returns its version, or 0 if there is none. */
int cgroup_locate(const char *cgroup_text, const char *mountinfo_text, const char *controller,
                  char *path, size_t size);

struct cgroup cgroup_open(int root, const char *path, int version);
void cgroup_close(struct cgroup *cgroup);

/* Both return 0 or -1. Without `split`, version 1 reads only the total. */
int cgroup_read_cpu(struct cgroup *cgroup, bool split, struct cgroup_cpu *cpu);
int cgroup_read_memory(struct cgroup *cgroup, struct cgroup_memory *memory);
int cgroup_parse_memory(const char *text, int version, struct cgroup_memory *memory);

struct cgroup_charge cgroup_read_charge(const struct cgroup *cgroup);
double cgroup_read_oom_kills(const struct cgroup *cgroup);

/* `resource` is "cpu", "memory" or "io". */
double cgroup_read_pressure_s(const struct cgroup *cgroup, const char *resource);

/* Visits the processes in the cgroup and those beneath it. */
void cgroup_visit_members(const struct cgroup *cgroup, void (*visit)(pid_t pid, void *),
                          void *user);
