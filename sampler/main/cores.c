/* profit-cores: reads the topology for `profit calibrate`, so that `profit` itself, which every job
 * runs at its start and end, need not load hwloc. */
#include "sampler/cores.h"

#include <hwloc.h>
#include <stdio.h>

static int cores_count(hwloc_topology_t topology)
{
    return hwloc_get_nbobjs_by_depth(topology,
                                     hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE));
}

static double caches_bytes(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    double bytes = 0;
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology, type, cache));)
        bytes += (double)cache->attr->cache.size;
    return bytes;
}

static int topology_restrict(hwloc_topology_t topology)
{
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    int failed = !usable || hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_PROCESS) != 0 ||
                 hwloc_topology_restrict(topology, usable, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0;
    hwloc_bitmap_free(usable);
    return failed ? -1 : 0;
}

static int topology_read(hwloc_topology_t topology, struct cores *cores)
{
    static const hwloc_obj_type_t types[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                             HWLOC_OBJ_L3CACHE};
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) != 0)
        return -1;
    cores->on_node = cores_count(topology);
    if (topology_restrict(topology) != 0)
        return -1;
    cores->usable = cores_count(topology);
    for (int level = 0; level < CACHE_LEVELS; level++)
        cores->cache_bytes[level] = caches_bytes(topology, types[level]) / cores->usable;

    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(cores->cpu_model, sizeof cores->cpu_model, "%s", model ? model : "");
    return 0;
}

int main(void)
{
    hwloc_topology_t topology;
    struct cores cores;
    if (hwloc_topology_init(&topology) != 0 || topology_read(topology, &cores) != 0) {
        perror("cannot read this node's cores and caches");
        return 1;
    }
    hwloc_topology_destroy(topology);
    printf(CORES_LABEL " %d %d", cores.usable, cores.on_node);
    for (int level = 0; level < CACHE_LEVELS; level++)
        printf(" %.0f", cores.cache_bytes[level]);
    printf(" %s\n", cores.cpu_model);
    return 0;
}
