#include "sampler/sources/nvml.h"

#include "launch/spawn.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libnvidia-ml.so.1"

/* The system's comes first, since a job's CUDA may bring a stub of that name. */
static void *library_open(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    for (const char *at = getenv(SPAWN_LIBRARY_PATH); !library && at && *at;) {
        char path[PATH_MAX];
        int length = (int)strcspn(at, ":;");
        snprintf(path, sizeof path, "%.*s/" LIBRARY, length, at);
        if (*at == '/')
            library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
        at += length + (at[length] != '\0');
    }
    return library;
}

int nvml_load(struct nvml *nvml, struct error *error)
{
    void *library = library_open();
    if (!library)
        return 0;
#define NVML_CALL(ours, theirs, parameters) *(void **)&nvml->ours = dlsym(library, #theirs);
    NVML_CALLS
    NVML_CALL(explain, nvmlErrorString, )
#undef NVML_CALL
    if (!nvml->start || !nvml->explain)
        return error_set(error, LIBRARY " is too old");
    int result = nvml->start();
    /* One image often serves nodes with and without GPUs. */
    if (result == NVML_DRIVER_NOT_LOADED)
        return 0;
    if (result != NVML_SUCCESS)
        return error_set(error, "NVIDIA's driver did not start: %s", nvml->explain(result));
    return 1;
}
