#include "tests/bench/machine.h"

#include "common/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIB (1024.0 * 1024)
#define CHECKPOINT_EVERY_S 3600.0
#define CHECKPOINT_S 240.0
#define HOTSPOTS 60

/* What a metric's reading grows with. */
enum drive {
    PER_NODE,
    PER_USE,
    PER_TASK,
    PER_BUSY_CORE,
    PER_WRITER, /* tasks, while they write a checkpoint */
    DRIVE_COUNT
};

/* A counter's is a rate. Every reading but a zero gets noise, so none packs better than in life. */
struct signal {
    enum metric metric;
    const char *device;
    enum drive drive;
    double size;
};

static const struct signal step_signals[] = {
    {METRIC_SUSPENDED, NULL, PER_NODE, 0},
    {METRIC_OOM_KILLS, NULL, PER_NODE, 0},
    {METRIC_IO_WAIT, NULL, PER_WRITER, 0.6},
    {METRIC_RUN_WAIT, NULL, PER_BUSY_CORE, 0.001},
    {METRIC_THREADS, NULL, PER_TASK, 3},
    {METRIC_STEP_MEMORY, NULL, PER_TASK, 900 * MIB},
    {METRIC_READ_BYTES, NULL, PER_TASK, 2e4},
    {METRIC_WRITE_BYTES, NULL, PER_WRITER, 4 * MIB},
    {METRIC_READ_CALLS, NULL, PER_TASK, 2},
    {METRIC_WRITE_CALLS, NULL, PER_WRITER, 4},
    {METRIC_STORAGE_READ, NULL, PER_TASK, 1e3},
    {METRIC_STORAGE_WRITE, NULL, PER_WRITER, 4 * MIB},
    {METRIC_MINOR_FAULTS, NULL, PER_BUSY_CORE, 40},
    {METRIC_MAJOR_FAULTS, NULL, PER_NODE, 0},
    {METRIC_SWITCHES, NULL, PER_TASK, 5},
    {METRIC_OVERHEAD_CPU, NULL, PER_NODE, 4e-4},
    {METRIC_OVERHEAD_RSS, NULL, PER_NODE, 2 * MIB},
    {METRIC_MPI, NULL, PER_BUSY_CORE, 0.12},
    {METRIC_OPENMP, NULL, PER_NODE, 0},
    {METRIC_FS_JOB_WRITE, "/scratch", PER_WRITER, 4 * MIB},
};

static const struct signal job_signals[] = {
    {METRIC_MEMORY, NULL, PER_TASK, 900 * MIB},    {METRIC_SHARED, NULL, PER_TASK, 8 * MIB},
    {METRIC_CACHE, NULL, PER_TASK, 100 * MIB},     {METRIC_MAPPED, NULL, PER_NODE, 90 * MIB},
    {METRIC_HUGE_PAGES, NULL, PER_NODE, 0},        {METRIC_SWAP, NULL, PER_NODE, 0},
    {METRIC_CPU_PRESSURE, NULL, PER_NODE, 0.002},  {METRIC_MEMORY_PRESSURE, NULL, PER_NODE, 0},
    {METRIC_IO_PRESSURE, NULL, PER_WRITER, 0.002},
};

