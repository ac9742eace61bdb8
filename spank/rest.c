#include "spank/rest.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "/profit-rest-"

enum {
    REST_S = 3600
};

static bool is_fresh(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           time(NULL) - status.st_mtime < REST_S;
}

void rest_begin(const char *folder, uint32_t job)
{
    char path[48];
    glob_t old = {0};
    snprintf(path, sizeof path, "%s" PREFIX "*", folder);
    if (glob(path, GLOB_NOSORT, NULL, &old) == 0)
        for (size_t i = 0; i < old.gl_pathc; i++)
            if (!is_fresh(old.gl_pathv[i]))
                unlink(old.gl_pathv[i]);
    globfree(&old);
    snprintf(path, sizeof path, "%s" PREFIX "%u", folder, job);
    mknod(path, S_IFREG | 0600, 0);
}

bool rest_is_on(const char *folder, uint32_t job)
{
    char path[48];
    snprintf(path, sizeof path, "%s" PREFIX "%u", folder, job);
    return is_fresh(path);
}
