#include "sampler/cpu.h"

#include "sampler/events/event.h"
#include "sampler/file.h"

#include <math.h>

void cpu_open(struct cpu *cpu, struct cgroup *cgroup, double start_s)
{
    *cpu = (struct cpu){.cgroup = cgroup, .until_s = start_s, .unstolen_share = 1};
    struct cgroup_cpu reading;
    if (cgroup_read_cpu(cgroup, false, &reading) != 0)
        cpu->method = events_refusal() ? CPU_BY_PROCESSES : CPU_BY_TASK_CLOCK;
}

const char *cpu_method_name(const struct cpu *cpu)
{
    static const char *const names[] = {"cgroup", "task-clock", "processes"};
    return names[cpu->method];
}

/* A task clock runs on while a hypervisor has taken the CPU away, which CPU time does not. */
static void theft_update(struct cpu *cpu, int proc)
{
    char text[256];
    double ticks[8] = {0};
    file_read(proc, "stat", text, sizeof text);
    const char *at = text_after(text, "cpu");
    for (int i = 0; at && i < 8; i++, at = strchr(at + strspn(at, " "), ' '))
        ticks[i] = fmax(text_number(at), 0);
    double stolen = ticks[7], busy = ticks[0] + ticks[1] + ticks[2] + ticks[5] + ticks[6] + stolen;
    if (cpu->node_busy > 0 && busy < cpu->node_busy + 20)
        return;
    if (cpu->node_busy > 0)
        cpu->unstolen_share = 1 - fmin((stolen - cpu->node_stolen) / (busy - cpu->node_busy), 0.9);
    cpu->node_busy = busy;
    cpu->node_stolen = stolen;
}

/* The processes miss those that nobody waits for, and the clocks miss setuid programs. */
static struct cgroup_cpu read_without_cgroup(struct cpu *cpu, const struct processes *processes,
                                             bool looked)
{
    const struct usage *total = &processes->total;
    double seen_s = processes_read_cpu_s(processes), clock_s = clocks_read_s(&cpu->clocks);
    if (looked && cpu->method == CPU_BY_TASK_CLOCK && processes->has_strays)
        theft_update(cpu, processes->proc);
    /* The clocks take over from what was seen before they began. */
    if (clock_s > 0)
        cpu->unstolen_s += (clock_s - cpu->clock_s) * cpu->unstolen_share;
    else
        cpu->unstolen_s = seen_s;
    cpu->clock_s = clock_s;
    return (struct cgroup_cpu){fmax(cpu->unstolen_s, seen_s),
                               looked ? total->of[USAGE_USER_S] : NAN,
                               looked ? total->of[USAGE_SYSTEM_S] : NAN};
}

double cpu_sample(struct cpu *cpu, const struct processes *processes,
                  const struct overhead *overhead, bool looked, double now_s,
                  struct recorder *recorder)
{
    struct cgroup_cpu now;
    if (cpu->method != CPU_BY_CGROUP)
        now = read_without_cgroup(cpu, processes, looked);
    else if (cgroup_read_cpu(cpu->cgroup, true, &now) != 0)
        return NAN;

    /* Ticks give the split but not the amount. */
    if (now.user_s + now.system_s > 0)
        cpu->system_share = now.system_s / (now.user_s + now.system_s);
    double total_s = now.total_s, system_s = now.total_s * cpu->system_share;
    if (cpu->method == CPU_BY_CGROUP) {
        total_s -= overhead->cpu_s;
        system_s -= overhead->system_s;
    }
    double more_s = fmax(total_s - cpu->user_s - cpu->system_s, 0);
    double more_system_s = fmin(fmax(system_s - cpu->system_s, 0), more_s);
    cpu->user_s += more_s - more_system_s;
    cpu->system_s += more_system_s;
    recorder_add(recorder, METRIC_CPU_USER, NULL, cpu->until_s, now_s, more_s - more_system_s);
    recorder_add(recorder, METRIC_CPU_SYSTEM, NULL, cpu->until_s, now_s, more_system_s);
    cpu->until_s = now_s;
    return more_s;
}
