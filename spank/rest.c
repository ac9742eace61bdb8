#include "spank/rest.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define OF_NODE "/run/profit-rest-"
#define OF_SRUN "/dev/shm/profit-rest-"

/* A job whose steps are further apart can afford a wait for each. */
enum {
    EXPIRY_S = 600
};

/* The file's two times are the start and the end of the pause. */
static struct rest rest_read(const char *path)
{
    struct stat file;
    struct rest rest = {0};
    snprintf(rest.path, sizeof rest.path, "%s", path);
    rest.is_on = lstat(path, &file) == 0 && file.st_uid == geteuid() &&
                 time(NULL) - file.st_mtime < EXPIRY_S;
    if (rest.is_on) {
        rest.pause_s = file.st_mtime - file.st_atime;
        rest.until = file.st_mtime;
    }
    return rest;
}

/* Several nodes may share a host. */
struct rest rest_of_node(uint32_t job, const char *node)
{
    char path[NAME_MAX];
    snprintf(path, sizeof path, OF_NODE "%u.%s", job, node);
    return rest_read(path);
}

struct rest rest_of_srun(uint32_t job)
{
    char path[NAME_MAX];
    snprintf(path, sizeof path, OF_SRUN "%u", job);
    return rest_read(path);
}

void rest_keep(const struct rest *rest, time_t pause_s)
{
    time_t now = time(NULL);
    mknod(rest->path, S_IFREG | 0600, 0);
    utimensat(AT_FDCWD, rest->path, (struct timespec[]){{now, 0}, {now + pause_s, 0}},
              AT_SYMLINK_NOFOLLOW);
}

void rest_end(const struct rest *rest)
{
    if (rest->is_on)
        unlink(rest->path);
}

static void notes_remove(const char *pattern, bool only_expired)
{
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (!only_expired || !rest_read(found.gl_pathv[i]).is_on)
                unlink(found.gl_pathv[i]);
    globfree(&found);
}

void rest_clear_job(uint32_t job)
{
    unlink(rest_of_srun(job).path);
    notes_remove(rest_of_node(job, "*").path, false);
}

/* Root does not list a folder that users can fill. */
void rest_clear_expired(void)
{
    notes_remove(geteuid() == 0 ? OF_NODE "*" : OF_SRUN "*", true);
}
