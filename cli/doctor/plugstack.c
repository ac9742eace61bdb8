/* Finds the plugin's line in plugstack.conf and the files that it includes, and checks it. */
#include "cli/capture.h"
#include "cli/doctor/checkup.h"
#include "launch/paths.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLUGIN "spank_profit.so"
#define TOPIC "plugstack"
#define BLANKS " \t\r\n"

enum {
    FILES_MOST = 256 /* also ends a file that includes itself */
};

struct search {
    struct checkup *checkup;
    int files, found;
    bool after_pyxis;
    char place[PATH_MAX + 16]; /* FILE:LINE */
};

/* `name` as Slurm reads it: if it is relative, then to the folder of `file`. */
static struct path path_beside(const char *file, const char *name)
{
    struct path path;
    const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');
    snprintf(path.text, sizeof path.text, "%.*s%s", slash ? (int)(slash - file) + 1 : 0, file,
             name);
    return path;
}

static struct path plugstack_find(const struct checkup *checkup)
{
    char name[PATH_MAX], controllers[PATH_MAX];
    if (checkup->plugstack)
        return path_beside("", checkup->plugstack);
    checkup_slurm_setting(checkup, "PlugStackConfig", name);
    checkup_slurm_setting(checkup, "SLURM_CONF", controllers);
    /* Without a slurm.conf of its own, a node keeps the controller's files under /run. */
    const char *places[] = {getenv("SLURM_CONF"), controllers, "/run/slurm/conf/slurm.conf"};
    const char *slurm_conf = "/etc/slurm/slurm.conf";
    for (int i = 2; i >= 0; i--)
        if (places[i] && access(places[i], F_OK) == 0)
            slurm_conf = places[i];
    return path_beside(slurm_conf, *name ? name : "plugstack.conf");
}

/* Slurm looks for a plugin that is given without a path in the folders of PluginDir. */
static struct path plugin_find(const struct checkup *checkup, const char *name)
{
    char folders[PATH_MAX], *rest = folders;
    checkup_slurm_setting(checkup, "PluginDir", folders);
    for (char *folder; name[0] != '/' && (folder = strtok_r(rest, ":", &rest));) {
        struct path path;
        snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
        if (access(path.text, F_OK) == 0)
            return path;
    }
    return path_beside("", name);
}

static void plugin_check(struct search *search, const char *name)
{
    struct checkup *checkup = search->checkup;
    struct path own = path_installed(PROFIT_PLUGINDIR, PLUGIN), listed = plugin_find(checkup, name);
    struct stat status, own_status;
    if (stat(listed.text, &status) != 0) {
        checkup_say(checkup, GRADE_FAILED, TOPIC, "%s: cannot find %s", search->place, name);
        checkup_mend(checkup, "Name this file there:");
        checkup_paste(checkup, "%s", own.text);
    } else if (status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH)) {
        checkup_say(checkup, GRADE_WARNING, TOPIC, "others than root may change %s", listed.text);
        checkup_mend(checkup, "Slurm runs it as root. Install it again as root, in a folder that "
                              "only root may change.");
    } else if (stat(own.text, &own_status) != 0 || own_status.st_dev != status.st_dev ||
               own_status.st_ino != status.st_ino) {
        checkup_say(checkup, GRADE_WARNING, TOPIC, "%s: %s belongs to another installation",
                    search->place, name);
        checkup_mend(checkup, "Run that installation's `profit doctor`, or name this file there:");
        checkup_paste(checkup, "%s", own.text);
    }
}

