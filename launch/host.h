/* The name under which this machine's files and steady clock are known in a spool folder. */
#pragma once

#include <limits.h>

struct host_name {
    char text[NAME_MAX - 15];
};

/* Slurm's name for the node inside a job, and otherwise the short host name. */
struct host_name host_name(void);
