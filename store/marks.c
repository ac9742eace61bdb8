#include "store/marks.h"

#include "common/array.h"
#include "common/plain.h"
#include "launch/append.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MARKS_MOST = 8192,
    LINE_SIZE = 160
};

/* Labels are numbered in order of time, so that all readers agree on which ones are too many. */
struct line {
    double steady_s;
    char label[MARK_LABEL_SIZE];
};

struct lines {
    struct line *items;
    size_t count;
    int read_errno;
};

int mark_check_label(const char *label, struct error *error)
{
    char plain[MARK_LABEL_SIZE];
    if (!*label)
        return error_set(error, "the label is empty");
    if (strlen(label) >= sizeof plain)
        return error_set(error, "the label is longer than %zu bytes", sizeof plain - 1);
    if (strcmp(plain_copy(plain, sizeof plain, label), label) != 0)
        return error_set(error, "the label holds a control character or is not UTF-8");
    return 0;
}

int mark_write(const char *spool, const char *host, const char *label, double steady_s,
               double wall_s, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/marks", spool);
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return error_errno(error, "cannot make %s", path);
    snprintf(path, sizeof path, "%s/marks/%s", spool, host);
    struct stat status;
    if (lstat(path, &status) == 0 && status.st_size >= MARK_FILE_BYTES_MOST)
        return error_set(error, "this job has made too many marks (%d KiB of them)",
                         MARK_FILE_BYTES_MOST / 1024);
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%.6f\t%.6f\t%s\n", steady_s, wall_s, label);
    if (append_whole(path, line, strlen(line)) != 0)
        return error_errno(error, "cannot write %s", path);
    return 0;
}

/* Returns false for a line that is damaged, or still being written. */
static bool line_parse(char *text, bool own_host, double wall_ahead_s, struct line *line)
{
    char *rest;
    double steady_s = strtod(text, &rest);
    double wall_s = strtod(rest, &rest);
    char *end = strchr(rest, '\n');
    if (*rest != '\t' || !end)
        return false;
    *end = '\0';
    plain_copy(line->label, sizeof line->label, rest + 1);
    line->steady_s = own_host ? steady_s : wall_s - wall_ahead_s;
    return *line->label && isfinite(line->steady_s);
}

static void lines_read(struct lines *lines, const char *path, bool own_host, double wall_ahead_s)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        lines->read_errno = errno;
        return;
    }
    char text[LINE_SIZE];
    while (lines->count < MARKS_MOST && fgets(text, sizeof text, file)) {
        struct line line;
        if (line_parse(text, own_host, wall_ahead_s, &line) &&
            ARRAY_APPEND(lines->items, lines->count))
            lines->items[lines->count - 1] = line;
    }
    if (ferror(file))
        lines->read_errno = errno ? errno : EIO;
    fclose(file);
}

static int line_compare(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    if (a->steady_s != b->steady_s)
        return a->steady_s < b->steady_s ? -1 : 1;
    return strcmp(a->label, b->label);
}

static int label_index(struct marks *marks, const char *label)
{
    for (int i = 0; i < marks->label_count; i++)
        if (strcmp(marks->labels[i], label) == 0)
            return i;
    if (marks->label_count < MARK_LABELS_MOST) {
        bool last = marks->label_count == MARK_LABELS_MOST - 1;
        snprintf(marks->labels[marks->label_count++], MARK_LABEL_SIZE, "%s",
                 last ? "(other phases)" : label);
    }
    return marks->label_count - 1;
}

static void marks_number(struct marks *marks, struct lines *lines)
{
    qsort(lines->items, lines->count, sizeof *lines->items, line_compare);
    for (size_t i = 0; i < lines->count; i++) {
        int label = label_index(marks, lines->items[i].label);
        /* Each task of a step may well make the same mark. */
        if (marks->count && marks->items[marks->count - 1].label == label)
            continue;
        struct mark *mark = ARRAY_APPEND(marks->items, marks->count);
        if (mark)
            *mark = (struct mark){lines->items[i].steady_s, label};
    }
}

void marks_read(const char *spool, const char *host, double wall_ahead_s, struct marks *marks)
{
    memset(marks, 0, sizeof *marks);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/marks", spool);
    DIR *folder = opendir(path);
    if (!folder) {
        marks->read_errno = errno == ENOENT ? 0 : errno;
        return;
    }
    struct lines lines = {0};
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));) {
        if (entry->d_type != DT_REG && entry->d_type != DT_UNKNOWN)
            continue;
        snprintf(path, sizeof path, "%s/marks/%s", spool, entry->d_name);
        lines_read(&lines, path, host && strcmp(entry->d_name, host) == 0, wall_ahead_s);
    }
    marks->read_errno = errno ? errno : lines.read_errno;
    closedir(folder);
    if (lines.count)
        marks_number(marks, &lines);
    free(lines.items);
}

const char *marks_label_at(const struct marks *marks, double steady_s)
{
    size_t low = 0, high = marks->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (marks->items[middle].steady_s <= steady_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? marks->labels[marks->items[low - 1].label] : "";
}

void marks_free(struct marks *marks)
{
    free(marks->items);
    marks->items = NULL;
    marks->count = 0;
}
