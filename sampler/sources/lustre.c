/* Lustre's client statistics: what programs on this node asked of each file system. */
#include "common/array.h"
#include "sampler/sources/mounts.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In /proc up to Lustre 2.11, and after that in debugfs, which only root may read. */
static const char *const folders[] = {"proc/fs/lustre", "sys/kernel/debug/lustre"};

static const char *const metadata_calls[] = {
    "open",   "close",    "create",   "mknod",     "getattr",    "setattr", "truncate",
    "link",   "unlink",   "symlink",  "mkdir",     "rmdir",      "rename",  "readdir",
    "statfs", "getxattr", "setxattr", "listxattr", "removexattr"};

/* Lustre leaves out lines whose count is 0. */
struct stats {
    char name[64];
    double read_bytes, write_bytes, reads, writes, metadata;
};

struct lustre {
    struct stats *systems; /* each adds up the mounts of one file system */
    size_t count;
    struct reading *reading;
};

/* "NAME COUNT samples [UNIT] MIN MAX SUM [SUM_OF_SQUARES]". Returns false if it is cut short. */
static bool line_add(char *line, struct stats *stats, struct reading *details)
{
    const char *name = strsep(&line, " "), *unit = line ? strchr(line, ']') : NULL;
    double count, sizes[3];
    if (!unit || !numbers_parse(line, &count, 1))
        return true;
    bool reads = strcmp(name, "read_bytes") == 0;
    if (reads || strcmp(name, "write_bytes") == 0) {
        *(reads ? &stats->reads : &stats->writes) += count;
        bool whole = numbers_parse(unit + 1, sizes, COUNT(sizes)) == COUNT(sizes);
        *(reads ? &stats->read_bytes : &stats->write_bytes) += sizes[2];
        return whole;
    }
    for (size_t i = 0; i < COUNT(metadata_calls); i++) {
        if (strcmp(name, metadata_calls[i]) == 0) {
            char label[32];
            snprintf(label, sizeof label, "%s_calls", name);
            reading_detail(details, stats->name, label, count);
            stats->metadata += count;
        }
    }
    return true;
}

static bool stats_add(char *text, struct stats *stats, struct reading *details)
{
    bool whole = strncmp(text, "snapshot_time", 13) == 0;
    for (char *line; whole && (line = strsep(&text, "\n"));)
        whole = line_add(line, stats, details);
    return whole;
}

/* An instance is named after its file system, like "scratch-ffff88105db50000". */
static void instance_add(struct lustre *lustre, const char *instance, char *text)
{
    struct stats fresh = {0}, *stats = NULL;
    const char *dash = strrchr(instance, '-');
    snprintf(fresh.name, sizeof fresh.name, "%.*s", dash ? (int)(dash - instance) : NAME_MAX,
             instance);
    for (size_t i = 0; i < lustre->count; i++)
        if (strcmp(lustre->systems[i].name, fresh.name) == 0)
            stats = &lustre->systems[i];
    if (stats)
        fresh = *stats;
    if (!stats_add(text, &fresh, lustre->reading))
        reading_note(lustre->reading, "failed", "the statistics of %s are not in the expected form",
                     fresh.name);
    else if (stats || (stats = ARRAY_APPEND(lustre->systems, lustre->count)))
        *stats = fresh;
}

static void handed_add(struct lustre *lustre, int fd)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    char *slash = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    /* The kernel gives a page at a time. */
    char text[16384];
    size_t size = 0;
    ssize_t got;
    while ((got = pread(fd, text + size, sizeof text - 1 - size, (off_t)size)) > 0)
        size += (size_t)got;
    text[size] = '\0';
    if (slash && got == 0) {
        *slash = '\0';
        instance_add(lustre, basename(path), text);
    }
}

static void folder_add(struct lustre *lustre, const struct source_input *input, const char *folder)
{
    struct names instances;
    sysfs_list(input, &instances, "*", "%s/llite", folder);
    for (size_t i = 0; i < instances.count; i++) {
        char *text = sysfs_text(input, "%s/llite/%s/stats", folder, names_at(&instances, i));
        if (text)
            instance_add(lustre, names_at(&instances, i), text);
        free(text);
    }
    names_free(&instances);
}

/* What went to each storage target. A large system has thousands, so jobs do without. */
static void targets_probe(const struct source_input *input, const char *folder,
                          struct reading *reading)
{
    struct names targets;
    sysfs_list(input, &targets, "*-osc-*", "%s/osc", folder);
    for (size_t i = 0; i < targets.count; i++) {
        const char *target = names_at(&targets, i);
        struct stats stats = {0};
        snprintf(stats.name, sizeof stats.name, "%.*s", (int)(strstr(target, "-osc-") - target),
                 target);
        char *text = sysfs_text(input, "%s/osc/%s/stats", folder, target);
        if (text && stats_add(text, &stats, reading)) {
            reading_detail(reading, stats.name, "read_bytes", stats.read_bytes);
            reading_detail(reading, stats.name, "write_bytes", stats.write_bytes);
        }
        free(text);
    }
    names_free(&targets);
}

/* A mount's source is like "10.0.0.1@o2ib:/scratch", perhaps with a subfolder. */
static const char *system_point(const struct mounts *mounts, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < mounts->count; i++) {
        const char *path = strstr(mounts->list[i].source, ":/");
        if (strcmp(mounts->list[i].type, "lustre") == 0 && path &&
            strcspn(path + 2, "/") == length && strncmp(path + 2, name, length) == 0)
            return mounts->list[i].first->point;
    }
    return name;
}

static void system_report(const struct stats *stats, const char *point, struct reading *reading)
{
    mount_describe(reading, point, "lustre", false);
    reading_counter(reading, METRIC_FS_READ_BYTES, point, stats->read_bytes);
    reading_counter(reading, METRIC_FS_WRITE_BYTES, point, stats->write_bytes);
    reading_counter(reading, METRIC_FS_READ_OPS, point, stats->reads);
    reading_counter(reading, METRIC_FS_WRITE_OPS, point, stats->writes);
    reading_counter(reading, METRIC_FS_METADATA_OPS, point, stats->metadata);
}

static bool lustre_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    const struct mounts *mounts = mounts_refresh(input);
    bool mounted = mounts_include(mounts, "lustre");
    if (!mounted && !input->probing && !input->handed_count)
        return true;
    struct lustre lustre = {.reading = reading};
    for (size_t i = 0; i < input->handed_count; i++)
        handed_add(&lustre, input->handed_fds[i]);
    for (size_t i = 0; i < COUNT(folders) && !lustre.count; i++) {
        folder_add(&lustre, input, folders[i]);
        if (input->probing)
            targets_probe(input, folders[i], reading);
    }
    for (size_t i = 0; i < lustre.count; i++)
        system_report(&lustre.systems[i], system_point(mounts, lustre.systems[i].name), reading);
    if (!lustre.count && mounted)
        reading_note(reading, "forbidden", "users may not read Lustre's statistics on this node");
    else if (!lustre.count)
        reading_note(reading, "absent", "no Lustre file system is mounted");
    free(lustre.systems);
    return true;
}

const struct source lustre_source = {.read = lustre_read};
