/* profit-hardware: describes the node, and which of its CPUs are the job's. */
#include "common/array.h"
#include "sampler/cgroup.h"
#include "sampler/sources/sysfs.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The job's own settings for hwloc may describe a made-up machine. Plugins load OpenCL and X11,
 * and the x86 back end would move this process onto every CPU in turn. */
static void environment_set(const char *root_path)
{
    for (size_t i = 0; environ[i];) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        const char *before = environ[i];
        if (strncmp(name, "HWLOC_", 6) == 0)
            unsetenv(name);
        i += environ[i] == before;
    }
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1);
    setenv("HWLOC_HIDE_ERRORS", "2", 1);
    if (strcmp(root_path, "/") != 0)
        setenv("HWLOC_FSROOT", root_path, 1);
}

static double vector_bits(const struct source_input *input)
{
    static const struct {
        const char *flag;
        double bits;
    } widths[] = {
        {" avx512f ", 512}, {" avx ", 256}, {" sse2 ", 128}, {" asimd ", 128}, {" altivec ", 128}};
    char text[8192];
    file_read(input->root, "proc/cpuinfo", text, sizeof text);
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = ' ';
    double sve_bits = 8 * sysfs_number(input, "proc/sys/abi/sve_default_vector_length");
    if (strstr(text, " sve ") && sve_bits > 0)
        return sve_bits;
    for (size_t i = 0; i < COUNT(widths); i++)
        if (strstr(text, widths[i].flag))
            return widths[i].bits;
    return NAN;
}

static double objects_count(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(topology, type);
    return count > 0 ? (double)count : NAN;
}

static double l3_bytes(hwloc_topology_t topology)
{
    double bytes = 0;
    for (hwloc_obj_t l3 = NULL; (l3 = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_L3CACHE, l3));)
        bytes += (double)l3->attr->cache.size;
    return bytes > 0 ? bytes : NAN;
}

static hwloc_obj_t core_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    return core ? core : cpu;
}

/* The caller frees it. */
static char *topology_json(hwloc_topology_t topology)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
        hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, cpu);
        fprintf(out, "%c[%u,%u,%d,%u]", cpu->logical_index ? ',' : '[', cpu->os_index,
                core_of(topology, cpu)->logical_index, hwloc_bitmap_first(cpu->nodeset),
                socket ? socket->logical_index : 0);
    }
    fputc(']', out);
    fclose(out);
    return text;
}

static int cores_count(hwloc_topology_t topology, const cpu_set_t *cpus)
{
    int count = 0;
    hwloc_obj_t last = NULL;
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
        if (CPU_ISSET(cpu->os_index, cpus) && core_of(topology, cpu) != last) {
            last = core_of(topology, cpu);
            count++;
        }
    }
    return count;
}

static void cpus_of_cgroup(const struct source_input *input, cpu_set_t *cpus)
{
    char *cgroups = sysfs_text(input, "proc/self/cgroup");
    char *mounts = sysfs_text(input, "proc/self/mountinfo");
    char step[PATH_MAX];
    int version =
        cgroups && mounts ? cgroup_locate(cgroups, mounts, "cpuset", step, sizeof step) : 0;
    char *list =
        version ? sysfs_text(input, ".%s/../cpuset.cpus%s", step, version == 2 ? ".effective" : "")
                : NULL;
    cpus_parse(list ? list : "", cpus);
    free(list);
    free(mounts);
    free(cgroups);
}

/* The masks of all of the step's tasks on this node, like "0x03,0x0C". */
static void cpus_of_tasks(hwloc_topology_t topology, cpu_set_t *cpus)
{
    const char *variable = getenv("SLURM_CPU_BIND_LIST");
    char *list = strdup(variable ? variable : "");
    hwloc_bitmap_t all = hwloc_bitmap_alloc(), one = hwloc_bitmap_alloc();
    for (char *rest = list, *mask; all && one && (mask = strsep(&rest, ","));)
        if (strncmp(mask, "0x", 2) == 0 && hwloc_bitmap_taskset_sscanf(one, mask) == 0)
            hwloc_bitmap_or(all, all, one);
    CPU_ZERO(cpus);
    if (all && hwloc_bitmap_weight(all) > 0)
        hwloc_cpuset_to_glibc_sched_affinity(topology, all, cpus, sizeof *cpus);
    hwloc_bitmap_free(one);
    hwloc_bitmap_free(all);
    free(list);
}

