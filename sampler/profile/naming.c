#include "sampler/profile/naming.h"

#include "common/array.h"
#include "common/plain.h"
#include "launch/clock.h"
#include "launch/paths.h"
#include "sampler/profile/question.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION_LEAST_S 0.01
#define SHARE_LEAST 0.002

enum {
    FILES_ASKED_MOST = 48,
    RANGES_MOST = 1024
};

static bool file_has_news(const struct code_file *file, double least_s, double growth)
{
    return file->inode && !file->replaced && file->cpu_s >= least_s &&
           file->cpu_s > file->asked_cpu_s * growth;
}

bool naming_due(const struct naming *naming, const struct code *code, double start_s, double now_s)
{
    double age_s = now_s - start_s;
    double since_s = now_s - fmax(naming->started_s, start_s);
    if (naming->pid || since_s < fmin(fmax(age_s / 10, 0.9), 300))
        return false;
    bool ripe = since_s > fmax(0.75 * age_s, 10);
    double least_s = fmax(code_cpu_s(code) * SHARE_LEAST, NAMING_CPU_LEAST_S);
    for (const struct code_file *file = code->files; file < code->files + code->count; file++)
        if (file_has_news(file, least_s, 1.5) && (ripe || file->asked_cpu_s == 0))
            return true;
    return false;
}

bool naming_awaited(const struct naming *naming, const struct code *code)
{
    double least_s = code_cpu_s(code) / 100;
    for (const struct code_file *file = code->files; file < code->files + code->count; file++)
        if (!file->scanned && file_has_news(file, least_s, 0) &&
            (naming->pid || file->asked_cpu_s == 0))
            return true;
    return false;
}

/* Writes the file's sites, if there is a stream, and returns how many it has. */
static uint32_t sites_write(FILE *out, uint16_t file, const struct sites *sites,
                            const struct recent *recent)
{
    uint32_t count = 0;
    for (size_t i = 0; i < sites->count + recent->count; i++) {
        struct question_site site;
        if (i < sites->count && sites->items[i].file == file) {
            site = (struct question_site){sites->items[i].offset, (float)sites->items[i].cpu_s};
        } else if (i >= sites->count && recent->items[i - sites->count].place.file == file) {
            const struct sample *sample = &recent->items[i - sites->count];
            site = (struct question_site){sample->place.offset, sample->user_s};
        } else {
            continue;
        }
        count++;
        if (out)
            fwrite(&site, sizeof site, 1, out);
    }
    return count;
}

static struct code_file *file_next(const struct code *code, double least_s, double growth)
{
    struct code_file *hottest = NULL;
    for (struct code_file *file = code->files; file < code->files + code->count; file++)
        if (file_has_news(file, least_s, growth) && (!hottest || file->cpu_s > hottest->cpu_s))
            hottest = file;
    return hottest;
}

static void questions_write(FILE *out, struct code *code, const struct sites *sites,
                            const struct recent *recent, double least_s, double growth)
{
    double wall_ahead_s = clock_wall_s() - clock_steady_s();
    struct code_file *file;
    for (int i = 0; i < FILES_ASKED_MOST && (file = file_next(code, least_s, growth)); i++) {
        struct question question;
        memset(&question, 0, sizeof question);
        question.file = (uint16_t)(file - code->files);
        question.scan = !file->scanned;
        question.lines = file->class == CLASS_OWN;
        question.pid = file->pid;
        question.inode = file->inode;
        question.seen_wall_s = file->seen_s + wall_ahead_s;
        question.least_s = fmax(least_s, FUNCTION_LEAST_S);
        question.site_count = sites_write(NULL, question.file, sites, recent);
        snprintf(question.path, sizeof question.path, "%s", file->path);
        fwrite(&question, sizeof question, 1, out);
        sites_write(out, question.file, sites, recent);
        file->asked_cpu_s = file->cpu_s;
    }
}

