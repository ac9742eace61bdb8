/* Local disks from /proc/diskstats. Partitions, dm and md devices repeat one another's bytes, so
 * only the device that a file system is mounted from counts. */
#include "sampler/sources/mounts.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    READS = 0,
    SECTORS_READ = 2,
    WRITES = 4,
    SECTORS_WRITTEN = 6,
    COLUMNS = 7,
    SECTOR_BYTES = 512 /* whatever the disk's own size */
};

struct disk {
    double number[2]; /* major and minor */
    char name[64];
    double counts[COLUMNS];
};

static bool disk_parse(const char *line, struct disk *disk)
{
    int length = 0;
    return numbers_parse(line, disk->number, 2) == 2 &&
           sscanf(line, "%*s %*s %63s%n", disk->name, &length) == 1 &&
           numbers_parse(line + length, disk->counts, COLUMNS) == COLUMNS;
}

static const struct mount *disk_mount(const struct mounts *mounts, const struct disk *disk)
{
    for (size_t i = 0; i < mounts->count; i++) {
        const struct mount *mount = &mounts->list[i];
        if (mount->on_disk &&
            (mount->major ? mount->major == disk->number[0] && mount->minor == disk->number[1]
                          : strncmp(mount->source, "/dev/", 5) == 0 &&
                                strcmp(mount->source + 5, disk->name) == 0))
            return mount->first;
    }
    return NULL;
}

static void disk_report(const struct disk *disk, const struct mount *mount, struct reading *reading)
{
    double read_bytes = disk->counts[SECTORS_READ] * SECTOR_BYTES;
    double write_bytes = disk->counts[SECTORS_WRITTEN] * SECTOR_BYTES;
    if (mount) {
        mount_describe(reading, mount->point, mount->type, true);
        reading_counter(reading, METRIC_FS_READ_BYTES, mount->point, read_bytes);
        reading_counter(reading, METRIC_FS_WRITE_BYTES, mount->point, write_bytes);
        reading_counter(reading, METRIC_FS_READ_OPS, mount->point, disk->counts[READS]);
        reading_counter(reading, METRIC_FS_WRITE_OPS, mount->point, disk->counts[WRITES]);
    }
    if (read_bytes + write_bytes > 0) {
        reading_detail(reading, disk->name, "read_bytes", read_bytes);
        reading_detail(reading, disk->name, "write_bytes", write_bytes);
    }
}

static bool disks_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    const struct mounts *mounts = mounts_refresh(input);
    char *text = sysfs_text(input, "proc/diskstats");
    if (!text) {
        reading_note_errno(reading, "proc/diskstats");
        return false;
    }
    bool understood = !*text;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        struct disk disk;
        if (disk_parse(line, &disk)) {
            disk_report(&disk, disk_mount(mounts, &disk), reading);
            understood = true;
        }
    }
    free(text);
    errno = EBADMSG;
    if (!understood)
        reading_note_errno(reading, "proc/diskstats");
    return true;
}

const struct source disks_source = {.read = disks_read};
