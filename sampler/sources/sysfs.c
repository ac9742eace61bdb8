#include "sampler/sources/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Declares `path`. */
#define PATH_FORMAT(format)                                                                        \
    char path[PATH_MAX];                                                                           \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(path, sizeof path, format, arguments);                                               \
    va_end(arguments)

char *sysfs_text(const struct source_input *input, const char *format, ...)
{
    PATH_FORMAT(format);
    return file_load(input->root, path, NULL);
}

static int line_read(const struct source_input *input, const char *path, struct line *line)
{
    ssize_t size = file_read(input->root, path, line->text, sizeof line->text);
    line->text[strcspn(line->text, "\n")] = '\0';
    return size < 0 ? -1 : 0;
}

struct line sysfs_line(const struct source_input *input, const char *format, ...)
{
    PATH_FORMAT(format);
    struct line line;
    line_read(input, path, &line);
    return line;
}

double sysfs_number(const struct source_input *input, const char *format, ...)
{
    PATH_FORMAT(format);
    struct line line;
    double number = NAN;
    if (line_read(input, path, &line) == 0 && !numbers_parse(line.text, &number, 1))
        errno = EBADMSG;
    return number;
}

bool sysfs_allows(const struct source_input *input, int mode, const char *format, ...)
{
    PATH_FORMAT(format);
    return faccessat(input->root, path, mode, 0) == 0;
}

int sysfs_list(const struct source_input *input, struct names *names, const char *pattern,
               const char *format, ...)
{
    PATH_FORMAT(format);
    *names = (struct names){0};
    int count = scandirat(input->root, path, &names->entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, names->entries[i]->d_name, FNM_PERIOD) == 0)
            names->entries[names->count++] = names->entries[i];
        else
            free(names->entries[i]);
    }
    return count < 0 ? -1 : 0;
}

const char *names_at(const struct names *names, size_t index)
{
    return names->entries[index]->d_name;
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->entries[i]);
    free(names->entries);
    *names = (struct names){0};
}

struct line sysfs_own_path(const struct source_input *input, const char *name)
{
    struct line path;
    struct names pids = {0};
    snprintf(path.text, sizeof path.text, "proc/self/%s", name);
    if (strcmp(input->root_path, "/") != 0 && !sysfs_allows(input, F_OK, "proc/self"))
        sysfs_list(input, &pids, "[0-9]*", "proc");
    for (size_t i = pids.count; i-- > 0;)
        if (sysfs_allows(input, F_OK, "proc/%s/%s", names_at(&pids, i), name))
            snprintf(path.text, sizeof path.text, "proc/%s/%s", names_at(&pids, i), name);
    names_free(&pids);
    return path;
}

size_t numbers_parse(const char *text, double *numbers, size_t most)
{
    size_t count = 0;
    for (; count < most; count++) {
        text += strspn(text, " \t");
        if (!isdigit((unsigned char)*text))
            break;
        char *end;
        numbers[count] = (double)strtoull(text, &end, 10);
        text = end;
    }
    for (size_t i = count; i < most; i++)
        numbers[i] = NAN;
    return count;
}
