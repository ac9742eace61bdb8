#include "cli/job/spool.h"

#include "launch/clock.h"
#include "launch/host.h"
#include "sampler/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <math.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN_PREFIX ".profit-"
#define KEY_DIGITS 16

int folders_make(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    char *slash = strrchr(parent, '/');
    if (errno != ENOENT || !slash || slash == parent)
        return -1;
    *slash = '\0';
    return folders_make(parent, mode) == 0 && (mkdir(path, mode) == 0 || errno == EEXIST) ? 0 : -1;
}

bool spool_root(char root[PATH_MAX], const struct config *config)
{
    const char *pattern = config_text(config, "output", "spool"), *home = getenv("HOME");
    const char *mark = strstr(pattern, "%u");
    const struct passwd *user = mark || !home ? getpwuid(getuid()) : NULL;
    home = home ? home : user ? user->pw_dir : NULL;
    bool at_home = pattern[0] == '~';
    if ((mark && !user) || (at_home && !home))
        return false;
    pattern += at_home;
    int length = (int)(mark ? (size_t)(mark - pattern) : strlen(pattern));
    return snprintf(root, PATH_MAX, "%s%.*s%s%s", at_home ? home : "", length, pattern,
                    mark ? user->pw_name : "", mark ? mark + 2 : "") < PATH_MAX - NAME_MAX &&
           root[0] == '/';
}

/* Whoever owns the folder above could put one of their own in the place of ours. */
static bool root_prepare(const char *root)
{
    struct stat status;
    return folders_make(root, 0700) == 0 && stat(root, &status) == 0 &&
           (status.st_uid == getuid() || status.st_uid == 0);
}

static int spool_fill(const char *spool, const struct facts *facts, struct error *error)
{
    if (mkdir(spool, 0700) != 0)
        return error_errno(error, "cannot write in %s", facts->of[FACT_FOLDER]);
    if (facts_save(facts, spool, error) != 0) {
        rmdir(spool);
        return -1;
    }
    char path[PATH_MAX];
    if (facts->of[FACT_ID]) {
        snprintf(path, sizeof path, "%s/id.%s", spool, facts->of[FACT_ID]);
        close(creat(path, 0600));
    }
    return 0;
}

/* A job that did not ask gets nothing among its files. On one node, that node's own disk will do.
 */
static const char *hiding_place(const struct facts *facts)
{
    const char *nodes = facts->of[FACT_NODE_LIST];
    if (!facts->of[FACT_UNASKED])
        return facts->of[FACT_FOLDER];
    return nodes && !strpbrk(nodes, ",[") && !fact_is(facts, FACT_HETEROGENEOUS, "1") ? P_tmpdir
                                                                                      : NULL;
}

int spool_create(char spool[PATH_MAX], struct facts *facts, const struct config *config,
                 struct error *error)
{
    char key[KEY_DIGITS + 1], name[NAME_MAX], root[PATH_MAX];
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_errno(error, "cannot make the job's key");
    snprintf(key, sizeof key, "%016llx", (unsigned long long)random);
    fact_set(facts, FACT_KEY, key);
    if (fact_is(facts, FACT_KIND, "run")) {
        snprintf(root, sizeof root, "run-%.6s", key);
        fact_set(facts, FACT_ID, root);
    }
    mode_t mask = umask(077);
    fact_set_number(facts, FACT_UMASK, mask);
    fact_set(facts, FACT_HOST, host_name().text);
    fact_set(facts, FACT_VERSION, PROFIT_VERSION);
    fact_set_number(facts, FACT_START_TIME, clock_wall_s());
    fact_set_number(facts, FACT_START_STEADY, clock_steady_s());

    snprintf(name, sizeof name, facts->of[FACT_ARRAY_TASK] ? "%s-%.0f" : "%s", key,
             fact_number(facts, FACT_JOB_ID));
    int result = error_set(error, "the usual folder cannot be used");
    if (spool_root(root, config) && root_prepare(root)) {
        snprintf(spool, PATH_MAX, "%s/%s", root, name);
        result = spool_fill(spool, facts, error);
    }
    if (result != 0 && hiding_place(facts)) {
        snprintf(spool, PATH_MAX, "%s/" HIDDEN_PREFIX "%s", hiding_place(facts), name);
        result = spool_fill(spool, facts, error);
    }
    umask(mask);
    if (result == 0)
        error->text[0] = '\0';
    return result;
}

double spool_job_id(const char *spool)
{
    const char *name = basename(spool), *dash = strrchr(name, '-');
    return dash && dash - name >= KEY_DIGITS ? text_number(dash + 1) : NAN;
}

bool spool_is_name(const char *name, bool in_root)
{
    size_t hidden = in_root ? 0 : strlen(HIDDEN_PREFIX);
    if (strncmp(name, HIDDEN_PREFIX, hidden) != 0 ||
        strspn(name + hidden, "0123456789abcdef") != KEY_DIGITS)
        return false;
    const char *rest = name + hidden + KEY_DIGITS;
    return !*rest || (*rest == '-' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

bool spool_is_entry(const char *name)
{
    return fnmatch("@(.|..|.nfs+([0-9a-f])|job?(." SCRATCH_PATTERN ")|id.@([0-9]|run-)*|marks|"
                   "*.part|*.launches|" DRAFT_PREFIX SCRATCH_PATTERN ")",
                   name, FNM_EXTMATCH) == 0;
}

static void spool_search(const char *root, const char *prefix, const char *id, char *spool,
                         double *newest)
{
    DIR *folder = folder_open(AT_FDCWD, root);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s/id.%s", entry->d_name, id);
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 ||
            fstatat(dirfd(folder), path, &status, 0) != 0 ||
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            status.st_uid != getuid())
            continue;
        /* A requeued job's srun names it by the id of its first attempt. */
        struct facts facts = {0};
        struct error ignored;
        snprintf(path, sizeof path, "%s/%s", root, entry->d_name);
        if (facts_load(&facts, path, &ignored) == 0 &&
            (!facts.of[FACT_ID] || fact_is(&facts, FACT_ID, id)) &&
            fact_number(&facts, FACT_START_TIME) > *newest && realpath(path, spool))
            *newest = fact_number(&facts, FACT_START_TIME);
        facts_free(&facts);
    }
    if (folder)
        closedir(folder);
}

bool spool_find(char spool[PATH_MAX], const char *id, const struct config *config)
{
    char root[PATH_MAX];
    double newest = 0;
    if (spool_root(root, config))
        spool_search(root, "", id, spool, &newest);
    spool_search(".", HIDDEN_PREFIX, id, spool, &newest);
    if (newest == 0)
        spool_search(P_tmpdir, HIDDEN_PREFIX, id, spool, &newest);
    return newest > 0;
}

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

bool spool_remove(const char *spool)
{
    /* Without its facts, what is left of it is never merged. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/job", spool);
    if (unlink(path) != 0 && errno != ENOENT)
        return false;
    /* A step that outlives the job may make its part anew meanwhile. */
    for (int tries = 0; tries < 2; tries++) {
        nftw(spool, entry_remove, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        if (rmdir(spool) == 0 || errno == ENOENT)
            return true;
    }
    return false;
}
