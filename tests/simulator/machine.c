#include "tests/simulator/machine.h"

#include "tests/simulator/solver.h"
#include "tests/simulator/tree.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define JOB_CGROUP "/system.slice/slurmstepd.scope/job_1"
#define RAPL_RANGE_J 262143.0
#define SCRIPT_BYTES (4 * MIB)

struct machine machine;

static double age_s(void)
{
    return machine.now_s - machine.job_start_s;
}

/* Takes up to 4% off a level, so that no series packs better than in life. */
static double noisy(double level)
{
    return level * (1 - 0.04 * drand48());
}

/* The same for a count of seconds, which still never falls. It adds up to the same. */
static double uneven_s(double seconds)
{
    double shift = machine.index;
    return seconds + 0.01 * (sin(seconds + shift) - sin(shift)) +
           0.3 * (sin(seconds / 37 + shift) - sin(shift));
}

static double busy_s(double at_age_s)
{
    return machine.use * uneven_s(solver_working_s(at_age_s));
}

double machine_busy_s(double at_s)
{
    return busy_s(at_s - machine.job_start_s);
}

static double written_bytes(double at_age_s)
{
    return SOLVER_WRITE_BYTES_PER_S * uneven_s(solver_writing_s(at_age_s));
}

struct usage machine_task_usage(void)
{
    double from_s = machine.step.start_s - machine.job_start_s, span_s = age_s() - from_s;
    double cpu_s = machine.step.is_batch ? 0.01 : busy_s(age_s()) - busy_s(from_s);
    double written = machine.step.is_batch ? 0 : written_bytes(age_s()) - written_bytes(from_s);
    double read = machine.step.is_batch ? 5e4 : 2e4 * uneven_s(span_s);
    return (struct usage){{
        [USAGE_USER_S] = (1 - SOLVER_SYSTEM_SHARE) * cpu_s,
        [USAGE_SYSTEM_S] = SOLVER_SYSTEM_SHARE * cpu_s,
        [USAGE_MINOR_FAULTS] = round(40 * cpu_s),
        [USAGE_READ_BYTES] = round(read),
        [USAGE_WRITE_BYTES] = round(written),
        [USAGE_READ_CALLS] = round(read / 1e5),
        [USAGE_WRITE_CALLS] = round(written / MIB),
        [USAGE_STORAGE_READ_BYTES] = round(read / 20),
        [USAGE_STORAGE_WRITE_BYTES] = round(written),
    }};
}

static double task_bytes(void)
{
    return machine.step.is_batch ? SCRIPT_BYTES : SOLVER_BYTES;
}

/* Like "00000000,ffffffff", for the CPUs from `first` to before `end`. */
static const char *mask(int first, int end)
{
    static char text[9 * 32 + 1];
    char *at = text;
    for (int word = (machine.cpus - 1) / 32; word >= 0; word--) {
        unsigned bits = 0;
        for (int bit = 0; bit < 32; bit++)
            bits |= (unsigned)(32 * word + bit >= first && 32 * word + bit < end) << bit;
        at += sprintf(at, "%08x%s", bits, word ? "," : "");
    }
    return text;
}

static void processors_show(void)
{
    int half = (machine.cpus + 1) / 2;
    for (int cpu = 0; cpu < machine.cpus; cpu++) {
        tree_at("sys/devices/system/cpu/cpu%d/topology", cpu);
        tree_put("core_id", "%d\n", cpu);
        tree_put("core_cpus", "%s\n", mask(cpu, cpu + 1));
        tree_put("physical_package_id", "%d\n", cpu / half);
        tree_put("package_cpus", "%s\n", cpu < half ? mask(0, half) : mask(half, machine.cpus));
    }
    for (int socket = 0; socket < 2; socket++) {
        int first = socket * half, end = socket ? machine.cpus : half;
        tree_at("sys/devices/system/node/node%d", socket);
        tree_put("cpumap", "%s\n", mask(first, end));
        tree_put("cpulist", "%d-%d\n", first, end - 1);
        tree_at("sys/class/powercap/intel-rapl:%d", socket);
        tree_put("name", "package-%d\n", socket);
        tree_put("max_energy_range_uj", "%.0f\n", RAPL_RANGE_J * 1e6);
    }
    tree_at("sys/devices/system");
    tree_put("cpu/online", "0-%d\n", machine.cpus - 1);
    tree_put("node/has_cpu", "0-1\n");
    tree_at("proc");
    tree_put("cpuinfo", "processor\t: 0\nmodel name\t: Simulated processor\nflags\t\t: sse2 fpu\n");
}

