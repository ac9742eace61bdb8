#include "sampler/sources/mounts.h"

#include "common/array.h"
#include "sampler/sources/sysfs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *mount_unescape(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

/* "36 35 98:0 ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS" */
static bool mount_parse(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - "), *fields[5];
    if (!tail)
        return false;
    *tail = '\0';
    tail += 3;
    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = strsep(&line, " ");
    char *type = strsep(&tail, " "), *source = strsep(&tail, " ");
    char *minor = fields[4] && source ? strchr(fields[2], ':') : NULL;
    if (!minor)
        return false;
    *mount = (struct mount){.id = (int)strtol(fields[0], NULL, 10),
                            .major = (unsigned)strtoul(fields[2], NULL, 10),
                            .minor = (unsigned)strtoul(minor + 1, NULL, 10),
                            .root = fields[3],
                            .point = mount_unescape(fields[4]),
                            .type = type,
                            .source = mount_unescape(source)};
    /* Btrfs hides its device's number. An image repeats the bytes of the file that holds it. */
    mount->on_disk = (mount->major != 0 || strcmp(type, "btrfs") == 0) &&
                     strncmp(source, "/dev/loop", 9) != 0 && strcmp(type, "lustre") != 0;
    return true;
}

/* A mount of the whole file system names it better than a bind mount of some folder in it. */
static const struct mount *mount_find_first(const struct mounts *mounts, const struct mount *mount)
{
    const struct mount *first = NULL;
    for (const struct mount *other = mounts->list; other < mounts->list + mounts->count; other++)
        if (other->major == mount->major && other->minor == mount->minor &&
            (!first || strlen(other->root) < strlen(first->root)))
            first = other;
    return first;
}

static void mounts_clear(struct mounts *mounts)
{
    free(mounts->list);
    free(mounts->text);
    *mounts = (struct mounts){.loaded = mounts->loaded, .fd = mounts->fd};
}

void mounts_load(struct mounts *mounts, int root, const char *path)
{
    mounts_clear(mounts);
    mounts->text = file_load(root, path, NULL);
    for (char *rest = mounts->text, *line; (line = strsep(&rest, "\n"));) {
        struct mount parsed, *mount;
        if (mount_parse(line, &parsed) && (mount = ARRAY_APPEND(mounts->list, mounts->count)))
            *mount = parsed;
    }
    for (size_t i = 0; i < mounts->count; i++)
        mounts->list[i].first = mount_find_first(mounts, &mounts->list[i]);
}

const struct mounts *mounts_refresh(const struct source_input *input)
{
    struct mounts *mounts = input->mounts;
    if (mounts->text && mounts->fd >= 0 &&
        poll(&(struct pollfd){mounts->fd, POLLPRI, 0}, 1, 0) == 0)
        return mounts;
    struct line path = sysfs_own_path(input, "mountinfo");
    if (!mounts->loaded)
        mounts->fd = openat(input->root, path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    mounts->loaded = true;
    mounts_load(mounts, input->root, path.text);
    return mounts;
}

const struct mount *mounts_at(const struct mounts *mounts, const char *point, const char *type)
{
    for (size_t i = mounts->count; i-- > 0;)
        if (strcmp(mounts->list[i].point, point) == 0 && strcmp(mounts->list[i].type, type) == 0)
            return &mounts->list[i];
    return NULL;
}

bool mounts_include(const struct mounts *mounts, const char *type_pattern)
{
    for (size_t i = 0; i < mounts->count; i++)
        if (fnmatch(type_pattern, mounts->list[i].type, 0) == 0)
            return true;
    return false;
}

void mount_describe(struct reading *reading, const char *point, const char *type, bool on_disk)
{
    if (on_disk)
        type = "disk";
    else if (strcmp(type, "nfs4") == 0)
        type = "nfs";
    reading_device(reading, &(struct device){SERIES_FS, point, .type = type});
}

void mounts_free(struct mounts *mounts)
{
    if (mounts->loaded && mounts->fd >= 0)
        close(mounts->fd);
    mounts_clear(mounts);
}
