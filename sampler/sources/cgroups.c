/* For `profit probe`: what the sampling loop's parsers make of cgroups. On a live node they are
 * those of the step that runs the command, and in a captured tree all that it holds. */
#include "common/array.h"
#include "sampler/cgroup.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TOP "sys/fs/cgroup"

enum {
    DEPTH_MOST = 8,
    SHOWN_MOST = 64
};

static void cpu_show(struct cgroup *cgroup, const char *name, struct reading *reading)
{
    struct cgroup_cpu cpu;
    if (cgroup_read_cpu(cgroup, true, &cpu) == 0) {
        reading_detail(reading, name, "cpu_s", cpu.total_s);
        reading_detail(reading, name, "user_s", cpu.user_s);
        reading_detail(reading, name, "system_s", cpu.system_s);
    }
    char list[4096];
    cpu_set_t cpus;
    file_read(cgroup->folder, cgroup->version == 2 ? "cpuset.cpus.effective" : "cpuset.cpus", list,
              sizeof list);
    cpus_parse(list, &cpus);
    if (CPU_COUNT(&cpus))
        reading_detail(reading, name, "cpus", CPU_COUNT(&cpus));
}

static void memory_show(struct cgroup *cgroup, const char *name, struct reading *reading)
{
    struct cgroup_memory memory;
    if (cgroup_read_memory(cgroup, &memory) < 0)
        return;
    struct cgroup_charge charge = cgroup_read_charge(cgroup);
    const struct {
        const char *name;
        double value;
    } figures[] = {{"needed_bytes", memory.needed_bytes},
                   {"anon_bytes", memory.anon_bytes},
                   {"shared_bytes", memory.shared_bytes},
                   {"cache_bytes", memory.cache_bytes},
                   {"mapped_bytes", memory.mapped_bytes},
                   {"swap_bytes", memory.swap_bytes},
                   {"charged_bytes", charge.current_bytes},
                   {"charged_peak_bytes", charge.peak_bytes},
                   {"limit_bytes", charge.limit_bytes},
                   {"cpu_pressure_s", cgroup_read_pressure_s(cgroup, "cpu")},
                   {"memory_pressure_s", cgroup_read_pressure_s(cgroup, "memory")},
                   {"io_pressure_s", cgroup_read_pressure_s(cgroup, "io")}};
    for (size_t i = 0; i < COUNT(figures); i++)
        reading_detail(reading, name, figures[i].name, figures[i].value);
}

/* `path` is a buffer of PATH_MAX, which is put back as it was. */
static void tree_show(char *path, int depth, int *budget, const struct source_input *input,
                      struct reading *reading)
{
    struct names names;
    size_t length = strlen(path);
    if (*budget <= 0 || sysfs_list(input, &names, "*", "%s", path) < 0)
        return;
    --*budget;
    bool v2 = sysfs_allows(input, F_OK, "%s/cgroup.controllers", path) ||
              sysfs_allows(input, F_OK, "%s/memory.current", path);
    const char *name = depth ? path + sizeof TOP : "/";
    /* A cgroup keeps one file open, so each kind of reading needs its own. */
    for (int kind = 0; kind < 2; kind++) {
        struct cgroup cgroup = cgroup_open(input->root, path, v2 ? 2 : 1);
        (kind ? memory_show : cpu_show)(&cgroup, name, reading);
        cgroup_close(&cgroup);
    }
    for (size_t i = 0; i < names.count && depth < DEPTH_MOST; i++) {
        snprintf(path + length, PATH_MAX - length, "/%s", names_at(&names, i));
        tree_show(path, depth + 1, budget, input, reading);
    }
    path[length] = '\0';
    names_free(&names);
}

static bool cgroups_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    if (strcmp(input->root_path, "/") == 0) {
        struct cgroups own;
        cgroups_open(&own, input->root);
        cpu_show(&own.step_cpu, "step", reading);
        memory_show(&own.job_memory, "job", reading);
        cgroups_close(&own);
        if (!reading->rows.size)
            reading_note(reading, "absent", "this process is in no cgroup of a Slurm step");
        return false;
    }
    char path[PATH_MAX] = TOP;
    int budget = SHOWN_MOST;
    tree_show(path, 0, &budget, input, reading);
    if (!reading->rows.size)
        reading_note(reading, "absent", "there is no cgroup in /" TOP);
    else if (budget == 0)
        reading_note(reading, "bound", "only the first %d cgroups are shown", SHOWN_MOST);
    return false;
}

const struct source cgroups_source = {.read = cgroups_read};
