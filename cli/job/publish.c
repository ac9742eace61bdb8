#include "cli/job/publish.h"

#include "cli/job/deliver.h"
#include "cli/job/draft.h"
#include "cli/job/spool.h"
#include "cli/scratch.h"
#include "common/array.h"
#include "common/plain.h"
#include "pdf/pdf.h"
#include "store/database.h"
#include "store/slim.h"
#include "text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* So that an array of thousands of tasks, whose user asked for nothing, fills no quota. */
static const double SLIM_BYTES = 64 << 10;

struct making {
    struct publication *publication;
    struct merge_result merged;
    struct rules *rules;
    struct report *report;
    char base[PATH_MAX];
    char endings[32]; /* of the files written */
};

static void problem_note(struct publication *publication, const struct error *error)
{
    if (!publication->problem.text[0])
        publication->problem = *error;
}

int published_check(const char *path, const char *key, bool *is_same, bool *is_complete)
{
    struct error ignored;
    struct database *database = database_open(path, &ignored);
    struct query *query =
        database ? query_prepare(database, "SELECT key = ?1, complete FROM job", &ignored) : NULL;
    if (query)
        query_bind_text(query, 1, key);
    int found = query ? query_step(query, &ignored) : -1;
    *is_same = found > 0 && query_number(query, 0) == 1;
    *is_complete = found > 0 && query_number(query, 1) == 1;
    query_close(query);
    database_close(database);
    return found > 0 ? 0 : -1;
}

static int sqlite_make(FILE *out, void *user, struct error *error)
{
    const struct making *making = user;
    return deliver_copy(out, making->publication->draft, error);
}

static int text_make(FILE *out, void *user, struct error *error)
{
    const struct making *making = user;
    text_write(making->report, making->publication->config, false, out);
    return report_check(making->report, error);
}

static int pdf_make(FILE *out, void *user, struct error *error)
{
    const struct making *making = user;
    if (pdf_write(making->report, making->publication->config, out, error) != 0)
        return -1;
    return report_check(making->report, error);
}

/* In the order in which they would be missed, should time run out. */
static const struct format {
    const char *ending;
    deliver_maker *make;
} formats[] = {{"sqlite", sqlite_make}, {"txt", text_make}, {"pdf", pdf_make}};

/* A partial report replaces only an earlier partial one of the same job. */
static bool may_replace(const struct making *making, struct error *error)
{
    char path[PATH_MAX + 8];
    bool is_same, is_complete;
    snprintf(path, sizeof path, "%s.sqlite", making->base);
    published_check(path, making->publication->facts->of[FACT_KEY], &is_same, &is_complete);
    for (size_t i = 0; i < COUNT(formats) && !(is_same && !is_complete); i++) {
        snprintf(path, sizeof path, "%s.%s", making->base, formats[i].ending);
        if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT) {
            error_set(error, "%s, so %s was not replaced", making->publication->problem.text, path);
            return false;
        }
    }
    return true;
}

/* Nobody has chosen the files of this task of an array. */
static bool is_slim(const struct publication *publication)
{
    const struct facts *facts = publication->facts;
    return facts->of[FACT_UNASKED] && facts->of[FACT_ARRAY_TASK] && !facts->of[FACT_FORMATS] &&
           !config_given(publication->config, "output", "array_formats");
}

static bool is_wanted(const struct publication *publication, const char *ending)
{
    const struct facts *facts = publication->facts;
    if (is_slim(publication))
        return !strcmp(ending, "sqlite");
    if (facts->of[FACT_FORMATS])
        return strstr(facts->of[FACT_FORMATS], ending);
    const char *key = facts->of[FACT_ARRAY_TASK] ? "array_formats" : "formats";
    return fact_is(facts, FACT_KIND, "run") ||
           config_lists(publication->config, "output", key, ending);
}

/* Returns whether all that are wanted were written. */
static bool files_write(struct making *making)
{
    struct publication *publication = making->publication;
    struct error error;
    bool all = true;
    for (const struct format *format = formats; format < formats + COUNT(formats); format++) {
        char path[PATH_MAX + 8];
        if (!is_wanted(publication, format->ending))
            continue;
        snprintf(path, sizeof path, "%s.%s", making->base, format->ending);
        bool can = making->report || format->make == sqlite_make;
        if (can && deliver(AT_FDCWD, path, 0666, format->make, making, &error) == 0) {
            char before[sizeof making->endings];
            memcpy(before, making->endings, sizeof before);
            snprintf(making->endings, sizeof making->endings, ".%s%s%.20s", format->ending,
                     before[0] ? ", " : "", before);
        } else {
            all = false;
            if (can)
                problem_note(publication, &error);
        }
    }
    if (making->endings[0])
        snprintf(publication->files, sizeof publication->files, "%s%s", making->base,
                 making->endings);
    return all;
}