/* This process is bound like task 0, which may be to a part of the job's CPUs or to the whole node.
 * So a set is believed only if it has as many threads, or cores, as Slurm gave the job. */
static bool job_cpus_find(hwloc_topology_t topology, const struct source_input *input,
                          cpu_set_t *cpus)
{
    cpu_set_t sets[4];
    memset(sets, 0, sizeof sets);
    if (!input->in_slurm)
        return strcmp(input->root_path, "/") == 0 && sched_getaffinity(0, sizeof *cpus, cpus) == 0;
    cpus_of_cgroup(input, &sets[0]);
    cpus_of_tasks(topology, &sets[1]);
    sched_getaffinity(0, sizeof sets[2], &sets[2]);
    hwloc_cpuset_to_glibc_sched_affinity(topology, hwloc_get_root_obj(topology)->cpuset, &sets[3],
                                         sizeof sets[3]);
    for (size_t i = 0; i < COUNT(sets); i++) {
        *cpus = sets[i];
        bool fits =
            CPU_COUNT(cpus) == input->job_cpus || cores_count(topology, cpus) == input->job_cpus;
        if (CPU_COUNT(cpus) > 0 && (fits || (i == 0 && !input->job_cpus)))
            return true;
    }
    return false;
}

static void hardware_describe(hwloc_topology_t topology, const struct source_input *input,
                              struct rows *rows)
{
    hwloc_obj_t socket = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    char memory[8192], list[4096];
    file_read(input->root, "proc/meminfo", memory, sizeof memory);
    cpu_set_t cpus;
    bool cpus_known = job_cpus_find(topology, input, &cpus);
    char *json = input->probing ? NULL : topology_json(topology);

    rows_begin(rows, "hardware",
               "cpu_model,sockets,numa_nodes,cores,threads,l3_bytes,memory_bytes,swap_bytes,"
               "vector_bits,job_cpus,job_cores,topology");
    rows_text(rows, hwloc_obj_get_info_by_name(socket ? socket : hwloc_get_root_obj(topology),
                                               "CPUModel"));
    rows_number(rows, objects_count(topology, HWLOC_OBJ_PACKAGE));
    rows_number(rows, objects_count(topology, HWLOC_OBJ_NUMANODE));
    rows_number(rows, objects_count(topology, HWLOC_OBJ_CORE));
    rows_number(rows, objects_count(topology, HWLOC_OBJ_PU));
    rows_number(rows, l3_bytes(topology));
    rows_number(rows, text_keyed(memory, "MemTotal"));
    rows_number(rows, text_keyed(memory, "SwapTotal"));
    rows_number(rows, vector_bits(input));
    rows_text(rows, cpus_known ? cpus_format(&cpus, list, sizeof list) : NULL);
    rows_number(rows, cpus_known ? (double)cores_count(topology, &cpus) : NAN);
    rows_text(rows, json);
    free(json);
}

static bool hardware_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    if (!sysfs_allows(input, R_OK, "sys/devices/system/cpu")) {
        reading_note_errno(reading, "sys/devices/system/cpu");
        return false;
    }
    environment_set(input->root_path);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) {
        reading_note(reading, "failed", "cannot start hwloc: %m");
        return false;
    }
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) == 0)
        hardware_describe(topology, input, &reading->rows);
    else
        reading_note(reading, "failed", "hwloc cannot make out this node's CPUs");
    hwloc_topology_destroy(topology);
    return false;
}

int main(void)
{
    source_main(&(struct source){.read = hardware_read});
}
