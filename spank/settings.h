/* What the admin put in plugstack.conf, and what the user asked for. */
#pragma once

#include <limits.h>
#include <slurm/spank.h>
#include <stdbool.h>

enum {
    OPTION_REPORT,
    OPTION_NO_REPORT,
    OPTION_DIR,
    OPTION_FORMATS,
    OPTION_INTERVAL,
    OPTION_EVENTS,
    OPTION_COUNT
};

struct settings {
    char config[PATH_MAX]; /* empty for the installed one */
    bool by_default, hand_lustre;
    bool given[OPTION_COUNT];
    char values[OPTION_COUNT][PATH_MAX];
};

/* SPANK's callbacks have nowhere else to keep it. */
extern struct settings settings;

/* Reads the plugin's arguments and registers the options. */
void settings_init(spank_t spank, int argc, char **argv);

/* In a command, once its options are read: adds those of the job that it runs in, where it has none
 * of its own, and leaves the result in the environment. */
void settings_pass_on(void);

/* On a node: adds the options that reached the job only through its environment. */
void settings_complete(spank_t spank);

bool settings_asked(void);
bool settings_wanted(void);
