#include "cli/job_file.h"

#include <stdio.h>
#include <unistd.h>

int job_file_open(struct job_file *file, const char *job, const struct config *config,
                  struct error *error)
{
    (void)config;
    file->temporary = false;
    snprintf(file->path, sizeof file->path, "%s", job);
    if (access(file->path, F_OK) == 0)
        return 0;
    snprintf(file->path, sizeof file->path, "profit-%s.sqlite", job);
    return access(file->path, F_OK) == 0 ? 0 : error_errno(error, "%s", job);
}

void job_file_close(struct job_file *file)
{
    if (file->temporary)
        unlink(file->path);
}
