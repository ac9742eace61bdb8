#include "spank/settings.h"

#include "launch/options.h"
#include "spank/c_locale.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct settings settings;
static char *inherited[OPTION_COUNT];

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
    IN_C_LOCALE;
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

/* Slurm hands an option on in two variables: this one, and the same without the prefix. */
#define VARIABLE_PREFIX "SLURM_SPANK_"

struct variable {
    char name[80];
};

static struct variable variable_of(int option)
{
    struct variable variable;
    snprintf(variable.name, sizeof variable.name, VARIABLE_PREFIX "_SLURM_SPANK_OPTION_profit_%s",
             options[option].name);
    for (char *dash = variable.name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return variable;
}

/* Slurm would present these as if they were typed, and after the #SBATCH lines. */
static void inherited_set_aside(void)
{
    for (int i = 0; i < OPTION_COUNT; i++) {
        struct variable variable = variable_of(i);
        const char *value = getenv(variable.name);
        inherited[i] = value ? strdup(value) : NULL;
        unsetenv(variable.name);
        unsetenv(variable.name + strlen(VARIABLE_PREFIX));
    }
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
    if (!spank_remote(spank))
        inherited_set_aside();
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

void settings_pass_on(void)
{
    bool has_chosen = settings.given[OPTION_REPORT] || settings.given[OPTION_NO_REPORT];
    for (int i = 0; i < OPTION_COUNT; i++) {
        bool is_typed = options[i].argument ? settings.given[i] : has_chosen;
        if (inherited[i] && !is_typed)
            option_take(i, inherited[i], 1);
        if (settings.given[i])
            setenv(variable_of(i).name, settings.values[i], 1);
    }
}

/* Inherited options come only this way, and in Slurm 22.05 all those of `sbatch --export=NONE`. */
void settings_complete(spank_t spank)
{
    char value[PATH_MAX];
    for (int i = 0; i < OPTION_COUNT; i++)
        if (!settings.given[i] &&
            spank_getenv(spank, variable_of(i).name, value, sizeof value) == ESPANK_SUCCESS)
            option_take(i, value, 1);
}

bool settings_asked(void)
{
    return settings.given[OPTION_REPORT] && !settings.given[OPTION_NO_REPORT];
}

bool settings_wanted(void)
{
    return settings_asked() || (settings.by_default && !settings.given[OPTION_NO_REPORT]);
}