void machine_boot(void)
{
    srand48(machine.index);
    processors_show();
    char own[32];
    snprintf(own, sizeof own, "/proc/%d", getpid());
    tree_at("proc");
    tree_link(own + sizeof "/proc", own);
    tree_put("self/cgroup", "0::" JOB_CGROUP "/step_0/user/task_0\n");
    tree_put("self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "2 1 0:20 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
                               "3 1 0:21 / /scratch rw - lustre 10.0.0.1@o2ib:/scratch rw\n");
    tree_at("sys/class");
    tree_put("net/eth0/device/vendor", "0x8086\n");
    tree_put("infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n");
    for (int gpu = 0; gpu < machine.gpus; gpu++) {
        tree_at("sys/class/drm/card%d/device", gpu);
        tree_put("vendor", "0x1002\n");
        tree_put("product_name", "Simulated GPU\n");
        tree_put("unique_id", "%08x%08x\n", machine.index, gpu);
        tree_put("uevent", "PCI_SLOT_NAME=0000:%02x:00.0\n", 16 + gpu);
        tree_put("mem_info_vram_total", "%.0f\n", 81920 * MIB);
    }
    machine_show_devices();
}

static void memory_show(double tasks, double bytes)
{
    double shared = round(noisy(bytes / 100)), cache = round(noisy(bytes / 9));
    tree_put("memory.stat", "anon %.0f\nfile %.0f\nkernel 0\nshmem %.0f\nfile_mapped %.0f\n",
             tasks * (noisy(bytes) - shared), tasks * (cache + shared), tasks * shared, bytes / 10);
    tree_put("memory.swap.current", "0\n");
}

void machine_show_cgroups(void)
{
    struct usage used = machine_task_usage();
    double tasks = machine_tasks();
    tree_at("sys/fs/cgroup" JOB_CGROUP);
    memory_show(machine.ranks, SOLVER_BYTES);
    tree_put("cpu.pressure", "some total=%.0f\n", 2000 * uneven_s(age_s()));
    tree_put("io.pressure", "some total=%.0f\n", 2e5 * uneven_s(solver_writing_s(age_s())));
    tree_put("memory.pressure", "some total=0\n");
    tree_put("step_0/user/cpu.stat", "usage_usec %.0f\nuser_usec %.0f\nsystem_usec %.0f\n",
             1e6 * (tasks * usage_cpu_s(&used) + machine_sampler_s()),
             1e6 * tasks * used.of[USAGE_USER_S], 1e6 * tasks * used.of[USAGE_SYSTEM_S]);
}

static void stat_show(const char *name, int task, char state, const struct usage *used)
{
    double ticks = (double)sysconf(_SC_CLK_TCK);
    tree_put(
        name,
        "%d (%s) %c %d 0 0 0 -1 0 %.0f 0 0 0 %.0f %.0f 0 0 20 0 %d 0 %.0f 0 0 0 0 0 0 0 0 0 0 0 "
        "0 0 0 0 17 %d\n",
        machine_pid(task), machine.step.is_batch ? "bash" : "solver", state, MACHINE_PARENT,
        used->of[USAGE_MINOR_FAULTS], floor(ticks * used->of[USAGE_USER_S]),
        floor(ticks * used->of[USAGE_SYSTEM_S]), MACHINE_RANK_THREADS, ticks * machine.step.start_s,
        task);
}

static void process_show(int task, const struct usage *used)
{
    const double *of = used->of;
    double kib = task_bytes() / 1024, step_s = machine.now_s - machine.step.start_s;
    const char *states = machine.step.is_batch ? "S" : solver_is_writing(age_s()) ? "D" : "R";
    tree_at("proc/%d", machine_pid(task));
    stat_show("stat", task, *states, used);
    tree_put("status",
             "VmHWM: %.0f kB\nVmRSS: %.0f kB\nRssAnon: %.0f kB\nRssFile: 0 kB\n"
             "RssShmem: 0 kB\nVmSwap: 0 kB\n",
             kib, kib, noisy(kib));
    tree_put("io",
             "rchar: %.0f\nwchar: %.0f\nsyscr: %.0f\nsyscw: %.0f\nread_bytes: %.0f\n"
             "write_bytes: %.0f\n",
             of[USAGE_READ_BYTES], of[USAGE_WRITE_BYTES], of[USAGE_READ_CALLS],
             of[USAGE_WRITE_CALLS], of[USAGE_STORAGE_READ_BYTES], of[USAGE_STORAGE_WRITE_BYTES]);
    tree_put("fdinfo/5", "pos: %.0f\nflags: 01\nmnt_id: 3\nino: 7\n", of[USAGE_WRITE_BYTES]);
    if (step_s < 1) {
        tree_put("environ", "PMI_RANK=%d", machine.index * machine.ranks + task);
        tree_put("maps", "%s\n", machine.step.is_batch ? "/bin/bash" : "/lib/libmpi.so.40");
        tree_put("numa_maps", "0 default anon=1000 N%d=990 N%d=10\n", 2 * task >= machine.cpus,
                 2 * task < machine.cpus);
    }
    for (int thread = 0; thread < MACHINE_RANK_THREADS; thread++) {
        double cpu_s = thread ? 1e-6 * step_s : usage_cpu_s(used);
        tree_at("proc/%d/task/%d", machine_pid(task), machine_pid(task) + thread);
        stat_show("stat", task, *(thread ? "S" : states), used);
        tree_put("schedstat", "%.0f %.0f %.0f\n", 1e9 * cpu_s, 1e6 * cpu_s, 2 * step_s);
    }
}