static const struct signal node_signals[] = {
    {METRIC_NODE_LOAD, NULL, PER_BUSY_CORE, 1},
    {METRIC_NODE_BUSY, NULL, PER_BUSY_CORE, 1},
    {METRIC_NODE_IDLE, NULL, PER_WRITER, 0.2},
    {METRIC_NODE_IO_WAIT, NULL, PER_WRITER, 0.6},
    {METRIC_NODE_MEMORY, NULL, PER_TASK, 950 * MIB},
    {METRIC_NODE_SHARED, NULL, PER_TASK, 9 * MIB},
    {METRIC_NET_RX_BYTES, "mlx5_0/1", PER_BUSY_CORE, 5e6},
    {METRIC_NET_TX_BYTES, "mlx5_0/1", PER_BUSY_CORE, 5e6},
    {METRIC_NET_RX_PACKETS, "mlx5_0/1", PER_BUSY_CORE, 2e3},
    {METRIC_NET_TX_PACKETS, "mlx5_0/1", PER_BUSY_CORE, 2e3},
    {METRIC_NET_RX_BYTES, "eth0", PER_NODE, 2e4},
    {METRIC_NET_TX_BYTES, "eth0", PER_NODE, 1e4},
    {METRIC_NET_RX_PACKETS, "eth0", PER_NODE, 40},
    {METRIC_NET_TX_PACKETS, "eth0", PER_NODE, 30},
    {METRIC_FS_READ_BYTES, "/scratch", PER_TASK, 1e3},
    {METRIC_FS_WRITE_BYTES, "/scratch", PER_WRITER, 4 * MIB},
    {METRIC_FS_READ_OPS, "/scratch", PER_NODE, 1},
    {METRIC_FS_WRITE_OPS, "/scratch", PER_WRITER, 4},
    {METRIC_FS_METADATA_OPS, "/scratch", PER_WRITER, 0.1},
    {METRIC_ENERGY, "package-0", PER_BUSY_CORE, 2},
    {METRIC_ENERGY, "package-1", PER_BUSY_CORE, 2},
};

static const struct signal gpu_signals[] = {
    {METRIC_GPU_USE, NULL, PER_USE, 0.85},
    {METRIC_GPU_MEMORY, NULL, PER_NODE, 30000 * MIB},
    {METRIC_GPU_MEMORY_ACCESS, NULL, PER_NODE, 0.4},
    {METRIC_GPU_POWER, NULL, PER_NODE, 450},
    {METRIC_GPU_ENERGY, NULL, PER_NODE, 450},
    {METRIC_GPU_TEMPERATURE, NULL, PER_NODE, 62},
    {METRIC_GPU_THROTTLED, NULL, PER_NODE, 0},
};

struct reading {
    struct machine *machine;
    struct recorder *recorder;
    double from_s, to_s;
    double drives[DRIVE_COUNT];
};

static double noisy(struct machine *machine, double value)
{
    return value * (1 - 0.04 * erand48(machine->seed));
}

static void add_signals(struct reading *reading, const struct signal *signals, size_t count,
                        const char *device)
{
    for (const struct signal *signal = signals; signal < signals + count; signal++) {
        double value = noisy(reading->machine, signal->size * reading->drives[signal->drive]);
        if (metrics[signal->metric].kind == KIND_COUNTER)
            value *= reading->to_s - reading->from_s;
        recorder_add(reading->recorder, signal->metric, device ? device : signal->device,
                     reading->from_s, reading->to_s, signal->size >= 3 ? round(value) : value);
    }
}

static const char *gpu_name(const struct machine *machine, int gpu)
{
    static char name[48];
    snprintf(name, sizeof name, "GPU-%08x-0000-4000-8000-%012x", machine->index, gpu);
    return name;
}

void machine_sample(struct machine *machine, struct machine_step *step, struct recorder *recorder,
                    double from_s, double to_s)
{
    double phase_s = fmod(from_s - machine->job_start_s, CHECKPOINT_EVERY_S);
    bool writing = phase_s >= CHECKPOINT_EVERY_S - CHECKPOINT_S;
    double cores = machine->cpus * machine->use * (writing ? 0.2 : 1);
    struct reading reading = {machine,
                              recorder,
                              from_s,
                              to_s,
                              {1, machine->use, machine->cpus, cores, writing ? machine->cpus : 0}};
    add_signals(&reading, job_signals, COUNT(job_signals), NULL);
    if (step->reads_node)
        add_signals(&reading, node_signals, COUNT(node_signals), NULL);
    for (int gpu = 0; step->reads_node && gpu < machine->gpus; gpu++)
        add_signals(&reading, gpu_signals, COUNT(gpu_signals), gpu_name(machine, gpu));

    double share = step->batch ? 1e-5 : (double)step->tasks / machine->cpus;
    for (int drive = PER_TASK; drive < DRIVE_COUNT; drive++)
        reading.drives[drive] *= share;
    double cpu_s = noisy(machine, cores * share) * (to_s - from_s);
    recorder_add(recorder, METRIC_CPU_USER, NULL, from_s, to_s, 0.98 * cpu_s);
    recorder_add(recorder, METRIC_CPU_SYSTEM, NULL, from_s, to_s, 0.02 * cpu_s);
    add_signals(&reading, step_signals, COUNT(step_signals), NULL);
    step->cpu_s += cpu_s;
    step->read_bytes += 2e4 * reading.drives[PER_TASK] * (to_s - from_s);
    step->write_bytes += 4 * MIB * reading.drives[PER_WRITER] * (to_s - from_s);
}

