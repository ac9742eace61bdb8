#include "launch/reaped.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool text_read(int folder, const char *path, char *text, size_t size)
{
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static void io_add(int folder, const char *path, double sign, struct usage *usage)
{
    char text[512], *at = text;
    if (!text_read(folder, path, text, sizeof text))
        return;
    for (int kind = USAGE_READ_BYTES; kind < USAGE_COUNT && (at = strchr(at, ':')); kind++)
        usage->of[kind] += sign * (double)strtoull(at + 1, &at, 10);
}

/* The process's I/O counters hold its children's and its threads', so the threads' are taken off.
 */
static void io_read(int process, struct usage *usage)
{
    int fd = openat(process, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *threads = fd < 0 ? NULL : fdopendir(fd);
    if (!threads) {
        if (fd >= 0)
            close(fd);
        return;
    }
    io_add(process, "io", 1, usage);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        char path[sizeof entry->d_name + 4];
        snprintf(path, sizeof path, "%s/io", entry->d_name);
        if (entry->d_name[0] != '.')
            io_add(fd, path, -1, usage);
    }
    closedir(threads);
}

struct usage reaped_read(int process)
{
    struct usage usage = {{0}};
    char text[1024];
    char *at = text_read(process, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    if (at && strlen(at) > 3) {
        /* Numbered as in proc(5). The third is a letter. */
        double field[18], ticks = (double)sysconf(_SC_CLK_TCK);
        at += 3;
        for (int i = 4; i < 18; i++)
            field[i] = (double)strtoll(at, &at, 10);
        usage = (struct usage){{field[16] / ticks, field[17] / ticks, field[11], field[13]}};
    }
    io_read(process, &usage);
    return usage;
}
