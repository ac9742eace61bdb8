/* Checks of what can be measured on this node: perf events, hardware counters and GPUs. */
#include "cli/doctor/checkup.h"
#include "sampler/events/event.h"
#include "sampler/file.h"
#include "sampler/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_perf(struct checkup *checkup)
{
    char text[32] = "";
    int cause = events_refusal();
    file_read(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", text, sizeof text);
    long paranoid = strtol(text, NULL, 10);
    /* That root may open events says nothing about users. */
    if (paranoid > 2 && (cause || geteuid() == 0)) {
        checkup_say(checkup, GRADE_WARNING, "perf events", "kernel.perf_event_paranoid is %ld",
                    paranoid);
        checkup_mend(checkup, "Reports will lack hot functions, time spent waiting in MPI and "
                              "OpenMP, and counters. To let users sample their own programs, put "
                              "this in /etc/sysctl.d on compute nodes and run `sysctl --system`:");
        checkup_paste(checkup, "kernel.perf_event_paranoid = 2");
    } else if (cause) {
        checkup_say(checkup, GRADE_WARNING, "perf events", "cannot be opened: %s", strerror(cause));
        checkup_mend(checkup, "Reports will lack hot functions and time spent waiting in MPI and "
                              "OpenMP. Allow perf_event_open in the kernel's configuration, the "
                              "seccomp filter or the security module.");
    } else {
        checkup_say(checkup, GRADE_OK, "perf events", "users may sample their own programs");
    }
}

struct source_check {
    const char *source, *topic;
    const char *figure; /* of which each device or event has one */
    const char *mend;
};

static void source_check(struct checkup *checkup, const struct source_check *check)
{
    struct error error;
    struct probe probe = {0};
    int found = 0;
    if (probe_read(&probe, check->source, "/", checkup->config, &error) != 0)
        checkup_say(checkup, GRADE_WARNING, check->topic, "%s", error.text);
    for (const struct probe_line *line = probe.lines; line < probe.lines + probe.count; line++) {
        found += strcmp(line->figure, check->figure) == 0;
        if (strcmp(line->figure, "note") != 0)
            continue;
        bool faulty = strcmp(line->device, "absent") != 0 && strcmp(line->device, "bound") != 0;
        checkup_say(checkup, faulty ? GRADE_WARNING : GRADE_NOTE, check->topic, "%s", line->text);
        if (faulty)
            checkup_mend(checkup, "%s", check->mend);
    }
    if (found)
        checkup_say(checkup, GRADE_OK, check->topic, "%d can be read; `profit probe` lists them",
                    found);
    free(probe.lines);
}

void check_counters(struct checkup *checkup)
{
    source_check(checkup,
                 &(struct source_check){"counters", "PAPI events", "count",
                                        "Allow perf events first. Then `papi_avail` lists what "
                                        "`events` in profit.conf may name; a new CPU may need a "
                                        "newer PAPI."});
}

void check_gpus(struct checkup *checkup)
{
    source_check(checkup, &(struct source_check){
                              "gpu", "GPUs", "type",
                              "Check that `nvidia-smi` or `rocm-smi` works for an ordinary user "
                              "here, and that ldconfig knows libnvidia-ml.so.1."});
}