static void line_check(struct search *search, const char *need, const char *plugin, char *rest)
{
    struct checkup *checkup = search->checkup;
    if (search->found++) {
        checkup_say(checkup, GRADE_FAILED, TOPIC, "%s: profit is listed again", search->place);
        checkup_mend(checkup, "Remove this line.");
        return;
    }
    int sound = checkup->counts[GRADE_FAILED] + checkup->counts[GRADE_WARNING];
    plugin_check(search, plugin);
    if (strcmp(need, "optional") != 0) {
        checkup_say(checkup, GRADE_WARNING, TOPIC, "%s: profit is '%s'", search->place, need);
        checkup_mend(checkup, "Write 'optional', so that jobs still run where it cannot be loaded, "
                              "as after an upgrade of Slurm.");
    }
    if (search->after_pyxis) {
        checkup_say(checkup, GRADE_WARNING, TOPIC, "%s: profit comes after pyxis", search->place);
        checkup_mend(checkup, "List it first, so that it starts outside a job's container.");
    }
    for (char *word; (word = strtok_r(rest, BLANKS, &rest));)
        if (strncasecmp(word, "config=/", 8) == 0)
            snprintf(checkup->config_path, sizeof checkup->config_path, "%s", word + 7);
    if (sound == checkup->counts[GRADE_FAILED] + checkup->counts[GRADE_WARNING])
        checkup_say(checkup, GRADE_OK, TOPIC, "%s", search->place);
}

static void file_search(struct search *search, const char *path);

static void pattern_search(struct search *search, const char *pattern)
{
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        file_search(search, matches.gl_pathv[i]);
    globfree(&matches);
}

static void file_search(struct search *search, const char *path)
{
    FILE *file = search->files++ < FILES_MOST ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char line[PATH_MAX];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        char *rest = line;
        line[strcspn(line, "#")] = '\0';
        const char *need = strtok_r(rest, BLANKS, &rest);
        const char *name = need ? strtok_r(rest, BLANKS, &rest) : NULL;
        if (!name)
            continue;
        snprintf(search->place, sizeof search->place, "%s:%d", path, number);
        if (strcmp(need, "include") == 0)
            pattern_search(search, path_beside(path, name).text);
        else if (strcmp(basename(name), PLUGIN) == 0)
            line_check(search, need, name, rest);
        else if (strstr(basename(name), "pyxis"))
            search->after_pyxis = true;
    }
    fclose(file);
}

/* sbatch loads the plugins to list their options, and they then complain of what they dislike. */
static void loading_check(struct checkup *checkup)
{
    struct error error;
    struct path sbatch = path_beside(PROFIT_SCONTROL, "sbatch");
    char *help = capture_run((const char *[]){sbatch.text, "--help", NULL}, SLURM_ANSWER_S, &error);
    const char *complaint = help ? strstr(help, "profit: ") : NULL;
    if (!help || !strstr(help, "--profit-report")) {
        checkup_say(checkup, GRADE_FAILED, "plugin", "%s",
                    help ? "sbatch does not offer --profit-report" : error.text);
        const char *cause = help ? strstr(help, "error: spank: ") : NULL;
        if (cause)
            checkup_mend(checkup, "%.*s", (int)strcspn(cause, "\n"), cause);
        checkup_mend(checkup, "Install a profit that was built for this Slurm and this system.");
    } else if (complaint) {
        complaint += strlen("profit: ");
        checkup_say(checkup, GRADE_WARNING, "plugin", "%.*s", (int)strcspn(complaint, "\n"),
                    complaint);
        checkup_mend(checkup, "Correct that word, or remove it.");
    } else {
        checkup_say(checkup, GRADE_OK, "plugin", "sbatch offers --profit-report");
    }
    free(help);
}

void check_plugstack(struct checkup *checkup)
{
    struct search search = {.checkup = checkup};
    struct path plugstack = plugstack_find(checkup);
    file_search(&search, plugstack.text);
    if (!search.found) {
        checkup_say(checkup, GRADE_FAILED, TOPIC, "no line for profit in %s", plugstack.text);
        checkup_mend(checkup, "Add this one on login and compute nodes, in a file that all may "
                              "read. No daemon needs a restart.");
        checkup_paste(checkup, "optional %s", path_installed(PROFIT_PLUGINDIR, PLUGIN).text);
    } else if (!checkup->plugstack) {
        loading_check(checkup);
    }
}
