#include "store/merge/survey.h"

#include "common/array.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAUNCHES_SUFFIX ".launches"
#define SURVEY_SHARE 0.15 /* of the time to the deadline */
#define STILLBORN_S 0.5
#define FILE_BYTES_MOST ((off_t)2 << 30)

/* When steps that are still open get asked. One that is ending anyway needs no asking, and one that
 * was only starting misses the first. */
static const double ASKING_S[] = {0.1, 0.8};

static struct node *add_host(struct survey *survey, const char *name)
{
    struct node *node;
    HASH_FIND_STR(survey->nodes, name, node);
    if (node || !(node = calloc(1, sizeof *node + strlen(name) + 1)))
        return node;
    stpcpy(node->name, name);
    node->given = (struct merge_node){.gpus = -1, .memory_bytes = NAN};
    node->wall_ahead_s = node->shift_s = NAN;
    node->asked_s = INFINITY;
    HASH_ADD_STR(survey->nodes, name, node);
    if (node->hh.tbl)
        return node;
    free(node);
    return NULL;
}

static struct node *add_node(struct survey *survey, const char *name)
{
    struct node *node = add_host(survey, name);
    if (node && !node->id)
        node->id = ++survey->node_count;
    return node;
}

struct step *survey_step(const struct survey *survey, const char *name)
{
    struct step *step;
    HASH_FIND_STR(survey->steps, name, step);
    return step;
}

static struct step *add_step(struct survey *survey, const char *name)
{
    struct step *step = survey_step(survey, name);
    if (step || !(step = calloc(1, sizeof *step + strlen(name) + 1)))
        return step;
    stpcpy(step->name, name);
    HASH_ADD_STR(survey->steps, name, step);
    if (step->hh.tbl)
        return step;
    free(step);
    return NULL;
}

/* Returns a descriptor and the file's size, or -1 and errno. */
static int open_file(const struct survey *survey, const char *name, const char *suffix, off_t *size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%s", survey->spool, name, suffix);
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) == 0) {
        *size = status.st_size;
        if (S_ISREG(status.st_mode) && *size <= FILE_BYTES_MOST)
            return fd;
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
    }
    close(fd);
    return -1;
}

/* Fills the buffer with up to `size` bytes and a zero, and closes `fd`. Returns 0 or an errno. */
static int read_file(struct survey *survey, int fd, off_t size)
{
    struct rows *buffer = &survey->buffer;
    if (buffer->capacity <= (size_t)size) {
        rows_free(buffer);
        size_t capacity = (size_t)(size + size / 8 + 1);
        buffer->data = malloc(capacity);
        buffer->capacity = buffer->data ? capacity : 0;
    }
    buffer->size = 0;
    ssize_t got = buffer->data ? 1 : -1;
    while (got > 0 && buffer->size < (size_t)size) {
        got = read(fd, buffer->data + buffer->size, (size_t)size - buffer->size);
        buffer->size += got > 0 ? (size_t)got : 0;
    }
    int cause = got < 0 ? errno : got == 0 ? EIO : 0;
    if (buffer->data)
        buffer->data[buffer->size] = '\0';
    close(fd);
    return cause;
}

static int parse_part(struct survey *survey, struct node *node, int fd, struct part *part,
                      struct error *error)
{
    node->read_errno = fd < 0 ? errno : read_file(survey, fd, node->part_size);
    struct part_bytes bytes = {survey->buffer.data, fd < 0 ? 0 : survey->buffer.size};
    int status = part_parse(part, bytes, node->visit_count > 0 && !node->torn, error);
    node->torn = part->torn;
    return status;
}

int survey_read_part(struct survey *survey, struct node *node, struct part *part,
                     struct error *error)
{
    *part = (struct part){0};
    off_t size;
    if (node->visit_count == 0)
        return 0;
    return parse_part(survey, node, open_file(survey, node->name, PART_SUFFIX, &size), part, error);
}