#define NUMBERS(rows, ...)                                                                         \
    add_numbers(rows, (const double[]){__VA_ARGS__},                                               \
                sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

static void add_numbers(struct rows *rows, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rows_number(rows, numbers[i]);
}

static void add_hardware(const struct machine *machine, struct rows *rows)
{
    char *topology = NULL;
    size_t size;
    FILE *text = open_memstream(&topology, &size);
    if (!text)
        abort();
    for (int cpu = 0; cpu < machine->cpus; cpu++)
        fprintf(text, "%c[%d,%d,%d,%d]", cpu ? ',' : '[', cpu, cpu, 2 * cpu / machine->cpus,
                2 * cpu / machine->cpus);
    fputs("]", text);
    fclose(text);
    char cpus[32];
    snprintf(cpus, sizeof cpus, "0-%d", machine->cpus - 1);
    rows_begin(rows, "hardware",
               "cpu_model,job_cpus,topology,sockets,numa_nodes,cores,threads,l3_bytes,memory_bytes,"
               "swap_bytes,vector_bits,job_cores");
    rows_text(rows, "Simulated processor");
    rows_text(rows, cpus);
    rows_text(rows, topology);
    NUMBERS(rows, 2, 2, machine->cpus, machine->cpus, 512 * MIB,
            machine->cpus * MACHINE_BYTES_PER_CPU, 0, 256, machine->cpus);
    free(topology);
}

static void add_devices(const struct machine *machine, struct rows *rows)
{
    static const char *const devices[][3] = {
        {"net", "mlx5_0/1", "infiniband"},  {"net", "eth0", "ethernet"},
        {"fs", "/scratch", "lustre"},       {"energy", "package-0", "package"},
        {"energy", "package-1", "package"},
    };
    rows_begin(rows, "device", "kind,name,type");
    for (size_t i = 0; i < 3 * COUNT(devices); i++)
        rows_text(rows, devices[i / 3][i % 3]);
    rows_begin(rows, "device", "kind,name,type,label,capacity_bytes");
    for (int gpu = 0; gpu < machine->gpus; gpu++) {
        rows_text(rows, "gpu");
        rows_text(rows, gpu_name(machine, gpu));
        rows_text(rows, "nvidia");
        rows_text(rows, "Simulated GPU");
        rows_number(rows, 81920 * MIB);
    }
}

static void add_tasks(struct machine *machine, const struct machine_step *step, struct rows *rows)
{
    const char *program = step->batch ? "bash" : "solver";
    double cpu_s = step->cpu_s / step->tasks;
    rows_begin(rows, "program",
               "name,processes,cpu_s,memory_bytes_max,read_bytes,write_bytes,mpi,openmp");
    rows_text(rows, program);
    NUMBERS(rows, step->tasks, step->cpu_s, step->batch ? 4 * MIB : 900 * MIB,
            round(step->read_bytes), round(step->write_bytes), !step->batch, 0);
    rows_begin(rows, "task",
               "program,task,cpu_user_s,cpu_system_s,io_wait_s,memory_bytes_max,swap_bytes_max,"
               "read_bytes,write_bytes,read_calls,write_calls,exit_code");
    for (int task = 0; task < step->tasks; task++) {
        double read_bytes = round(step->read_bytes / step->tasks);
        double write_bytes = round(step->write_bytes / step->tasks);
        rows_text(rows, program);
        NUMBERS(rows, machine->index * step->tasks + task, noisy(machine, cpu_s), 0.02 * cpu_s,
                noisy(machine, 0.04 * cpu_s), round(noisy(machine, step->batch ? 4 : 900) * MIB), 0,
                read_bytes, write_bytes, round(read_bytes / 1e4), round(write_bytes / MIB), 0);
    }
}

/* Each rank has two more threads, which hardly run. */
static void add_threads(struct machine *machine, const struct machine_step *step, double now_s,
                        struct rows *rows)
{
    rows_begin(rows, "thread",
               "program,cpus_seen,cpus_allowed,pid,tid,task,rank,start_s,end_s,cpu_s,run_wait_s,"
               "cpu,cpu_share,cpus_allowed_count,remote_memory_share");
    for (int thread = 0; thread < 3 * step->tasks; thread++) {
        int cpu = thread / 3;
        int task = machine->index * step->tasks + cpu;
        double cpu_s = noisy(machine, step->cpu_s / step->tasks * (thread % 3 ? 1e-6 : 1));
        char cpus[16];
        snprintf(cpus, sizeof cpus, "%d", cpu);
        rows_text(rows, "solver");
        rows_text(rows, cpus);
        rows_text(rows, cpus);
        NUMBERS(rows, 500000 + 3 * cpu, 500000 + thread, task, task, step->start_s + 0.01, now_s,
                cpu_s, 0.001 * cpu_s, cpu, 1, 1, noisy(machine, 0.01));
    }
}

static void add_profile(struct machine *machine, const struct machine_step *step, struct rows *rows)
{
    rows_begin(rows, "thread_time",
               "phase,task,pid,tid,own_s,numerical_s,interpreter_s,gpu_runtime_s,mpi_s,openmp_s,"
               "system_s");
    for (int task = 0; task < step->tasks; task++) {
        double cpu_s = step->cpu_s / step->tasks;
        rows_text(rows, "");
        NUMBERS(rows, machine->index * step->tasks + task, 500000 + 3 * task, 500000 + 3 * task,
                noisy(machine, 0.86 * cpu_s), 0, 0, 0, noisy(machine, 0.12 * cpu_s), 0,
                0.02 * cpu_s);
    }
    rows_begin(rows, "hotspot",
               "library,function,class,location,cpu_s,scalar_share,vector_bits,float_share");
    double left_s = 0.86 * step->cpu_s;
    for (int i = 0; i < HOTSPOTS && left_s > 0.01; i++) {
        char text[64];
        rows_text(rows, "solver");
        snprintf(text, sizeof text, "solver_module_routine_%d", i);
        rows_text(rows, text);
        rows_text(rows, "own");
        snprintf(text, sizeof text, "solver.f90:%d", 100 + 37 * i);
        rows_text(rows, text);
        NUMBERS(rows, noisy(machine, 0.2 * left_s), 0.1, 256, 0.5);
        left_s *= 0.8;
    }
    rows_text(rows, "libmpi.so.40");
    rows_text(rows, "PMPI_Allreduce");
    rows_text(rows, "mpi");
    NUMBERS(rows, NAN, 0.12 * step->cpu_s, NAN, NAN, NAN);
}

void machine_snapshot(struct machine *machine, const struct machine_step *step,
                      struct recorder *recorder, double now_s)
{
    struct rows rows = {0};
    if (step->first)
        add_hardware(machine, &rows);
    if (step->reads_node)
        add_devices(machine, &rows);
    add_tasks(machine, step, &rows);
    if (!step->batch) {
        add_threads(machine, step, now_s, &rows);
        add_profile(machine, step, &rows);
    }
    recorder_snapshot(recorder, now_s, &rows);
    rows_free(&rows);
}
