/* `profit summary`: finds the files of many jobs, and reads several at once. */
#include "analysis/summary.h"
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "common/array.h"
#include "common/plain.h"
#include "launch/clock.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <getopt.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_THREADS = 4, /* a login node is shared, and so is SQLite's allocator */
    FILES_PER_THREAD = 16
};

static const char help[] =
    "Usage: profit summary [--format FORMAT] [-o FILE] PATH...\n"
    "Lists many jobs, the most wasteful first, with totals by user, account, state\n"
    "and finding. For a job array it adds the spread, the outliers, and one request\n"
    "that fits every task.\n\n"
    "PATH is a .sqlite file, a folder to search, or the id of a job or an array in\n"
    "the current folder. Unreadable files are named and skipped.\n\n" OUTPUT_HELP "\n"
    "Examples:\n"
    "  profit summary 1234                # the tasks of array 1234\n"
    "  profit summary -o jobs.csv ~/results\n";

struct gathering {
    char **paths;
    size_t count;
    const struct rules *rules;
    pthread_mutex_t lock; /* guards the rest, and standard error */
    struct summary *summary;
    size_t next, read, unreadable;
    bool on_screen, progress_shown;
    double progress_due_s;
};

static void progress_clear(struct gathering *gathering)
{
    if (gathering->progress_shown)
        fputs("\r\033[K", stderr);
    gathering->progress_shown = false;
}

/* In a log, a line now and then. */
static void progress_show(struct gathering *gathering)
{
    double now_s = clock_steady_s();
    if (now_s < gathering->progress_due_s)
        return;
    gathering->progress_due_s = now_s + (gathering->on_screen ? 0.2 : 10);
    progress_clear(gathering);
    fprintf(stderr, "profit: read %zu of %zu files%s", gathering->read, gathering->count,
            gathering->on_screen ? "" : "\n");
    gathering->progress_shown = gathering->on_screen;
}

static void skip(struct gathering *gathering, const struct error *reason)
{
    char line[sizeof reason->text];
    progress_clear(gathering);
    fprintf(stderr, "profit: skipped %s\n", plain_copy(line, sizeof line, reason->text));
    gathering->unreadable++;
}

static int path_add(struct gathering *gathering, const char *path, struct error *error)
{
    char **slot = ARRAY_APPEND(gathering->paths, gathering->count);
    return slot && (*slot = strdup(path)) ? 0 : error_set(error, "out of memory");
}

/* Hidden files and folders hold unfinished work. Links to folders are followed only at the top. */
static int tree_search(struct gathering *gathering, char *root, struct error *error)
{
    FTS *tree = fts_open((char *[]){root, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    int status = tree ? 0 : error_errno(error, "%s", root);
    for (FTSENT *entry; status == 0 && (entry = fts_read(tree));) {
        int kind = entry->fts_info;
        struct error reason;
        if (entry->fts_level && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            error_set(&reason, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
            skip(gathering, &reason);
        } else if (kind != FTS_D && kind != FTS_DP && kind != FTS_DC &&
                   (!entry->fts_level || fnmatch("*.sqlite", entry->fts_name, 0) == 0)) {
            status = path_add(gathering, entry->fts_path, error);
        }
    }
    if (tree)
        fts_close(tree);
    return status;
}

/* An id stands for the job's attempts and, for an array, its tasks. */
static int operand_search(struct gathering *gathering, char *operand, struct error *error)
{
    char pattern[128];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "profit-%s{,_*,.r*}.sqlite", operand);
    if (access(operand, F_OK) < 0 && !operand[strspn(operand, "0123456789_.r")])
        glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    int status = found.gl_pathc ? 0 : tree_search(gathering, operand, error);
    for (size_t i = 0; status == 0 && i < found.gl_pathc; i++)
        status = path_add(gathering, found.gl_pathv[i], error);
    globfree(&found);
    return status;
}

static void *files_read(void *data)
{
    struct gathering *gathering = data;
    pthread_mutex_lock(&gathering->lock);
    while (gathering->next < gathering->count) {
        const char *path = gathering->paths[gathering->next++];
        pthread_mutex_unlock(&gathering->lock);
        struct error reason;
        struct report *report = report_open_stored(path, gathering->rules, &reason);
        pthread_mutex_lock(&gathering->lock);
        /* A job that ended while the site's rules were broken has measurements but no results. */
        if (!report)
            report = report_open(path, gathering->rules, &reason);
        if (report)
            summary_add(gathering->summary, report, path);
        else
            skip(gathering, &reason);
        gathering->read += report != NULL;
        report_close(report);
        progress_show(gathering);
    }
    pthread_mutex_unlock(&gathering->lock);
    return NULL;
}

static void files_read_together(struct gathering *gathering)
{
    cpu_set_t cpus;
    size_t wanted = sched_getaffinity(0, sizeof cpus, &cpus) ? MOST_THREADS : CPU_COUNT(&cpus);
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    /* Or else the heap shrinks and grows again for every file. */
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    gathering->on_screen = output_is_screen(stderr);
    gathering->progress_due_s = clock_steady_s() + (gathering->on_screen ? 0.5 : 5);
    while (started + 1 < wanted && started + 1 < MOST_THREADS &&
           started < gathering->count / FILES_PER_THREAD &&
           pthread_create(&threads[started], NULL, files_read, gathering) == 0)
        started++;
    files_read(gathering);
    while (started)
        pthread_join(threads[--started], NULL);
    progress_clear(gathering);
}

static const struct digest *gather(struct gathering *gathering, char **operands,
                                   struct error *error)
{
    int status = gathering->summary ? 0 : error_set(error, "out of memory");
    for (; status == 0 && *operands; operands++)
        status = operand_search(gathering, *operands, error);
    if (status < 0)
        return NULL;
    files_read_together(gathering);
    if (gathering->read)
        return summary_digest(gathering->summary, gathering->unreadable, error);
    error_set(error, gathering->unreadable ? "no job could be read" : "found no .sqlite files");
    return NULL;
}

int summary_command(int argc, char **argv, struct error *error)
{
    struct output output;
    int status = output_parse(&output, argc, argv, help, error);
    if (status != OUTPUT_GO_ON)
        return status;
    if (optind == argc) {
        error_set(error,
                  "summary needs files or folders, such as `.`; see `profit summary --help`");
        return EXIT_USAGE;
    }
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    struct gathering gathering = {
        .rules = judge.rules, .lock = PTHREAD_MUTEX_INITIALIZER, .summary = summary_open()};
    const struct digest *digest = gather(&gathering, argv + optind, error);
    status = digest ? output_digest(&output, digest, judge.config, error) : -1;
    while (gathering.count)
        free(gathering.paths[--gathering.count]);
    free(gathering.paths);
    summary_close(gathering.summary);
    judge_close(&judge);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