void machine_show_processes(void)
{
    struct usage used = machine_task_usage();
    char list[8 * 1024 + 1] = "", *at = list;
    for (int task = 0; task < machine_tasks(); task++) {
        if (machine.now_s < machine.step.end_s) {
            process_show(task, &used);
            at += sprintf(at, "%d\n", machine_pid(task));
        } else {
            tree_at("proc/%d", machine_pid(task));
            tree_remove();
        }
    }
    tree_at("sys/fs/cgroup" JOB_CGROUP "/step_0/user");
    tree_put("cgroup.procs", "%s", list);
    tree_put("memory.events", "oom_kill 0\n");
    memory_show(machine_tasks(), task_bytes());
}

void machine_show_devices(void)
{
    double seconds = uneven_s(age_s()), cpu_s = machine.ranks * busy_s(age_s());
    double written = machine.ranks * written_bytes(age_s()), read = machine.ranks * 1e3 * seconds;
    double wait_s = 0.6 * machine.ranks * solver_writing_s(age_s());
    double total_kib = machine.cpus * BYTES_PER_CPU / 1024;
    tree_at("proc");
    tree_put("stat", "cpu  %.0f 0 0 %.0f %.0f 0 0 0\n", 100 * cpu_s,
             100 * fmax(machine.cpus * age_s() - cpu_s - wait_s, 0), 100 * wait_s);
    tree_put("loadavg", "%.2f\n", noisy(machine.ranks * machine.use));
    tree_put("meminfo",
             "MemTotal: %.0f kB\nMemAvailable: %.0f kB\nShmem: %.0f kB\nSwapTotal: 0 kB\n",
             total_kib, total_kib - noisy(machine.ranks * 950 * 1024.0),
             noisy(machine.ranks * 9 * 1024.0));
    tree_put("diskstats", "8 1 sda1 %.0f 0 %.0f 0 %.0f 0 %.0f 0\n", seconds / 10, seconds, seconds,
             16 * seconds);
    tree_put("net/dev", "Inter-|\n face |\n eth0: %.0f %.0f 0 0 0 0 0 0 %.0f %.0f\n", 2e4 * seconds,
             40 * seconds, 1e4 * seconds, 30 * seconds);
    tree_put("fs/lustre/llite/scratch-ffff/stats",
             "snapshot_time 0\nread_bytes %.0f samples [bytes] 0 0 %.0f\n"
             "write_bytes %.0f samples [bytes] 0 0 %.0f\nopen %.0f samples [regs]\n",
             seconds, read, written / MIB, written, written / (40 * MIB));
    tree_at("sys/class/infiniband/mlx5_0/ports/1/counters");
    tree_put("port_rcv_data", "%.0f\n", 5e6 / 4 * cpu_s);
    tree_put("port_xmit_data", "%.0f\n", 5e6 / 4 * cpu_s + written / 4);
    tree_put("port_rcv_packets", "%.0f\n", 2e3 * cpu_s);
    tree_put("port_xmit_packets", "%.0f\n", 2e3 * cpu_s + written / 4096);
    for (int socket = 0; socket < 2; socket++) {
        tree_at("sys/class/powercap/intel-rapl:%d", socket);
        tree_put("energy_uj", "%.0f\n", 1e6 * fmod(50 * seconds + cpu_s, RAPL_RANGE_J));
    }
}

void machine_show_gpus(void)
{
    for (int gpu = 0; gpu < machine.gpus; gpu++) {
        tree_at("sys/class/drm/card%d/device", gpu);
        tree_put("gpu_busy_percent", "%.0f\n", noisy(85 * machine.use * solver_pace(age_s())));
        tree_put("mem_busy_percent", "%.0f\n", noisy(40));
        tree_put("mem_info_vram_used", "%.0f\n", noisy(30000 * MIB));
        tree_put("hwmon/hwmon0/power1_average", "%.0f\n", noisy(450e6));
        tree_put("hwmon/hwmon0/temp1_input", "%.0f\n", noisy(62e3));
    }
}
