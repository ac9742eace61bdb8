#include "cli/scratch.h"

#include "cli/job/deliver.h"
#include "common/array.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* No command has more at once. */
static char paths[4][PATH_MAX];

void scratch_abandon(void)
{
    for (size_t i = 0; i < COUNT(paths); i++)
        if (paths[i][0])
            unlink(paths[i]);
    deliver_abandon();
}

static void signal_pass(int number)
{
    scratch_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

/* What was ignored, as under nohup, stays so. */
static void signals_catch(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    struct sigaction before, catching = {.sa_handler = signal_pass};
    sigfillset(&catching.sa_mask);
    for (size_t i = 0; i < COUNT(endings); i++)
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(endings[i], &catching, NULL);
}

static char *slot_find(const char *path)
{
    for (size_t i = 0; i < COUNT(paths); i++)
        if (!strcmp(paths[i], path))
            return paths[i];
    return NULL;
}

int scratch_open(char *pattern)
{
    /* The name is made in its slot, so that the file never exists unknown to the handler. */
    char *slot = slot_find("");
    if (!slot)
        return mkostemp(pattern, O_CLOEXEC);
    signals_catch();
    snprintf(slot, PATH_MAX, "%s", pattern);
    int fd = mkostemp(slot, O_CLOEXEC);
    if (fd >= 0)
        stpcpy(pattern, slot);
    else
        slot[0] = '\0';
    return fd;
}

void scratch_forget(const char *path)
{
    char *slot = slot_find(path);
    if (slot)
        slot[0] = '\0';
}

void scratch_remove(const char *path)
{
    if (path[0])
        unlink(path);
    scratch_forget(path);
}
