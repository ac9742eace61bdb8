#include "cli/job/facts.h"

#include "cli/scratch.h"
#include "launch/host.h"
#include "launch/nfs.h"
#include "sampler/file.h"
#include "sampler/proc.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FACT_NAME(id, name) #name,
static const char *const names[FACT_COUNT] = {FACT_COLUMNS(FACT_NAME) FACT_OTHERS(FACT_NAME)};

void fact_set(struct facts *facts, enum fact fact, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (copy) {
        free(facts->of[fact]);
        facts->of[fact] = copy;
    }
}

void fact_set_number(struct facts *facts, enum fact fact, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.17g", number);
    fact_set(facts, fact, isfinite(number) ? text : NULL);
}

void fact_clear(struct facts *facts, enum fact fact)
{
    free(facts->of[fact]);
    facts->of[fact] = NULL;
}

double fact_number(const struct facts *facts, enum fact fact)
{
    return facts->of[fact] ? strtod(facts->of[fact], NULL) : NAN;
}

bool fact_is(const struct facts *facts, enum fact fact, const char *text)
{
    return facts->of[fact] && strcmp(facts->of[fact], text) == 0;
}

void facts_add_nodes(struct facts *facts, const char *list, double cpus, double memory_bytes,
                     double gpus)
{
    char *before = facts->of[FACT_NODES], *after;
    if (asprintf(&after, "%s%s %.0f %.0f %.0f\n", before ? before : "", list, fmax(cpus, -1),
                 fmax(memory_bytes, -1), fmax(gpus, -1)) >= 0) {
        free(before);
        facts->of[FACT_NODES] = after;
    }
}

const char *facts_set_status(struct facts *facts, int status)
{
    if (status < 0)
        return NULL;
    /* A shell's convention, so that a job that was killed never shows the code of success. */
    bool killed = WIFSIGNALED(status);
    fact_set_number(facts, FACT_EXIT_CODE, killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    fact_set_number(facts, FACT_SIGNAL, killed ? WTERMSIG(status) : NAN);
    return status == 0 ? "COMPLETED" : "FAILED";
}

void facts_move_start(struct facts *facts, double later_s)
{
    fact_set_number(facts, FACT_START_STEADY, fact_number(facts, FACT_START_STEADY) + later_s);
    fact_set_number(facts, FACT_START_TIME, fact_number(facts, FACT_START_TIME) + later_s);
}

void facts_update(struct facts *facts, const struct facts *from)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        fact_set(facts, fact, from->of[fact]);
}

bool facts_run_is_gone(const struct facts *facts)
{
    return fact_is(facts, FACT_HOST, host_name().text) &&
           kill((pid_t)fmax(fact_number(facts, FACT_PROCESS), 0), 0) != 0;
}

int facts_save(const struct facts *facts, const char *spool, struct error *error)
{
    char path[PATH_MAX], draft[PATH_MAX];
    snprintf(path, sizeof path, "%s/job", spool);
    snprintf(draft, sizeof draft, "%s/job.XXXXXX", spool);
    int fd = mkostemp(draft, O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return error_errno(error, "cannot write in %s", spool);
    nfs_bypass_cache(fd);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (facts->of[fact])
            fprintf(file, "%s=%s%c", names[fact], facts->of[fact], '\0');
    bool failed = ferror(file);
    if (fclose(file) == 0 && !failed && rename(draft, path) == 0)
        return 0;
    error_errno(error, "cannot write in %s", spool);
    unlink(draft);
    return -1;
}

int facts_load(struct facts *facts, const char *spool, struct error *error)
{
    char path[PATH_MAX];
    size_t length;
    snprintf(path, sizeof path, "%s/job", spool);
    char *text = file_load(AT_FDCWD, path, &length);
    if (!text)
        return error_errno(error, "cannot read %s", path);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        fact_set(facts, fact, proc_variable(text, length, names[fact]));
    free(text);
    bool is_whole = facts->of[FACT_KEY] && facts->of[FACT_KIND] && facts->of[FACT_HOST] &&
                    facts->of[FACT_FOLDER];
    return is_whole ? 0 : error_set(error, "%s is damaged", path);
}

void facts_free(struct facts *facts)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        fact_clear(facts, fact);
}
