/* A library to preload. Like a profiler, it writes the file $PROFILE as each program exits, and
 * the last one wins. It also lists in $PROFILE.loaded every program that has loaded it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void name_write(const char *suffix, const char *mode)
{
    char path[PATH_MAX];
    const char *profile = getenv("PROFILE");
    if (!profile)
        return;
    snprintf(path, sizeof path, "%s%s", profile, suffix);
    FILE *file = fopen(path, mode);
    if (file) {
        fprintf(file, "%s\n", program_invocation_short_name);
        fclose(file);
    }
}

__attribute__((constructor)) static void profile_start(void)
{
    name_write(".loaded", "ae");
}

__attribute__((destructor)) static void profile_end(void)
{
    name_write("", "we");
}
