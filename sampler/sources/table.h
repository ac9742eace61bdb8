/* All sources, and when each is read. */
#pragma once

#include "sampler/context.h"
#include "sampler/sources/source.h"

enum {
    SOURCES_MOST = 32
};

struct source_entry {
    const char *title; /* for `profit probe` */
    const char *name;  /* as in the table note */
    /* Our own parsers share a thread of the sampler. Whatever loads a foreign library is a program
     * in libexec/profit/ instead. */
    const struct source *source;
    const char *program;
    bool (*wanted)(const struct step_context *context); /* NULL: always */
    bool node_wide;       /* left to the batch step where that runs on this node */
    bool needs_processes; /* gets the step's */
    bool
        follows_threads; /* gets the list of what to count instead, and at once when that changes */
    bool follows_io;     /* has a thread of its own, and is read only while the step does I/O */
    bool optional;       /* most nodes lack it, so only `profit probe` mentions its absence */
    double start_s;      /* how long after the step's start it is first read */
    double longest_s;    /* between readings, however wide the rows and dear the source */
    double budget;       /* the share of a core beyond which it is read more rarely */
};

struct source_table {
    const struct source_entry *entries;
    size_t count;
};

extern const struct source_table source_table;

extern const struct source node_source, ethernet_source, infiniband_source, slingshot_source,
    disks_source, nfs_source, lustre_source, open_files_source, energy_source, processes_source,
    pressure_source, cgroups_source;
