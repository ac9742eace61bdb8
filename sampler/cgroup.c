/* Reads a cgroup's files. */
#include "sampler/cgroup.h"

#include "sampler/file.h"
#include "sampler/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEPTH_MOST = 6
};

static void kept_read(struct cgroup *cgroup, const char *file, char *text, size_t size)
{
    if (cgroup->kept < 0)
        cgroup->kept = openat(cgroup->folder, file, O_RDONLY | O_CLOEXEC);
    file_reread(cgroup->kept, text, size);
}

int cgroup_read_cpu(struct cgroup *cgroup, bool split, struct cgroup_cpu *cpu)
{
    char text[512];
    if (cgroup->version == 2) {
        kept_read(cgroup, "cpu.stat", text, sizeof text);
        *cpu = (struct cgroup_cpu){text_keyed(text, "usage_usec") * 1e-6,
                                   text_keyed(text, "user_usec") * 1e-6,
                                   text_keyed(text, "system_usec") * 1e-6};
    } else {
        kept_read(cgroup, "cpuacct.usage", text, sizeof text);
        *cpu = (struct cgroup_cpu){text_number(text) * 1e-9, NAN, NAN};
        if (split && file_read(cgroup->folder, "cpuacct.stat", text, sizeof text) > 0) {
            cpu->user_s = text_keyed(text, "user") / (double)sysconf(_SC_CLK_TCK);
            cpu->system_s = text_keyed(text, "system") / (double)sysconf(_SC_CLK_TCK);
        }
    }
    return isnan(cpu->total_s) ? -1 : 0;
}

/* For a part of a sum that older kernels do not list. */
static double optional(const char *text, const char *key)
{
    return fmax(text_keyed(text, key), 0);
}

static double kernel_bytes(const char *text)
{
    double all = text_keyed(text, "kernel");
    if (!isnan(all))
        return all - optional(text, "slab_reclaimable");
    return optional(text, "kernel_stack") + optional(text, "pagetables") +
           optional(text, "percpu") + optional(text, "slab_unreclaimable");
}

int cgroup_parse_memory(const char *text, int version, struct cgroup_memory *memory)
{
    bool v2 = version == 2;
    double anon = text_keyed(text, v2 ? "anon" : "total_rss");
    double shared = optional(text, v2 ? "shmem" : "total_shmem");
    double cache = text_keyed(text, v2 ? "file" : "total_cache") - shared;
    /* The kernel counts mapped shared memory among mapped files, which are only ever cache. */
    double mapped = text_keyed(text, v2 ? "file_mapped" : "total_mapped_file");
    *memory = (struct cgroup_memory){
        .needed_bytes = anon + shared + (v2 ? optional(text, "sock") + kernel_bytes(text) : 0),
        .anon_bytes = anon,
        .shared_bytes = shared,
        .reclaimable_bytes = v2 ? optional(text, "slab_reclaimable") : 0,
        .cache_bytes = cache < 0 ? 0 : cache,
        .mapped_bytes = mapped > cache ? fmax(cache, 0) : mapped,
        .huge_bytes = v2 ? text_keyed(text, "hugetlb") : NAN,
        .huge_faults = text_keyed(text, "thp_fault_alloc"),
        .swap_bytes = v2 ? NAN : text_keyed(text, "total_swap"),
    };
    return isnan(anon) ? -1 : 0;
}

int cgroup_read_memory(struct cgroup *cgroup, struct cgroup_memory *memory)
{
    char text[4096];
    kept_read(cgroup, "memory.stat", text, sizeof text);
    if (cgroup_parse_memory(text, cgroup->version, memory) != 0)
        return -1;
    if (cgroup->version == 2)
        memory->swap_bytes = file_number(cgroup->folder, "memory.swap.current");
    return 0;
}

struct cgroup_charge cgroup_read_charge(const struct cgroup *cgroup)
{
    bool v2 = cgroup->version == 2;
    double limit = file_number(cgroup->folder, v2 ? "memory.max" : "memory.limit_in_bytes");
    return (struct cgroup_charge){
        file_number(cgroup->folder, v2 ? "memory.current" : "memory.usage_in_bytes"),
        file_number(cgroup->folder, v2 ? "memory.peak" : "memory.max_usage_in_bytes"),
        limit < 0x1p62 ? limit : NAN,
        v2 ? NAN : file_number(cgroup->folder, "memory.kmem.usage_in_bytes"),
    };
}

double cgroup_read_pressure_s(const struct cgroup *cgroup, const char *resource)
{
    char path[32], text[256];
    if (cgroup->version != 2)
        return NAN;
    snprintf(path, sizeof path, "%s.pressure", resource);
    file_read(cgroup->folder, path, text, sizeof text);
    return proc_parse_pressure_s(text, "some");
}

struct walk {
    void (*visit)(int folder, struct walk *);
    void (*visit_member)(pid_t, void *);
    void *user;
    double sum;
};

static void tree_walk(int parent, const char *name, int depth, struct walk *walk)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    walk->visit(fd, walk);
    /* Two links mean no folder beneath, which spares listing some fifty files. */
    struct stat status;
    bool is_leaf = fstat(fd, &status) == 0 && status.st_nlink == 2;
    DIR *folder = is_leaf || depth == DEPTH_MOST ? NULL : fdopendir(fd);
    if (!folder) {
        close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
            tree_walk(fd, entry->d_name, depth + 1, walk);
    closedir(folder);
}

static void kills_add(int folder, struct walk *walk)
{
    char text[256];
    file_read(folder, "memory.oom_control", text, sizeof text);
    walk->sum += optional(text, "oom_kill");
}

double cgroup_read_oom_kills(const struct cgroup *cgroup)
{
    char text[256];
    if (cgroup->folder < 0)
        return NAN;
    if (cgroup->version == 2) {
        file_read(cgroup->folder, "memory.events", text, sizeof text);
        return text_keyed(text, "oom_kill");
    }
    /* Version 1 counts a kill only in the victim's own cgroup. */
    struct walk walk = {.visit = kills_add};
    tree_walk(cgroup->folder, ".", 0, &walk);
    return walk.sum;
}

static void members_list(int folder, struct walk *walk)
{
    char *text = file_load(folder, "cgroup.procs", NULL), *rest = text;
    while (rest) {
        double pid = text_number(strsep(&rest, "\n"));
        if (pid > 0 && pid < 1e9)
            walk->visit_member((pid_t)pid, walk->user);
    }
    free(text);
}

void cgroup_visit_members(const struct cgroup *cgroup, void (*visit)(pid_t pid, void *), void *user)
{
    struct walk walk = {.visit = members_list, .visit_member = visit, .user = user};
    tree_walk(cgroup->folder, ".", 0, &walk);
}
