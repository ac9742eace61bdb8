#include "spank/job.h"

#include "launch/clock.h"
#include "launch/paths.h"
#include "spank/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With the 4 s that the last samplers get, a job ends at most 20 s later. */
static const double START_PATIENCE_S = 4, END_PATIENCE_S = 10, MESSAGE_PATIENCE_S = 0.5;
/* Slurm may see the limit pass at any moment after it. */
static const double LIMIT_MARGIN_S = 1;

/* Even a line of text is written by a process that can be left behind: the file may hang. */
static void user_tell(const struct identity *identity, const char *line)
{
    char answer[2];
    if (settings_asked())
        spawn_run(&(struct spawn){.channel = -1, .identity = identity, .failure = line},
                  MESSAGE_PATIENCE_S, answer, sizeof answer);
}

static const char *failure_format(char *line, size_t size, const char *program)
{
    snprintf(line, size, "profit: no report, as %.1000s cannot be run", program);
    return settings_asked() ? line : NULL;
}

/* The kernel answers from memory, with the name that the file has now. */
static struct path link_read(const char *link)
{
    struct path path;
    ssize_t length = readlink(link, path.text, sizeof path.text - 1);
    path.text[length > 0 ? length : 0] = '\0';
    return path;
}

bool job_start(const char *kind, const char *output, struct spawn spawn, char spool[PATH_MAX])
{
    char line[1100];
    struct path own = {""};
    struct stat file;
    if (!output && fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink)
        own = link_read("/proc/self/fd/1");
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-job-start");
    const char *argv[16] = {
        program.text,
        settings.config,
        kind,
        output ? output : own.text,
        settings.values[OPTION_DIR],
        settings.values[OPTION_FORMATS],
        settings_asked() ? "asked" : "default",
    };
    for (int i = 0; spawn.argv && spawn.argv[i]; i++)
        argv[7 + i] = spawn.argv[i];
    spawn.argv = (char *const *)argv;
    spawn.failure = failure_format(line, sizeof line, program.text);
    ssize_t length = spawn_run(&spawn, START_PATIENCE_S, spool, PATH_MAX);
    if (length <= 0)
        user_tell(NULL, length < 0 ? "profit: no report, as the folder for its data does not answer"
                                   : "profit: no report, as profit failed at the job's start");
    return spool[0] == '/';
}

void job_end(const struct job_end *end)
{
    double patience_s = END_PATIENCE_S;
    if (end->left_s > 0 && end->left_s - LIMIT_MARGIN_S < patience_s)
        patience_s = end->left_s - LIMIT_MARGIN_S;
    char numbers[128], line[1100], answer[2];
    snprintf(numbers, sizeof numbers, "%d %d %.6f %.6f %.6f", end->identity != NULL, end->status,
             end->start_s, end->end_s, clock_steady_s() + patience_s);
    struct path program = path_installed(PROFIT_BINDIR, "profit");
    struct path errors = link_read("/proc/self/fd/2");
    const char *argv[] = {
        program.text, "job-end", settings.config, settings_asked() ? "asked" : "default",
        end->spool,   end->id,   end->fault,      numbers,
        errors.text,  NULL,
    };
    struct spawn spawn = {
        .argv = (char *const *)argv,
        .environment = end->environment,
        .channel = -1,
        .identity = end->identity,
        .failure = failure_format(line, sizeof line, program.text),
    };
    if (patience_s > 0 && spawn_run(&spawn, patience_s, answer, sizeof answer) > 0)
        return;
    snprintf(line, sizeof line,
             "profit: the report was not finished, so as not to hold up the job; "
             "`profit report %s` makes it",
             end->id);
    user_tell(end->identity, line);
}
