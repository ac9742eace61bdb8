#include "tests/simulator/tree.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

struct file {
    int fd, length;
    UT_hash_handle hh;
    char path[];
};

static char root[] = "/dev/shm/profit-machine.XXXXXX";
static char folder[256];
static struct file *files;

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    struct file *file;
    HASH_FIND_STR(files, path, file);
    if (file) {
        HASH_DEL(files, file); // NOLINT(clang-analyzer-*): uthash's own lists
        close(file->fd);
        free(file);
    }
    return remove(path);
}

void tree_remove(void)
{
    nftw(folder, entry_remove, 16, FTW_DEPTH | FTW_PHYS);
}

static void root_remove(void)
{
    snprintf(folder, sizeof folder, "%s", root);
    tree_remove();
}

const char *tree_open(void)
{
    if (!mkdtemp(root) || atexit(root_remove) != 0)
        err(EXIT_FAILURE, "cannot make %s", root);
    return root;
}

void tree_at(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = snprintf(folder, sizeof folder, "%s/", root);
    vsnprintf(folder + length, sizeof folder - (size_t)length, format, arguments);
    va_end(arguments);
}

static void parents_make(char *path)
{
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static struct file *file_get(char *path)
{
    struct file *file;
    HASH_FIND_STR(files, path, file);
    if (file)
        return file;
    parents_make(path);
    file = calloc(1, sizeof *file + strlen(path) + 1);
    if (!file || (file->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0)
        err(EXIT_FAILURE, "cannot make %s", path);
    stpcpy(file->path, path);
    HASH_ADD_STR(files, path, file);
    return file;
}

void tree_put(const char *name, const char *format, ...)
{
    char path[PATH_MAX], text[16384];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    struct file *file = file_get(path);
    if (length >= (int)sizeof text || pwrite(file->fd, text, (size_t)length, 0) != length ||
        (length < file->length && ftruncate(file->fd, length) != 0))
        err(EXIT_FAILURE, "cannot write %s", path);
    file->length = length;
}

void tree_link(const char *name, const char *target)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    parents_make(path);
    if (symlink(target, path) != 0)
        err(EXIT_FAILURE, "cannot make %s", path);
}