static pid_t helper_spawn(int questions, int answers)
{
    struct path path = path_installed(PROFIT_LIBEXECDIR, "profit-symbols");
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    pid_t pid = 0;
    if (posix_spawn_file_actions_adddup2(&actions, questions, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, answers, STDOUT_FILENO) != 0 ||
        posix_spawn(&pid, path.text, &actions, NULL, (char *[]){path.text, NULL}, environ) != 0)
        pid = 0;
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

void naming_start(struct naming *naming, struct code *code, const struct sites *sites,
                  const struct recent *recent, double now_s, bool last)
{
    double cpu_s = code_cpu_s(code);
    double growth = last ? 1.02 : 1.25;
    if (naming->pid || cpu_s < NAMING_CPU_LEAST_S || !file_next(code, cpu_s * SHARE_LEAST, growth))
        return;
    *naming = (struct naming){.started_s = now_s, .problem = "profit-symbols could not be started"};
    int questions = memfd_create("questions", MFD_CLOEXEC);
    FILE *out = fdopen(questions, "w");
    if (!out) {
        close(questions);
        return;
    }
    questions_write(out, code, sites, recent, cpu_s * SHARE_LEAST, growth);
    naming->answers = memfd_create("answers", MFD_CLOEXEC);
    if (naming->answers >= 0 && fflush(out) == 0 && lseek(questions, 0, SEEK_SET) == 0)
        naming->pid = helper_spawn(questions, naming->answers);
    fclose(out);
    if (naming->pid)
        naming->problem = NULL;
    else
        close(naming->answers);
}

static struct code_range *range_add(struct code_ranges *ranges, const struct answer *answer)
{
    if (ranges->count >= RANGES_MOST || answer->end <= answer->start ||
        (ranges->count && answer->start < ranges->items[ranges->count - 1].end))
        return NULL;
    struct code_range *range = ARRAY_APPEND(ranges->items, ranges->count);
    if (range)
        *range = (struct code_range){answer->start,   answer->end, answer->class,
                                     answer->vectors, NULL,        NULL};
    return range;
}

static void answer_take(struct code *code, const struct answer *answer)
{
    struct code_file *file = &code->files[answer->file];
    char text[sizeof answer->text];
    plain_copy(text, sizeof text, answer->text);
    struct code_range *range;
    if (answer->kind == ANSWER_FILE) {
        code_ranges_free(&file->functions);
        file->vectors = answer->vectors;
        file->scanned = true;
    } else if (answer->kind == ANSWER_LINKED) {
        range_add(&file->linked, answer);
        code->has_mpi |= answer->class == CLASS_MPI;
    } else if (answer->kind == ANSWER_HIDDEN) {
        file->hidden = answer->class;
    } else if (answer->kind == ANSWER_FUNCTION) {
        if ((range = range_add(&file->functions, answer)))
            range->name = strdup(text);
    } else if ((range = code_ranges_find(&file->functions, answer->start)) && !range->location) {
        range->location = strdup(text);
    }
}

static void answers_take(struct naming *naming, struct code *code)
{
    struct answer answer;
    for (off_t at = 0; pread(naming->answers, &answer, sizeof answer, at) == sizeof answer;
         at += sizeof answer) {
        answer.text[sizeof answer.text - 1] = '\0';
        if (answer.file < code->count && answer.class < CLASS_COUNT)
            answer_take(code, &answer);
    }
    close(naming->answers);
}

void naming_wait(struct naming *naming, struct code *code, double until_s)
{
    if (!naming->pid)
        return;
    int status = 0;
    while (waitpid(naming->pid, &status, WNOHANG) == 0) {
        if (clock_steady_s() >= until_s)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    naming->pid = 0;
    if (naming->killed)
        return;
    answers_take(naming, code);
    if (status != 0)
        naming->problem = "profit-symbols failed on a program or library";
}

void naming_stop(struct naming *naming, struct code *code, const char *why)
{
    if (!naming->pid || naming->killed)
        return;
    kill(naming->pid, SIGKILL);
    naming->killed = true;
    naming->problem = why;
    answers_take(naming, code);
}

void naming_put_off(struct naming *naming, struct code *code)
{
    if (!naming->pid || naming->killed)
        return;
    naming_stop(naming, code, NAMING_NO_MEMORY);
    for (size_t i = 0; i < code->count; i++)
        code->files[i].asked_cpu_s = 0;
}
