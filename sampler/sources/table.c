#include "sampler/sources/table.h"

#include "common/array.h"
#include "sampler/sources/gpus.h"

static bool gpus_wanted(const struct step_context *context)
{
    return !context->in_slurm || gpus_allocated();
}

static bool hardware_wanted(const struct step_context *context)
{
    return context->first_on_node;
}

/* The sampling loop reads these itself. They are here for `profit probe`. */
static bool never(const struct step_context *context)
{
    (void)context;
    return false;
}

/* RAPL's counter wraps after some minutes, so even a long job reads it every minute. */
#define NODE_WIDE .node_wide = true, .longest_s = 60, .budget = 30e-6

static const struct source_entry entries[] = {
    {"hardware", "hardware", .program = "profit-hardware", .wanted = hardware_wanted},
    {"processes", "cpu", &processes_source, .wanted = never},
    {"cgroups", "memory", &cgroups_source, .wanted = never},
    {"pressure", "node", &pressure_source, .wanted = never},
    /* Those that can least afford a late baseline come first. */
    {"nfs", "nfs", &nfs_source, NODE_WIDE, .optional = true},
    {"lustre", "lustre", &lustre_source, NODE_WIDE, .optional = true},
    {"disks", "disks", &disks_source, NODE_WIDE},
    {"ethernet", "network", &ethernet_source, NODE_WIDE},
    {"infiniband", "network", &infiniband_source, NODE_WIDE, .optional = true},
    {"slingshot", "network", &slingshot_source, NODE_WIDE, .optional = true},
    {"node", "node", &node_source, NODE_WIDE},
    {"energy", "energy", &energy_source, NODE_WIDE},
    {"files", "files", &open_files_source, .needs_processes = true, .follows_io = true,
     .start_s = 0.1, .longest_s = 60, .budget = 1e-3},
    /* Any rarer, and NVIDIA's driver would forget some of its samples of use. */
    {"gpu", "gpu", .program = "profit-gpu", .wanted = gpus_wanted, .node_wide = true, .start_s = 1,
     .longest_s = 5, .budget = 1e-2},
    {"counters", "counters", .program = "profit-papi", .wanted = step_counts_events,
     .follows_threads = true, .start_s = 0.1, .longest_s = 60, .budget = 200e-6},
};

_Static_assert(COUNT(entries) <= SOURCES_MOST, "a request has one bit for each source");

const struct source_table source_table = {entries, COUNT(entries)};