static struct rules *rules_choose(struct publication *publication)
{
    struct error error;
    struct rules *rules = rules_open(publication->config, &error);
    if (rules)
        return rules;
    problem_note(publication, &error);
    return rules_open(NULL, &error);
}

static int draft_make(struct making *making, struct merge_job job, struct error *error)
{
    struct publication *publication = making->publication;
    scratch_remove(publication->draft);
    job.coarse = is_slim(publication);
    return facts_merge(publication->facts, publication->spool, job, publication->draft,
                       &making->merged, error);
}

/* The report on a coarse draft's job at full resolution, or NULL. */
static struct report *finer_open(const struct making *making)
{
    const struct publication *publication = making->publication;
    struct merge_job job = publication->merging;
    struct merge_result merged;
    struct error ignored;
    char path[PATH_MAX];
    job.wait_s = 0;
    if (!making->rules || !making->merged.coarsened ||
        facts_merge(publication->facts, publication->spool, job, path, &merged, &ignored) != 0)
        return NULL;
    struct report *report = report_open(path, making->rules, &ignored);
    scratch_remove(path);
    return report;
}

/* Adds the results to the draft. Returns false if no draft is left that is fit to deliver. */
static bool draft_judge(struct making *making)
{
    struct publication *publication = making->publication;
    struct error error;
    making->rules = rules_choose(publication);
    struct report *finer = finer_open(making);
    if (making->rules)
        making->report = report_create_coarse(publication->draft, making->rules, finer, &error);
    if (making->report && publication->summary) {
        text_write_brief(finer ? finer : making->report, publication->summary);
        fflush(publication->summary);
    }
    report_close(finer);
    if (making->rules && !making->report) {
        problem_note(publication, &error);
        /* The measurements are still worth having, but a write that failed has spoilt the file. */
        struct merge_job job = publication->merging;
        job.wait_s = 0;
        if (draft_make(making, job, &error) != 0)
            return false;
    }
    if (!making->report || !is_slim(publication))
        return true;
    report_close(making->report);
    making->report = NULL;
    if (slim_file(publication->draft, SLIM_BYTES, &error) == 0)
        return true;
    problem_note(publication, &error);
    return false;
}

static bool report_deliver(struct making *making)
{
    struct publication *publication = making->publication;
    const struct facts *facts = publication->facts;
    struct error error;
    bool written = false;
    if (making->merged.complete || may_replace(making, &error))
        written = files_write(making);
    else
        publication->problem = error;
    const char *archive = config_text(publication->config, "output", "archive");
    if (archive && archive[0] && !fact_is(facts, FACT_KIND, "run") &&
        deliver_to_archive(archive, facts, publication->draft, &error) != 0)
        problem_note(publication, &error);
    return written;
}

void publish(struct publication *publication)
{
    const struct facts *facts = publication->facts;
    struct making making = {.publication = publication};
    if (facts->of[FACT_BASE])
        snprintf(making.base, sizeof making.base, "%s", facts->of[FACT_BASE]);
    else
        snprintf(making.base, sizeof making.base, "%s/profit-%s", facts->of[FACT_FOLDER],
                 facts->of[FACT_ID]);

    struct error error;
    const struct merge_result *merged = &making.merged;
    mode_t mask = umask((mode_t)fmax(fact_number(facts, FACT_UMASK), 0));
    publication->parts_kept = true;
    if (draft_make(&making, publication->merging, &error) != 0) {
        problem_note(publication, &error);
    } else if (!merged->complete && merged->empty) {
        error_set(&error, "nothing was recorded: %s", merged->problem);
        problem_note(publication, &error);
        publication->parts_kept = false;
    } else {
        if (!merged->complete) {
            error_set(&error, "%s", merged->problem);
            problem_note(publication, &error);
        }
        publication->parts_kept =
            !draft_judge(&making) || !report_deliver(&making) || !merged->exhausted;
        publication->is_whole = merged->complete || merged->unread;
    }
    report_close(making.report);
    rules_close(making.rules);
    umask(mask);
    if (!publication->parts_kept)
        spool_remove(publication->spool);
}

void publication_tell(const struct publication *publication, FILE *out)
{
    char line[2 * PATH_MAX], retry[128] = "";
    const char *problem = publication->problem.text;
    if (publication->parts_kept && (publication->is_whole || !publication->files[0]))
        snprintf(retry, sizeof retry, "; `profit report %s` shows what was measured",
                 publication->facts->of[FACT_ID]);
    if (publication->files[0])
        snprintf(line, sizeof line, "wrote %s%s%s%s", publication->files,
                 problem[0] ? "; but " : "", problem, retry);
    else
        snprintf(line, sizeof line, "no report was written: %s%s", problem, retry);
    fprintf(out, "profit: %s\n", plain_copy(line, sizeof line, line));
}
