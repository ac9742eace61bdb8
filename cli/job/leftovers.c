#include "cli/job/leftovers.h"

#include "cli/job/slurm.h"
#include "cli/job/spool.h"
#include "launch/clock.h"
#include "sampler/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* No job's start or end is at work for so long. */
static const double SETTLED_S = 60;
/* How long silence alone takes to end a job that this cluster does not know, and any job. */
static const double FORGOTTEN_S = 30 * 86400.0, UNKNOWN_EXPIRY_S = 365 * 86400.0;
static const double CONTROLLER_PATIENCE_S = 5;

/* How many folders a job's end looks at, on average. */
enum {
    LOOKS_MEAN = 16
};

static double idle_s_of(const struct stat *status)
{
    return clock_wall_s() - (double)status->st_mtim.tv_sec - (double)status->st_mtim.tv_nsec * 1e-9;
}

/* Returns false if some of it cannot be seen. */
static bool contents_read(struct leftover *leftover, bool *has_foreign)
{
    DIR *folder = folder_open(AT_FDCWD, leftover->path);
    if (!folder)
        return false;
    struct stat status;
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));) {
        *has_foreign |= !spool_is_entry(entry->d_name);
        if (entry->d_name[0] == '.')
            continue;
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            break;
        leftover->bytes += (double)status.st_size;
        leftover->idle_s = fmin(leftover->idle_s, idle_s_of(&status));
        if (!strncmp(entry->d_name, "id.", 3))
            snprintf(leftover->id, sizeof leftover->id, "%s", entry->d_name + 3);
    }
    bool is_seen = errno == 0;
    closedir(folder);
    return is_seen;
}

/* The user's own folders may have such names too, and a file named job. */
static bool has_own_key(const char *path)
{
    struct facts facts = {0};
    struct error ignored;
    bool has = facts_load(&facts, path, &ignored) == 0 && facts.of[FACT_KEY] &&
               strstr(basename(path), facts.of[FACT_KEY]);
    facts_free(&facts);
    return has;
}

/* Clusters may share a home, and each has its own ids. */
static bool is_of_this_cluster(const struct facts *facts)
{
    return facts->of[FACT_CLUSTER] &&
           slurm_is_cluster(facts->of[FACT_CLUSTER], CONTROLLER_PATIENCE_S);
}

static enum leftover_state state_ask(struct leftover *leftover, const struct facts *facts)
{
    static const char *const living[] = {"RUNNING",    "SUSPENDED", "CONFIGURING", "STOPPED",
                                         "COMPLETING", "SIGNALING", "RESIZING",    NULL};
    struct slurm_view view = {0};
    struct error unanswered;
    slurm_ask(&view, leftover->id, fact_number(facts, FACT_JOB_ID), false, CONTROLLER_PATIENCE_S,
              &unanswered);
    bool lives = false, is_answered = view.forgotten || view.facts.of[FACT_STATE];
    for (const char *const *state = living; *state; state++)
        lives |= fact_is(&view.facts, FACT_STATE, *state);
    facts_free(&view.facts);
    leftover->is_unanswered = !is_answered;
    if (lives)
        return LEFTOVER_IN_USE;
    return is_answered && (facts->of[FACT_END_STEADY] || leftover->idle_s > FORGOTTEN_S ||
                           is_of_this_cluster(facts))
               ? LEFTOVER_ENDED
               : LEFTOVER_UNKNOWN;
}

/* Silence proves nothing: a job may be suspended, or an allocation idle, for weeks. */
static enum leftover_state state_find(struct leftover *leftover)
{
    struct facts facts = {0};
    struct error ignored;
    enum leftover_state state = LEFTOVER_UNKNOWN;
    bool is_settled = leftover->idle_s > SETTLED_S;
    errno = 0;
    if (facts_load(&facts, leftover->path, &ignored) != 0) {
        if (errno == ENOENT)
            state = is_settled ? LEFTOVER_ENDED : LEFTOVER_IN_USE;
    } else if (facts.of[FACT_END_STEADY] && is_settled) {
        state = LEFTOVER_ENDED;
    } else if (fact_is(&facts, FACT_KIND, "run")) {
        state = facts_run_is_gone(&facts) ? LEFTOVER_ENDED : LEFTOVER_UNKNOWN;
    } else {
        state = state_ask(leftover, &facts);
    }
    if (facts.of[FACT_ID])
        snprintf(leftover->id, sizeof leftover->id, "%s", facts.of[FACT_ID]);
    facts_free(&facts);
    return state;
}

void leftovers_visit(const char *folder, bool is_root, double idle_s, leftover_visitor *visit,
                     void *user)
{
    DIR *list = folder_open(AT_FDCWD, folder);
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        struct stat status;
        if (!spool_is_name(entry->d_name, is_root) ||
            fstatat(dirfd(list), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISDIR(status.st_mode) || status.st_uid != getuid() || idle_s_of(&status) < idle_s)
            continue;
        struct leftover leftover = {.idle_s = INFINITY, .state = LEFTOVER_UNKNOWN};
        snprintf(leftover.path, sizeof leftover.path, "%s/%s", folder, entry->d_name);
        bool has_foreign = false, is_seen = contents_read(&leftover, &has_foreign);
        if (isinf(leftover.idle_s))
            leftover.idle_s = idle_s_of(&status);
        if (leftover.idle_s < idle_s || (has_foreign && !has_own_key(leftover.path)))
            continue;
        /* First, as a job's end may be cut off while the controller is asked. */
        if (isfinite(idle_s))
            utimensat(AT_FDCWD, leftover.path, NULL, 0);
        if (is_seen)
            leftover.state = state_find(&leftover);
        if (!visit(&leftover, user))
            break;
    }
    if (list)
        closedir(list);
}

static bool leftover_expire(const struct leftover *leftover, void *deadline_s)
{
    if (leftover->state == LEFTOVER_ENDED ||
        (leftover->state == LEFTOVER_UNKNOWN && leftover->idle_s > UNKNOWN_EXPIRY_S))
        spool_remove(leftover->path);
    return clock_steady_s() < *(double *)deadline_s;
}

void leftovers_expire(const char *spool, const struct config *config)
{
    char folder[PATH_MAX];
    const char *name = basename(spool);
    snprintf(folder, sizeof folder, "%.*s", (int)fmax((double)(name - spool - 1), 1), spool);
    bool is_root = spool_is_name(name, true);
    /* A folder's links count those in it. Drawing lots needs no lock and no file, and a thousand
     * jobs that end together list it only a few times. A job's own folder may be huge. */
    struct stat status;
    uint32_t lot;
    if (!config || (!is_root && strcmp(folder, P_tmpdir) != 0) || stat(folder, &status) != 0 ||
        getrandom(&lot, sizeof lot, 0) != sizeof lot || lot % (status.st_nlink | 1) >= LOOKS_MEAN)
        return;
    double deadline_s = clock_steady_s() + LEFTOVERS_PATIENCE_S;
    leftovers_visit(folder, is_root, config_number(config, "output", "spool_expiry"),
                    leftover_expire, &deadline_s);
}
