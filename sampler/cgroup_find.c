/* Finds a step's cgroups. Their names differ between releases and sites, so only the part
 * "step_*" of this process's own path is relied on. */
#include "sampler/cgroup.h"

#include "sampler/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool list_has(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(list, word); at && length; at = strstr(at + 1, word))
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

/* Copies the line at `*text` and moves past it. */
static bool line_take(const char **text, char *line, size_t size)
{
    size_t length = strcspn(*text, "\n");
    if (!**text)
        return false;
    snprintf(line, size, "%.*s", (int)(length < size ? length : 0), *text);
    *text += length + ((*text)[length] == '\n');
    return true;
}

/* The step's path within the hierarchy of `controller`, which is "" for version 2. */
static bool step_find(const char *text, const char *controller, char step[PATH_MAX])
{
    char line[PATH_MAX];
    while (line_take(&text, line, sizeof line)) {
        char *path = line, *last = NULL;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || !(*controller ? list_has(controllers, controller) : !*controllers))
            continue;
        for (char *at = strstr(path, "/step_"); at; at = strstr(at + 1, "/step_"))
            last = at;
        if (!last)
            return false;
        last[1 + strcspn(last + 1, "/")] = '\0';
        snprintf(step, PATH_MAX, "%s", path);
        return true;
    }
    return false;
}

/* The last mount that shows `step` wins, as it hides earlier ones at the same place. */
static bool mount_find(const char *text, const char *controller, const char *step, char *path,
                       size_t size)
{
    char line[PATH_MAX];
    bool found = false;
    while (line_take(&text, line, sizeof line)) {
        char root[256], point[256], type[16], options[256];
        const char *tail = strstr(line, " - cgroup");
        if (!tail || sscanf(line, "%*s %*s %*s %255s %255s", root, point) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2)
            continue;
        bool is_v2 = strcmp(type, "cgroup2") == 0;
        size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
        if ((*controller ? is_v2 || !list_has(options, controller) : !is_v2) ||
            strncmp(step, root, length) != 0 || step[length] != '/')
            continue;
        found = (size_t)snprintf(path, size, "%s%s", point, step + length) < size;
    }
    return found;
}

int cgroup_locate(const char *cgroup_text, const char *mountinfo_text, const char *controller,
                  char *path, size_t size)
{
    char step[PATH_MAX];
    for (int version = 1; version <= 2; version++, controller = "")
        if (step_find(cgroup_text, controller, step) &&
            mount_find(mountinfo_text, controller, step, path, size))
            return version;
    return 0;
}

struct cgroup cgroup_open(int root, const char *path, int version)
{
    int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    return (struct cgroup){
        .folder = version ? openat(root, path + strspn(path, "/"), flags) : -1,
        .version = version,
        .kept = -1,
    };
}

void cgroup_close(struct cgroup *cgroup)
{
    if (cgroup->folder >= 0)
        close(cgroup->folder);
    if (cgroup->kept >= 0)
        close(cgroup->kept);
    cgroup->folder = cgroup->kept = -1;
}

struct own_files {
    int root;
    char *cgroup, *mountinfo;
};

/* Opens the step's cgroup, and with `job` the one above it, provided that they have `file`. */
static struct cgroup step_open(const struct own_files *own, const char *controller,
                               const char *file, struct cgroup *job)
{
    char path[PATH_MAX];
    int version = own->cgroup && own->mountinfo
                      ? cgroup_locate(own->cgroup, own->mountinfo, controller, path, sizeof path)
                      : 0;
    struct cgroup whole = cgroup_open(own->root, version ? path : "", version);
    /* In version 2 slurmstepd is in the step's cgroup too, beside the folder "user". */
    struct cgroup step = cgroup_open(whole.folder, version == 2 ? "user" : ".", version);
    if (faccessat(step.folder, file, R_OK, 0) != 0)
        cgroup_close(&step);
    if (job)
        *job = cgroup_open(whole.folder, "..", step.folder < 0 ? 0 : version);
    cgroup_close(&whole);
    return step;
}

void cgroups_open(struct cgroups *cgroups, int root)
{
    struct own_files own = {root, file_load(root, "proc/self/cgroup", NULL), NULL};
    if (own.cgroup && strstr(own.cgroup, "/step_"))
        own.mountinfo = file_load(root, "proc/self/mountinfo", NULL);
    cgroups->step_cpu = step_open(&own, "cpuacct", "cgroup.procs", NULL);
    cgroups->step_memory = step_open(&own, "memory", "memory.stat", &cgroups->job_memory);
    /* Any will do, but the first two have no folder for each task to read. */
    static const char *const trackers[] = {"freezer", "cpuset", "cpuacct", "memory", "devices"};
    for (size_t i = 0; i < sizeof trackers / sizeof *trackers; i++) {
        cgroups->step_members = step_open(&own, trackers[i], "cgroup.procs", NULL);
        if (cgroups->step_members.folder >= 0)
            break;
    }
    free(own.cgroup);
    free(own.mountinfo);
}

void cgroups_close(struct cgroups *cgroups)
{
    cgroup_close(&cgroups->step_cpu);
    cgroup_close(&cgroups->step_members);
    cgroup_close(&cgroups->step_memory);
    cgroup_close(&cgroups->job_memory);
}
