#include "cli/job_file.h"

#include "cli/job/draft.h"
#include "cli/job/publish.h"
#include "cli/job/slurm.h"
#include "cli/job/spool.h"
#include "cli/scratch.h"
#include "launch/clock.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double CONTROLLER_PATIENCE_S = 5;
/* `profit watch` comes here every few seconds. */
static const double CONTROLLER_REST_S = 30;

static const struct slurm_view *view_get(const char *id, const struct facts *facts)
{
    static struct slurm_view view;
    static char asked[64];
    static double asked_s;
    struct error unanswered;
    if (strcmp(asked, id) != 0 || clock_steady_s() - asked_s > CONTROLLER_REST_S) {
        facts_free(&view.facts);
        view = (struct slurm_view){0};
        slurm_ask(&view, id, fact_number(facts, FACT_JOB_ID), !facts->of[FACT_NODE_CPUS],
                  CONTROLLER_PATIENCE_S, &unanswered);
        snprintf(asked, sizeof asked, "%s", id);
        asked_s = clock_steady_s();
    }
    return &view;
}

/* Fills in what the job's own end did not live to, and returns whether the job is surely over. */
static bool facts_catch_up(struct facts *facts, const char *id)
{
    if (facts->of[FACT_END_STEADY])
        return true;
    if (!facts->of[FACT_ID])
        fact_set(facts, FACT_ID, id);
    if (fact_is(facts, FACT_KIND, "run")) {
        bool is_over = facts_run_is_gone(facts);
        fact_set(facts, FACT_STATE, is_over ? NULL : "RUNNING");
        return is_over;
    }
    const struct slurm_view *view = view_get(id, facts);
    slurm_apply(facts, view, -1);
    return view->forgotten || (facts->of[FACT_STATE] && !fact_is(facts, FACT_STATE, "RUNNING"));
}

/* Parts that stayed behind give way to a whole report of their job, and to a later job's. */
static bool is_superseded(const struct facts *facts, const char *path)
{
    struct stat status;
    bool is_same, is_complete;
    return stat(path, &status) == 0 &&
           published_check(path, facts->of[FACT_KEY], &is_same, &is_complete) == 0 &&
           (is_same ? is_complete : (double)status.st_mtime > fact_number(facts, FACT_START_TIME));
}

static int parts_use(struct job_file *file, const char *spool, struct facts *facts, const char *id,
                     const struct config *config, struct error *error)
{
    if (!facts_catch_up(facts, id)) {
        struct merge_result merged;
        int status = facts_merge(facts, spool, (struct merge_job){0}, file->path, &merged, error);
        file->temporary = status == 0;
        return status;
    }
    struct publication publication = {.spool = spool, .facts = facts, .config = config};
    publish(&publication);
    if (!publication.draft[0])
        return error_set(error, "job %s: %s", id, publication.problem.text);
    if (publication.files[0])
        publication_tell(&publication, stderr);
    memcpy(file->path, publication.draft, sizeof file->path);
    file->temporary = true;
    return 0;
}

int job_file_open(struct job_file *file, const char *job, const struct config *config,
                  struct error *error)
{
    struct stat status;
    bool is_id = job[0] && (strncmp(job, "run-", 4) == 0 || !job[strspn(job, "0123456789_.r")]) &&
                 !strchr(job, '/') && !(stat(job, &status) == 0 && S_ISREG(status.st_mode));
    file->temporary = false;
    snprintf(file->path, sizeof file->path, is_id ? "profit-%s.sqlite" : "%s", job);
    if (!is_id)
        return 0;

    char spool[PATH_MAX];
    struct facts facts = {0};
    int result = 0;
    if (spool_find(spool, job, config) && facts_load(&facts, spool, error) == 0 &&
        !is_superseded(&facts, file->path))
        result = parts_use(file, spool, &facts, job, config, error);
    else if (access(file->path, F_OK) != 0)
        result = error_set(error, "no %s in this folder, and no job %s of yours is being measured",
                           file->path, job);
    facts_free(&facts);
    return result;
}

void job_file_close(struct job_file *file)
{
    if (file->temporary)
        scratch_remove(file->path);
}
