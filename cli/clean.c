/* `profit clean`: lists and removes measurements left behind. */
#include "cli/cli.h"
#include "cli/job/draft.h"
#include "cli/job/leftovers.h"
#include "cli/job/spool.h"
#include "common/plain.h"
#include "common/units.h"
#include "launch/clock.h"
#include "sampler/file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A draft that is being made is written far more often. */
static const double STALE_S = 600;
/* For so long after its last write, a job that the controller is silent on is taken to run. */
static const double RECENT_S = 86400;

static const char help[] =
    "Usage: profit clean [--dry-run] [--all]\n"
    "Lists and removes the measurements that your ended jobs left behind, and stale\n"
    "temporary files. Reports stay, and so do the measurements of running jobs.\n"
    "If a job has no report yet, make it first with `profit report JOB`.\n\n"
    "  -n, --dry-run  only list them\n"
    "      --all      also those of jobs that are not known to have ended\n\n"
    "Example:\n"
    "  profit clean --dry-run\n";

struct cleaning {
    bool is_dry, all;
    size_t count;
    double bytes;
    struct error *error;
};

static void line_print(const char *deed, double bytes, const char *what, const char *path)
{
    char line[PATH_MAX + 256];
    snprintf(line, sizeof line, "%-12s %9s  %s: %s", deed, units_format(bytes, "bytes").text, what,
             path);
    puts(plain_copy(line, sizeof line, line));
}

static void removal_note(struct cleaning *cleaning, bool is_gone, double bytes, const char *what,
                         const char *path)
{
    if (!is_gone) {
        error_errno(cleaning->error, "cannot remove %s", path);
        return;
    }
    line_print(cleaning->is_dry ? "would remove" : "removed", bytes, what, path);
    cleaning->count++;
    cleaning->bytes += bytes;
}

static bool spool_clean(const struct leftover *leftover, void *user)
{
    struct cleaning *cleaning = user;
    char what[128];
    bool may_run = leftover->is_unanswered && leftover->idle_s < RECENT_S;
    bool is_kept = leftover->state == LEFTOVER_UNKNOWN && (!cleaning->all || may_run);
    if (leftover->state == LEFTOVER_IN_USE)
        return true;
    snprintf(what, sizeof what, "%s%s%s", leftover->id[0] ? "job " : "a job", leftover->id,
             is_kept ? ", which may not have ended" : "");
    if (is_kept)
        line_print("kept", leftover->bytes, what, leftover->path);
    else
        removal_note(cleaning, cleaning->is_dry || spool_remove(leftover->path), leftover->bytes,
                     what, leftover->path);
    return true;
}

static void files_clean(struct cleaning *cleaning, const char *folder, const char *pattern)
{
    DIR *list = folder_open(AT_FDCWD, folder);
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0 && lstat(path, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_uid == getuid() &&
            clock_wall_s() - (double)status.st_mtime > STALE_S)
            removal_note(cleaning, cleaning->is_dry || unlink(path) == 0, (double)status.st_size,
                         "a temporary file", path);
    }
    if (list)
        closedir(list);
}

static void all_clean(struct cleaning *cleaning, const struct config *config)
{
    char root[PATH_MAX];
    if (spool_root(root, config))
        leftovers_visit(root, true, -INFINITY, spool_clean, cleaning);
    leftovers_visit(".", false, -INFINITY, spool_clean, cleaning);
    if (!getcwd(root, sizeof root) || strcmp(root, P_tmpdir) != 0)
        leftovers_visit(P_tmpdir, false, -INFINITY, spool_clean, cleaning);
    files_clean(cleaning, facts_draft_folder(), DRAFT_PREFIX SCRATCH_PATTERN);
    files_clean(cleaning, ".", "." DRAFT_PREFIX "+([0-9a-f])");
    files_clean(cleaning, "/dev/shm", "profit-rest-+([0-9])");
    if (cleaning->count)
        printf("%s in all.\n", units_format(cleaning->bytes, "bytes").text);
    else if (!cleaning->error->text[0])
        puts("Nothing to remove.");
}

int clean_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"dry-run", no_argument, NULL, 'n'},
                                            {"all", no_argument, NULL, 'a'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct cleaning cleaning = {.error = error};
    for (int option; (option = getopt_long(argc, argv, ":nh", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option != 'n' && option != 'a')
            return cli_bad_option(option, argv, error);
        *(option == 'n' ? &cleaning.is_dry : &cleaning.all) = true;
    }
    if (optind < argc) {
        error_set(error, "clean takes no job or file; see `profit clean --help`");
        return EXIT_USAGE;
    }
    struct config *config = config_open(NULL, error);
    if (config)
        all_clean(&cleaning, config);
    config_close(config);
    return error->text[0] ? EXIT_FAILURE : EXIT_SUCCESS;
}
