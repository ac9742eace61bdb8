#include "spank/rest.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    REST_S = 3600
};

struct note {
    char path[64];
};

static struct note note_name(const char *job)
{
    struct note note;
    snprintf(note.path, sizeof note.path, "%s/profit-rest-%s", geteuid() ? "/dev/shm" : "/run",
             job);
    return note;
}

static struct note note_of(uint32_t job)
{
    char id[16];
    snprintf(id, sizeof id, "%u", job);
    return note_name(id);
}

static bool is_fresh(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           time(NULL) - status.st_mtime < REST_S;
}

void rest_begin(uint32_t job)
{
    glob_t old = {0};
    if (glob(note_name("*").path, GLOB_NOSORT, NULL, &old) == 0)
        for (size_t i = 0; i < old.gl_pathc; i++)
            if (!is_fresh(old.gl_pathv[i]))
                unlink(old.gl_pathv[i]);
    globfree(&old);
    mknod(note_of(job).path, S_IFREG | 0600, 0);
}

bool rest_is_on(uint32_t job)
{
    return is_fresh(note_of(job).path);
}
