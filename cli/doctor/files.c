/* Checks of what profit installed, and of the site's configuration. */
#include "cli/doctor/checkup.h"
#include "common/array.h"
#include "launch/paths.h"
#include "pdf/pdf.h"
#include "sampler/profile/classes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The check is mostly run by root, but the files are used by every user. */
static bool others_may(const char *path, mode_t permission)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & permission) == permission;
}

void check_programs(struct checkup *checkup)
{
    static const char *const programs[] = {PROFIT_PROGRAMS};
    for (size_t i = 0; i <= COUNT(programs); i++) {
        struct path path = i < COUNT(programs) ? path_installed(PROFIT_LIBEXECDIR, programs[i])
                                               : path_installed(PROFIT_BINDIR, "profit");
        if (!others_may(path.text, S_IXOTH)) {
            checkup_say(checkup, GRADE_FAILED, "programs", "users cannot run %s", path.text);
            checkup_mend(checkup, "Install profit again.");
            return;
        }
    }
    checkup_say(checkup, GRADE_OK, "programs", "%s", path_installed(PROFIT_LIBEXECDIR, "").text);
}

static void rules_check(struct checkup *checkup)
{
    struct error error;
    struct rules *rules = rules_open(checkup->config, &error);
    struct classes *classes = rules ? classes_open(NULL, &error) : NULL;
    if (classes) {
        checkup_say(checkup, GRADE_OK, "rules", "%s",
                    path_installed(PROFIT_ETCDIR, "rules.conf").text);
        classes_close(classes);
    } else {
        checkup_say(checkup, GRADE_FAILED, "rules", "%s", error.text);
        checkup_mend(checkup, "Correct that; `man profit.conf` describes rules and thresholds.");
    }
    rules_close(rules);
}

void check_configuration(struct checkup *checkup)
{
    struct error error;
    struct path installed = path_installed(PROFIT_ETCDIR, "profit.conf");
    const char *named = *checkup->config_path ? checkup->config_path : getenv("PROFIT_CONFIG");
    named = named && *named ? named : NULL;
    const char *path = named ? named : installed.text;
    checkup->config = config_open(named, &error);
    if (!checkup->config) {
        checkup_say(checkup, GRADE_FAILED, "configuration", "%s", error.text);
        checkup_mend(checkup, "Correct that; `man profit.conf` lists the keys.");
        return;
    }
    if (!others_may(path, 0)) {
        checkup_say(checkup, GRADE_OK, "configuration", "the defaults, since there is no %s", path);
    } else if (others_may(path, S_IROTH)) {
        checkup_say(checkup, GRADE_OK, "configuration", "%s", path);
    } else {
        checkup_say(checkup, GRADE_FAILED, "configuration", "users cannot read %s", path);
        checkup_paste(checkup, "chmod a+r %s", path);
    }
    rules_check(checkup);
}

static void archive_check(struct checkup *checkup, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == 0 &&
        others_may(path, S_ISVTX | S_IWOTH | S_IXOTH)) {
        checkup_say(checkup, GRADE_OK, "archive", "%s", path);
        return;
    }
    checkup_say(checkup, GRADE_WARNING, "archive",
                "%s is not a sticky folder of root's in which all may write", path);
    checkup_paste(checkup, "install -d -o root -m 1733 %s", path);
}

/* A folder for all users' spools, without %u, is refused by all but its owner and root. */
static void spool_check(struct checkup *checkup, const char *pattern)
{
    char folder[PATH_MAX];
    const char *user = strstr(pattern, "%u");
    const char *slash = user ? memrchr(pattern, '/', (size_t)(user - pattern)) : NULL;
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - pattern) + 1 : PATH_MAX, pattern);
    if (pattern[0] == '~' || others_may(folder, S_IXOTH | (user ? 0 : S_IWOTH))) {
        checkup_say(checkup, GRADE_OK, "spool", "%s, which all nodes must share", pattern);
        return;
    }
    checkup_say(checkup, GRADE_WARNING, "spool", "users cannot make their folders in %s", folder);
    checkup_mend(checkup,
                 "Jobs that ask for a report will keep their measurements among their own files.");
    checkup_paste(checkup, "install -d -o root -m 1777 %s", folder);
}

void check_folders(struct checkup *checkup)
{
    if (!checkup->config)
        return;
    spool_check(checkup, config_text(checkup->config, "output", "spool"));
    const char *archive = config_text(checkup->config, "output", "archive");
    if (archive)
        archive_check(checkup, archive);
}

void check_font(struct checkup *checkup)
{
    struct error error;
    if (pdf_check_fonts(checkup->config, &error) == 0) {
        checkup_say(checkup, GRADE_OK, "font", "can be embedded in PDFs");
        return;
    }
    checkup_say(checkup, GRADE_FAILED, "font", "%s", error.text);
    checkup_mend(checkup, "Install fonts-dejavu-core or dejavu-sans-fonts, or name a TrueType file "
                          "as `font` under [pdf] in profit.conf.");
}
