/* NFS from /proc/self/mountstats: what passed between this node and the server. */
#include "common/array.h"
#include "sampler/sources/mounts.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The columns of the line "bytes:". */
enum {
    NORMAL_READ,
    NORMAL_WRITE,
    DIRECT_READ,
    DIRECT_WRITE,
    SERVER_READ,
    SERVER_WRITE,
    BYTE_COLUMNS
};

/* Calls about names and attributes, as opposed to data or the session. */
static const char metadata_calls[] =
    " GETATTR SETATTR LOOKUP ACCESS READLINK CREATE MKDIR SYMLINK MKNOD REMOVE RMDIR RENAME LINK"
    " READDIR READDIRPLUS FSSTAT STATFS OPEN OPEN_NOATTR CLOSE GETACL SETACL GETXATTR SETXATTR"
    " LISTXATTRS REMOVEXATTR ";

struct share {
    const char *source, *point, *type;
    double age_s, bytes[BYTE_COLUMNS];
    double reads, writes, metadata;
};

/* "device SOURCE mounted on POINT with fstype TYPE statvers=1.1" */
static bool heading_parse(char *line, struct share *share)
{
    char *words[8];
    for (size_t i = 0; i < COUNT(words); i++)
        words[i] = strsep(&line, " ");
    if (!words[7] || (strcmp(words[7], "nfs") != 0 && strcmp(words[7], "nfs4") != 0))
        return false;
    *share = (struct share){words[1], mount_unescape(words[4]), words[7], .age_s = NAN};
    numbers_parse("", share->bytes, BYTE_COLUMNS);
    return true;
}

static bool call_is_metadata(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = metadata_calls; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static void line_parse(char *line, struct share *share)
{
    line += strspn(line, " \t");
    const char *key = strsep(&line, ":");
    double count;
    if (!line || !numbers_parse(line, &count, 1))
        return;
    if (strcmp(key, "bytes") == 0)
        numbers_parse(line, share->bytes, BYTE_COLUMNS);
    else if (strcmp(key, "age") == 0)
        share->age_s = count;
    else if (strcmp(key, "READ") == 0 || strcmp(key, "READ_PLUS") == 0)
        share->reads += count;
    else if (strcmp(key, "WRITE") == 0)
        share->writes += count;
    else if (count > 0 && call_is_metadata(key))
        share->metadata += count;
}

/* Mounts that share a superblock repeat its counters. */
static bool share_repeats(const struct share *share, const struct share *earlier)
{
    return strcmp(share->point, earlier->point) == 0 ||
           (strcmp(share->source, earlier->source) == 0 && share->bytes[SERVER_READ] > 0 &&
            share->bytes[SERVER_READ] == earlier->bytes[SERVER_READ] &&
            share->bytes[SERVER_WRITE] == earlier->bytes[SERVER_WRITE]);
}

static void share_report(const struct share *share, struct reading *reading)
{
    const char *name = share->point;
    const double *bytes = share->bytes;
    if (isnan(bytes[SERVER_WRITE])) {
        reading_note(reading, "failed", "the statistics of %s are not in the expected form", name);
        return;
    }
    const struct {
        enum metric metric;
        double total;
    } totals[] = {{METRIC_FS_READ_BYTES, bytes[SERVER_READ]},
                  {METRIC_FS_WRITE_BYTES, bytes[SERVER_WRITE]},
                  {METRIC_FS_READ_OPS, share->reads},
                  {METRIC_FS_WRITE_OPS, share->writes},
                  {METRIC_FS_METADATA_OPS, share->metadata}};
    mount_describe(reading, name, "nfs", false);
    /* By its age, a mount that the job's own access brought about counts from zero. */
    for (size_t i = 0; i < COUNT(totals); i++)
        reading_counter_with(reading, totals[i].metric, name, totals[i].total, NAN, share->age_s);
    reading_detail(reading, name, "program_read_bytes", bytes[NORMAL_READ] + bytes[DIRECT_READ]);
    reading_detail(reading, name, "program_write_bytes", bytes[NORMAL_WRITE] + bytes[DIRECT_WRITE]);
}

static size_t shares_report(char *text, const struct mounts *mounts, struct reading *reading)
{
    struct share *shares = NULL, *current = NULL, parsed;
    size_t count = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (strncmp(line, "device ", 7) == 0) {
            current = heading_parse(line, &parsed) ? ARRAY_APPEND(shares, count) : NULL;
            if (current)
                *current = parsed;
        } else if (current) {
            line_parse(line, current);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct mount *mount = mounts_at(mounts, shares[i].point, shares[i].type);
        if (mount)
            shares[i].point = mount->first->point;
        size_t earlier = 0;
        while (earlier < i && !share_repeats(&shares[i], &shares[earlier]))
            earlier++;
        if (earlier == i)
            share_report(&shares[i], reading);
    }
    free(shares);
    return count;
}

/* The calls of all version 3 mounts together. These columns count calls, not bytes. */
static void client_probe(const struct source_input *input, struct reading *reading)
{
    char *text = sysfs_text(input, "proc/net/rpc/nfs");
    const char *line = text ? strstr(text, "\nproc3 ") : NULL;
    double calls[9];
    numbers_parse(line ? line + 7 : "", calls, COUNT(calls));
    reading_detail(reading, NULL, "v3_read_calls", calls[7]);
    reading_detail(reading, NULL, "v3_write_calls", calls[8]);
    free(text);
}

static bool nfs_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    const struct mounts *mounts = mounts_refresh(input);
    if (input->probing)
        client_probe(input, reading);
    else if (!mounts_include(mounts, "nfs") && !mounts_include(mounts, "nfs4"))
        return true;
    char *text = file_load(input->root, sysfs_own_path(input, "mountstats").text, NULL);
    if (!text)
        reading_note_errno(reading, "proc/self/mountstats");
    else if (!shares_report(text, mounts, reading))
        reading_note(reading, "absent", "no NFS file system is mounted");
    free(text);
    return true;
}

const struct source nfs_source = {.read = nfs_read};
