#include "spank/settings.h"

#include "launch/options.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct settings settings;

static const struct {
    const char *name, *argument, *help;
    const char *(*check)(const char *);
} options[OPTION_COUNT] = {
    [OPTION_REPORT] = {"profit-report", NULL,
                       "report what the job used and wasted, beside its output", NULL},
    [OPTION_NO_REPORT] = {"no-profit-report", NULL, "make no such report", NULL},
    [OPTION_DIR] = {"profit-dir", "DIR", "put the report in DIR", option_check_folder},
    [OPTION_FORMATS] = {"profit-formats", "LIST", "the files to keep, of pdf,txt,sqlite",
                        option_check_formats},
    [OPTION_INTERVAL] = {"profit-interval", "SECONDS", "time between readings of CPU and memory",
                         option_check_interval},
    [OPTION_EVENTS] = {"profit-events", "LIST|none", "the hardware events to count",
                       option_check_events},
};

static int option_take(int option, const char *value, int remote)
{
    value = options[option].check && value ? value : "";
    const char *wanted = options[option].check ? options[option].check(value) : NULL;
    if (!wanted) {
        settings.given[option] = true;
        snprintf(settings.values[option], sizeof settings.values[option], "%s", value);
    }
    /* On a node nothing may fail the job, so a bad value is only left out. */
    if (!wanted || remote)
        return 0;
    slurm_error("profit: --%s takes %s, not '%.*s'", options[option].name, wanted,
                (int)strcspn(value, "\n\r\033"), value);
    return -1;
}

static bool switch_read(const char *argument, const char *key, bool *value)
{
    size_t length = strlen(key);
    if (strncasecmp(argument, key, length) != 0)
        return false;
    *value = strcasecmp(argument + length, "on") == 0;
    return *value || strcasecmp(argument + length, "off") == 0;
}

void settings_init(spank_t spank, int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (strncasecmp(argv[i], "config=/", 8) == 0)
            snprintf(settings.config, sizeof settings.config, "%s", argv[i] + 7);
        else if (!switch_read(argv[i], "default=", &settings.by_default) &&
                 !switch_read(argv[i], "lustre=", &settings.hand_lustre))
            slurm_error("profit: plugstack.conf: '%s' is none of config=/FILE, default=on|off and "
                        "lustre=on|off, and is ignored",
                        argv[i]);
    }
    for (int i = 0; i < OPTION_COUNT; i++)
        spank_option_register(spank, &(struct spank_option){
                                         .name = (char *)options[i].name,
                                         .arginfo = (char *)options[i].argument,
                                         .usage = (char *)options[i].help,
                                         .has_arg = options[i].argument != NULL,
                                         .val = i,
                                         .cb = option_take,
                                     });
}

/* `sbatch --export=NONE` keeps options from the batch step of Slurm 22.05, but leaves these. */
void settings_complete(spank_t spank)
{
    for (int i = 0; i < OPTION_COUNT; i++) {
        char name[80], value[PATH_MAX];
        snprintf(name, sizeof name, "SLURM_SPANK__SLURM_SPANK_OPTION_profit_%s", options[i].name);
        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (!settings.given[i] && spank_getenv(spank, name, value, sizeof value) == ESPANK_SUCCESS)
            option_take(i, value, 1);
    }
}

bool settings_asked(void)
{
    return settings.given[OPTION_REPORT] && !settings.given[OPTION_NO_REPORT];
}

bool settings_wanted(void)
{
    return settings_asked() || (settings.by_default && !settings.given[OPTION_NO_REPORT]);
}
