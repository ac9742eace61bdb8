#include "cli/job/deliver.h"

#include "launch/nfs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* On NFS each write waits for the server's disk, so they are few. */
enum {
    WRITE_BYTES = 4 << 20
};

static char draft[PATH_MAX + 32];
static int draft_folder;

void deliver_abandon(void)
{
    unlinkat(draft_folder, draft, 0);
}

int deliver(int folder, const char *path, mode_t mode, deliver_maker *make, void *user,
            struct error *error)
{
    unsigned long random = 0;
    int folder_length = (int)(basename(path) - path);
    if (getrandom(&random, sizeof random, 0) < 0)
        return error_errno(error, "cannot write %s", path);
    snprintf(draft, sizeof draft, "%.*s.profit-draft-%lx", folder_length, path, random);
    draft_folder = folder;
    int fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out)
        return error_errno(error, "cannot write %s", path);
    static char buffer[WRITE_BYTES];
    if (nfs_bypass_cache(fd))
        setvbuf(out, buffer, _IOFBF, sizeof buffer);
    int status = make(out, user, error);
    if (status == 0 && (fflush(out) != 0 || ferror(out)))
        status = error_errno(error, "cannot write %s", path);
    if ((fclose(out) != 0 || (status == 0 && renameat(folder, draft, folder, path) != 0)) &&
        !status)
        status = error_errno(error, "cannot write %s", path);
    if (status != 0)
        unlinkat(folder, draft, 0);
    return status;
}

int deliver_copy(FILE *out, const char *path, struct error *error)
{
    static char block[1 << 20];
    FILE *in = fopen(path, "re");
    if (!in)
        return error_errno(error, "cannot read %s", path);
    size_t length;
    while ((length = fread(block, 1, sizeof block, in)) > 0 && fwrite(block, length, 1, out) == 1)
        continue;
    /* The parts are about to be removed, so their only other copy must have reached the disk. */
    bool failed = ferror(in) || ferror(out) || fflush(out) != 0 || fdatasync(fileno(out)) != 0;
    int status = failed ? error_errno(error, "cannot write the SQLite file") : 0;
    fclose(in);
    return status;
}

static int copy_make(FILE *out, void *path, struct error *error)
{
    return deliver_copy(out, path, error);
}

/* An archive that passes its group on lets that group read, unless this user is one of it: then it
 * is a group of users, not of staff. */
static int own_folder_open(int archive, const char *name, struct error *error)
{
    struct stat status;
    bool for_staff = fstat(archive, &status) == 0 && (status.st_mode & S_ISGID) &&
                     !group_member(status.st_gid) && status.st_gid != getgid();
    if (mkdirat(archive, name, for_staff ? 0750 : 0700) != 0 && errno != EEXIST)
        return error_errno(error, "cannot make the folder %s", name);
    int folder = openat(archive, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == getuid() &&
        !(status.st_mode & (S_IWGRP | S_IRWXO)))
        return folder;
    if (folder >= 0)
        close(folder);
    return error_set(error, "%s is not a private folder of yours", name);
}

int deliver_to_archive(const char *archive, const struct facts *facts, const char *path,
                       struct error *error)
{
    char user[NAME_MAX], name[NAME_MAX];
    const char *known = facts->of[FACT_USER];
    if (known && !strchr(known, '/'))
        snprintf(user, sizeof user, "%s", known);
    else
        snprintf(user, sizeof user, "%u", getuid());
    /* Job ids come round again, and an archive is for years. */
    snprintf(name, sizeof name, "profit-%s-%.8s.sqlite", facts->of[FACT_ID], facts->of[FACT_KEY]);

    int top = open(archive, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return error_errno(error, "cannot open the archive %s", archive);
    mode_t mask = umask(027);
    int folder = own_folder_open(top, user, error);
    int status = folder < 0 ? -1 : deliver(folder, name, 0640, copy_make, (void *)path, error);
    umask(mask);
    if (folder >= 0)
        close(folder);
    close(top);
    return status == 0 ? 0 : error_set(error, "the archive %s: %s", archive, error->text);
}