static int add_visit(struct survey *survey, struct node *node, const struct part_step *found)
{
    struct step *step = add_step(survey, found->name);
    struct visit *visit = step ? ARRAY_APPEND(node->visits, node->visit_count) : NULL;
    if (!visit)
        return -1;
    const struct part_facts *facts = &found->facts;
    int tasks = facts->tasks > 0 && facts->tasks < 1e5 ? (int)facts->tasks : 0;
    *visit =
        (struct visit){step, found->start_s, found->end_s, tasks, found->status, found->closed};
    step->nodes_found++;
    step->has_exited |= found->status >= 0 && WIFEXITED(found->status);
    if (isnan(node->wall_ahead_s))
        node->wall_ahead_s = facts->wall_s - found->start_s;
    if (facts->interval_s > 0)
        survey->interval_s = fmin(survey->interval_s, facts->interval_s);
    return 0;
}

bool survey_has_time(struct survey *survey, struct node *node)
{
    node->left_out |= !pace_allows(&survey->pace) && node != survey->host;
    survey->hurried |= node->left_out;
    return !node->left_out;
}

static int survey_part(struct survey *survey, const char *name, struct error *error)
{
    struct node *node = add_node(survey, name);
    if (!node)
        return error_set(error, "out of memory");
    if (!survey_has_time(survey, node))
        return 0;
    off_t size = 0;
    int fd = open_file(survey, name, PART_SUFFIX, &size);
    if (fd >= 0 && size == node->part_size && !node->torn && !node->read_errno) {
        close(fd);
        return 0;
    }
    while (node->visit_count > 0)
        node->visits[--node->visit_count].step->nodes_found--;
    node->part_size = size;
    struct part part;
    int status = parse_part(survey, node, fd, &part, error);
    for (size_t i = 0; i < part.step_count && status == 0; i++)
        if (add_visit(survey, node, &part.steps[i]) < 0)
            status = error_set(error, "out of memory");
    part_free(&part);
    return status;
}

/* A line that makes no sense is passed over. */
static int add_launch(struct survey *survey, const struct node *host, char *line)
{
    const char *name = strsep(&line, "\t");
    double fields[4];
    for (size_t i = 0; i < COUNT(fields); i++) {
        char *end = line;
        fields[i] = line ? strtod(line, &end) : NAN;
        if (end == line || !(fields[i] >= 0 && fields[i] < (i < 2 ? 1e10 : 1e9)))
            return 0;
        line = end;
    }
    struct step *step = add_step(survey, name);
    if (!step)
        return -1;
    step->launcher = host;
    step->asked_s = fields[0];
    step->launched_s = fields[1];
    step->tasks = (int)fields[2];
    step->nodes = (int)fields[3];
    return 0;
}

static int survey_launches(struct survey *survey, const char *name, struct error *error)
{
    off_t size = 0;
    int fd = open_file(survey, name, LAUNCHES_SUFFIX, &size);
    int cause = fd < 0 ? errno : read_file(survey, fd, size);
    struct node *host = add_host(survey, name);
    if (!host)
        return error_set(error, "out of memory");
    host->launches_errno = cause;
    if (cause)
        return 0;
    char *line = (char *)survey->buffer.data;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (add_launch(survey, host, line) < 0)
            return error_set(error, "out of memory");
    }
    return 0;
}

