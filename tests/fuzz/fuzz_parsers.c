/* Gives one text to every parser of the sampling loop. */
#include "tests/fuzz/fuzz.h"

#include "sampler/cgroup.h"
#include "sampler/file.h"
#include "sampler/proc.h"

#include <stdlib.h>
#include <string.h>

static void cpus_round_trip(const char *text)
{
    cpu_set_t cpus, again;
    char list[8192], small[16];
    cpus_parse(text, &cpus);
    cpus_format(&cpus, small, sizeof small);
    cpus_parse(cpus_format(&cpus, list, sizeof list), &again);
    if (!CPU_EQUAL(&cpus, &again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *whole = calloc(1, size + 1), path[256];
    memcpy(whole, data, size);
    const char *text = whole + strcspn(whole, "\n");
    text += *text == '\n';

    proc_parse_stat(text, &(struct proc_stat){0});
    proc_parse_status(text, &(struct proc_status){0});
    proc_parse_schedstat(text, &(struct proc_schedstat){0});
    proc_parse_rollup(text, &(struct proc_rollup){0});
    proc_parse_io(text, &(struct usage){0});
    proc_parse_pressure_s(text, "some");
    proc_variable(whole, size, "OMP_NUM_THREADS");
    for (int version = 1; version <= 2; version++)
        cgroup_parse_memory(text, version, &(struct cgroup_memory){0});
    cgroup_locate(text, text, "cpuacct", path, sizeof path);
    cpus_round_trip(text);
    free(whole);
    return 0;
}
