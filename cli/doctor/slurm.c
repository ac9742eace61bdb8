/* Checks of Slurm itself: its release, and whether it gives jobs cgroups. */
#include "cli/capture.h"
#include "cli/doctor/checkup.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `text` is such as "slurm-wlm 22.05.8". */
static void release_check(struct checkup *checkup, const char *text)
{
    const char *version = text + strcspn(text, "0123456789");
    int length = (int)strcspn(version, "\n");
    if (strncmp(version, PROFIT_SLURM_RELEASE ".", sizeof PROFIT_SLURM_RELEASE) == 0) {
        checkup_say(checkup, GRADE_OK, "Slurm", "%.*s, the release that profit was built for",
                    length, version);
        return;
    }
    checkup_say(checkup, GRADE_FAILED, "Slurm", "%.*s, but profit was built for %s", length,
                version, PROFIT_SLURM_RELEASE);
    checkup_mend(checkup, "Slurm loads no plugin of another release. Install the package for this "
                          "one, or run `make distclean` and build profit again.");
}

void check_slurm(struct checkup *checkup)
{
    struct error error;
    char *version =
        capture_run((const char *[]){PROFIT_SCONTROL, "--version", NULL}, SLURM_ANSWER_S, &error);
    if (!version) {
        checkup_say(checkup, GRADE_FAILED, "Slurm", "%s", error.text);
        checkup_mend(checkup, "Install and configure Slurm's commands on this machine, or build "
                              "profit with `./configure --with-slurm=DIR`.");
        return;
    }
    release_check(checkup, version);
    free(version);
    checkup->slurm_config = capture_run((const char *[]){PROFIT_SCONTROL, "show", "config", NULL},
                                        SLURM_ANSWER_S, &error);
    if (!checkup->slurm_config) {
        checkup_say(checkup, GRADE_WARNING, "Slurm", "%s", error.text);
        checkup_mend(checkup, "Reports take a job's limits from the controller. See why it does "
                              "not answer with `scontrol ping`.");
    }
}

void check_cgroups(struct checkup *checkup)
{
    static const struct {
        const char *key, *plugin, *loss;
    } wanted[] = {
        {"ProctrackType", "proctrack/cgroup", "processes that leave their parent can go unseen"},
        {"JobAcctGatherType", "jobacct_gather/cgroup",
         "CPU time is summed over processes, which can miss short ones"}};
    int lacking = 0;
    if (!checkup->slurm_config) {
        checkup_say(checkup, GRADE_NOTE, "cgroups", "not checked without Slurm's configuration");
        return;
    }
    /* Version 2 counts for every cgroup; in version 1 only the accounting plugin does. */
    size_t count = access("/sys/fs/cgroup/cgroup.controllers", F_OK) == 0 ? 1 : COUNT(wanted);
    for (size_t i = 0; i < count; i++) {
        char value[PATH_MAX];
        checkup_slurm_setting(checkup, wanted[i].key, value);
        if (strstr(value, "cgroup"))
            continue;
        lacking++;
        checkup_say(checkup, GRADE_WARNING, "cgroups", "%s is %s", wanted[i].key,
                    *value ? value : "not set");
        checkup_mend(checkup, "Reports still appear, but %s. For exact figures, set in slurm.conf:",
                     wanted[i].loss);
        checkup_paste(checkup, "%s=%s", wanted[i].key, wanted[i].plugin);
    }
    if (!lacking)
        checkup_say(checkup, GRADE_OK, "cgroups", "Slurm tracks jobs with cgroup v%d",
                    count == 1 ? 2 : 1);
}