/* Calls `take` for each file with that suffix, with the name before it. */
static int survey_files(struct survey *survey, const char *suffix,
                        int (*take)(struct survey *, const char *, struct error *),
                        struct error *error)
{
    struct dirent **entries;
    int count = scandir(survey->spool, &entries, NULL, versionsort);
    if (count < 0)
        return error_errno(error, "cannot read %s", survey->spool);
    int status = 0;
    for (int i = 0; i < count; i++) {
        char *dot = strrchr(entries[i]->d_name, '.');
        if (status == 0 && dot && strcmp(dot, suffix) == 0) {
            *dot = '\0';
            status = take(survey, entries[i]->d_name, error);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

bool survey_is_over(const struct node *node, bool closed, double end_s)
{
    return closed || end_s > node->asked_s;
}

bool survey_is_stillborn(const struct survey *survey, const struct step *step)
{
    return survey->batch && step->launcher == survey->host && !step->has_exited &&
           step->launched_s > survey->job->end_steady_s - STILLBORN_S;
}

/* Clocks are tied only roughly, so it is a part's growth that shows an answer. */
static void mark_asking(struct survey *survey)
{
    for (struct node *node = survey->nodes; node; node = node->hh.next) {
        node->asked_s = -INFINITY;
        for (size_t i = 0; i < node->visit_count; i++)
            node->asked_s = fmax(node->asked_s, node->visits[i].end_s);
    }
}

static bool all_closed(const struct survey *survey)
{
    const char *lost_name = survey->job->lost_step;
    const struct step *lost = lost_name ? survey_step(survey, lost_name) : NULL;
    bool lost_found = false;
    for (const struct node *node = survey->nodes; node; node = node->hh.next) {
        for (size_t i = 0; i < node->visit_count; i++) {
            if (node == survey->host && node->visits[i].step == lost)
                lost_found = true;
            else if (!survey_is_over(node, node->visits[i].closed, node->visits[i].end_s))
                return false;
        }
    }
    for (const struct step *step = survey->steps; step; step = step->hh.next)
        if (step->nodes_found + (step == lost && !lost_found) < step->nodes &&
            !survey_is_stillborn(survey, step))
            return false;
    return true;
}

static int add_given(struct survey *survey)
{
    const struct merge_job *job = survey->job;
    for (size_t i = 0; i < job->node_count; i++) {
        struct node *node = add_node(survey, job->nodes[i].name);
        if (!node)
            return -1;
        node->given = job->nodes[i];
    }
    if (!(survey->host = add_host(survey, job->host ? job->host : "")))
        return -1;
    if (!survey->batch)
        return 0;
    struct step *step = add_step(survey, "batch");
    if (!step)
        return -1;
    step->nodes = 1;
    step->only_node = survey->host;
    return 0;
}

int survey_take(struct survey *survey, bool batch, struct error *error)
{
    const struct merge_job *job = survey->job;
    double start_s = pace_now_s(), until_s = start_s + job->wait_s;
    size_t askings = job->steps_ask ? 0 : COUNT(ASKING_S);
    survey->pace = pace_start(job->deadline_s, SURVEY_SHARE, (int)job->node_count);
    survey->interval_s = NAN;
    survey->batch = batch;
    if (add_given(survey) < 0)
        return error_set(error, "out of memory");
    if (survey_files(survey, LAUNCHES_SUFFIX, survey_launches, error) < 0)
        return -1;
    for (useconds_t pause = 5000;; pause += pause < 200000 ? pause / 2 : 0) {
        if (survey_files(survey, PART_SUFFIX, survey_part, error) < 0)
            return -1;
        if (survey->hurried || all_closed(survey) || !(pace_now_s() < until_s))
            return 0;
        survey->pace.allowed_s = INFINITY; /* only parts that have grown are read again */
        if (askings < COUNT(ASKING_S) && pace_now_s() - start_s > ASKING_S[askings]) {
            if (askings++ == 0)
                mark_asking(survey);
            double before_s = pace_now_s();
            job->steps_ask(job->user);
            start_s += pace_now_s() - before_s;
            pause = 5000;
        }
        usleep(pause);
    }
}

void survey_free(struct survey *survey)
{
    struct node *node = survey->nodes;
    struct step *step = survey->steps;
    HASH_CLEAR(hh, survey->nodes);
    HASH_CLEAR(hh, survey->steps);
    for (struct node *next; node; node = next) {
        next = node->hh.next;
        free(node->visits);
        free(node);
    }
    for (struct step *next; step; step = next) {
        next = step->hh.next;
        free(step);
    }
    rows_free(&survey->buffer);
}
