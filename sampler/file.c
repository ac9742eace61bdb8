#include "sampler/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LOAD_MOST_BYTES = 16 << 20
};

static int file_open(int folder, const char *path)
{
    return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static void close_keeping_errno(int fd)
{
    int number = errno;
    close(fd);
    errno = number;
}

ssize_t file_reread(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size - 1, 0);
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

ssize_t file_read(int folder, const char *path, char *text, size_t size)
{
    text[0] = '\0';
    int fd = file_open(folder, path);
    if (fd < 0)
        return -1;
    ssize_t length = file_reread(fd, text, size);
    close_keeping_errno(fd);
    return length;
}

char *file_load(int folder, const char *path, size_t *length)
{
    int fd = file_open(folder, path);
    if (fd < 0)
        return NULL;
    char *text = NULL;
    size_t used = 0, size = 0;
    ssize_t got = 1;
    while (got > 0) {
        if (used + 1 >= size) {
            size = size ? 4 * size : 4096;
            errno = EFBIG;
            char *larger = size <= LOAD_MOST_BYTES ? realloc(text, size) : NULL;
            if (!larger)
                break;
            text = larger;
        }
        got = read(fd, text + used, size - used - 1);
        used += got > 0 ? (size_t)got : 0;
    }
    close_keeping_errno(fd);
    if (got != 0) {
        free(text);
        return NULL;
    }
    text[used] = '\0';
    if (length)
        *length = used;
    return text;
}

DIR *folder_open(int folder, const char *path)
{
    int fd = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *opened = fd < 0 ? NULL : fdopendir(fd);
    if (!opened && fd >= 0)
        close_keeping_errno(fd);
    return opened;
}

static double number_read(const char *text, const char **end)
{
    text += strspn(text, " \t");
    const char *digits = text + (*text == '-');
    double value = 0;
    for (*end = digits; **end >= '0' && **end <= '9'; ++*end)
        value = 10 * value + (**end - '0');
    if (*end == digits || *end - digits > 20)
        return NAN;
    return digits == text ? value : -value;
}

double text_number(const char *text)
{
    const char *end;
    return number_read(text, &end);
}

double file_number(int folder, const char *path)
{
    char text[64];
    file_read(folder, path, text, sizeof text);
    return text_number(text);
}

const char *text_after(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = strstr(text, key); at && length; at = strstr(at + 1, key))
        if ((at == text || at[-1] == '\n') && at[length] && strchr(": \t", at[length]))
            return at + length + 1;
    return NULL;
}

double text_keyed(const char *text, const char *key)
{
    const char *end, *after = text_after(text, key);
    if (!after)
        return NAN;
    double value = number_read(after, &end);
    return strncmp(end, " kB", 3) == 0 ? value * 1024 : value;
}

void cpus_parse(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    do {
        double first = number_read(text, &text);
        double last = *text == '-' ? number_read(text + 1, &text) : first;
        if (!(first >= 0 && first <= last && last < CPU_SETSIZE))
            return;
        for (int cpu = (int)first; cpu <= (int)last; cpu++)
            CPU_SET(cpu, cpus);
    } while (*text++ == ',');
}

char *cpus_format(const cpu_set_t *cpus, char *text, size_t size)
{
    size_t used = 0;
    text[0] = '\0';
    for (int cpu = 0, left = CPU_COUNT(cpus); left > 0 && used + 12 < size; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        left -= cpu - first + 1;
        used += snprintf(text + used, size - used, "%s%d", used ? "," : "", first);
        if (cpu > first)
            used += snprintf(text + used, size - used, "-%d", cpu);
    }
    return text;
}
