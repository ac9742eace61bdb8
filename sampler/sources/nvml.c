#include "sampler/sources/nvml.h"

#include <dlfcn.h>

int nvml_load(struct nvml *nvml, struct error *error)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return 0;
#define NVML_CALL(ours, theirs, parameters) *(void **)&nvml->ours = dlsym(library, #theirs);
    NVML_CALLS
    NVML_CALL(explain, nvmlErrorString, )
#undef NVML_CALL
    if (!nvml->start || !nvml->explain)
        return error_set(error, "libnvidia-ml.so.1 is too old");
    int result = nvml->start();
    /* One image often serves nodes with and without GPUs. */
    if (result == NVML_DRIVER_NOT_LOADED)
        return 0;
    if (result != NVML_SUCCESS)
        return error_set(error, "NVIDIA's driver did not start: %s", nvml->explain(result));
    return 1;
}
