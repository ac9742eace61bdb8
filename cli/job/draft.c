#include "cli/job/draft.h"

#include "cli/scratch.h"
#include "common/array.h"
#include "common/hostlist.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct allocation {
    struct hostlist names;
    struct merge_node *nodes;
    size_t count;
};

static int allocation_read(struct allocation *allocation, char *text, struct error *error)
{
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        const char *list = strsep(&line, " ");
        if (!line || hostlist_expand(&allocation->names, list, error) != 0)
            return error_set(error, "cannot read the job's list of nodes, %s", list);
        double cpus = strtod(line, &line), memory_bytes = strtod(line, &line);
        double gpus = strtod(line, NULL);
        while (allocation->count < allocation->names.count) {
            struct merge_node *node = ARRAY_APPEND(allocation->nodes, allocation->count);
            if (!node)
                return error_errno(error, "cannot list the job's nodes");
            *node = (struct merge_node){allocation->names.names[allocation->count - 1],
                                        (int)fmax(cpus, 0), (int)gpus,
                                        memory_bytes > 0 ? memory_bytes : NAN};
        }
    }
    return 0;
}

const char *facts_draft_folder(void)
{
    const char *named = getenv("TMPDIR");
    return named ? named : P_tmpdir;
}

/* A local disk is faster than the spool, and is not full when the user's quota is. The spool is
 * there on a node that has none. */
static int draft_merge(const char *spool, struct merge_job *job, char path[PATH_MAX],
                       struct merge_result *result, struct error *error)
{
    const char *places[] = {facts_draft_folder(), spool};
    for (size_t i = 0; i < COUNT(places); i++) {
        snprintf(path, PATH_MAX, "%s/" DRAFT_PREFIX "XXXXXX", places[i]);
        int fd = scratch_open(path);
        if (fd < 0) {
            error_errno(error, "cannot write in %s", places[i]);
            continue;
        }
        close(fd);
        if (merge_spool(spool, job, path, result, error) == 0)
            return 0;
        scratch_remove(path);
        job->wait_s = 0;
    }
    return -1;
}

int facts_merge(const struct facts *facts, const char *spool, struct merge_job job,
                char path[PATH_MAX], struct merge_result *result, struct error *error)
{
#define FACT_LISTED(id, name) "," #name
    static const char columns[] = FACT_COLUMNS(FACT_LISTED);
    job.facts = (struct rows){0};
    rows_begin(&job.facts, "job", columns + 1);
    for (int fact = 0; fact < FACT_FOLDER; fact++)
        rows_text(&job.facts, facts->of[fact]);

    struct allocation allocation = {0};
    char *nodes = strdup(facts->of[FACT_NODES] ? facts->of[FACT_NODES] : "");
    int status = allocation_read(&allocation, nodes, error);
    job.nodes = allocation.nodes;
    job.node_count = allocation.count;
    job.host = facts->of[FACT_HOST];
    job.start_steady_s = fact_number(facts, FACT_START_STEADY);
    job.end_steady_s = fact_number(facts, FACT_END_STEADY);
    job.start_wall_s = fact_number(facts, FACT_START_TIME);
    if (status == 0)
        status = draft_merge(spool, &job, path, result, error);
    if (status != 0)
        path[0] = '\0';
    free(nodes);
    free(allocation.nodes);
    hostlist_free(&allocation.names);
    rows_free(&job.facts);
    return status;
}
