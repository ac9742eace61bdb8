#include "sampler/tail.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kept tables are renewed when the step's age has grown by this share. */
static const double SNAPSHOT_GROWTH = 0.02, SNAPSHOT_GAP_LEAST_S = 5;
/* Beyond the next sample, how long a killed step may take to end. */
static const double DYING_S = 10;
/* A step that ends later than this may have run on without its sampler. */
static const double KILLED_TOGETHER_S = 2;
/* A peak that rose by less than both since the last look is within the accuracy of memory. */
static const double RISE_BYTES = 16 << 20, RISE_SHARE = 0.05;

/* Only the pages that are written to take memory. */
enum {
    SHELF_BYTES = 1 << 20
};

/* Bytes that are replaced as a whole, whenever the writer is killed. */
struct shelf {
    unsigned current;
    size_t sizes[2];
    unsigned char bytes[2][SHELF_BYTES];
};

struct cgroup_name {
    int version;
    char path[512];
};

struct shared {
    struct cgroup_name cpu, memory;
    double interval_s;
    struct shelf state; /* a struct totals, and then the recorder's own */
    struct shelf snapshot;
};

/* What has been recorded so far. After an upgrade, the new profit-rescue reads what a sampler of
 * the last release wrote, so this layout and that of struct shared must stay. */
struct totals {
    double sampled_s, looked_s;
    double user_s, system_s, overhead_s, overhead_system_s, oom_kills;
    double job_bytes;
    double level_bytes, charge_peak_bytes, spare_bytes; /* as in struct spike */
    double unused[17];
};
_Static_assert(sizeof(struct totals) == 28 * sizeof(double), "the released layout");

struct tail {
    struct shared *shared;
    struct rows state;
    double snapshot_s;
    int snapshot_learnt;
};

static void shelf_put(struct shelf *shelf, const struct rows *rows)
{
    /* Older bytes must not pass for these. */
    size_t size = rows->failed || rows->size > SHELF_BYTES ? 0 : rows->size;
    unsigned spare = !__atomic_load_n(&shelf->current, __ATOMIC_ACQUIRE);
    if (size)
        memcpy(shelf->bytes[spare], rows->data, size);
    shelf->sizes[spare] = size;
    __atomic_store_n(&shelf->current, spare, __ATOMIC_RELEASE);
}

/* The caller frees the copy. */
static struct rows shelf_get(const struct shelf *shelf)
{
    struct rows rows = {0};
    unsigned current = __atomic_load_n(&shelf->current, __ATOMIC_ACQUIRE) & 1;
    size_t size = shelf->sizes[current];
    rows_append(&rows, shelf->bytes[current], size <= SHELF_BYTES ? size : 0);
    return rows;
}

static void cgroup_name_take(struct cgroup_name *name, const struct cgroup *cgroup)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", cgroup->folder);
    if (cgroup->folder >= 0 && readlink(link, name->path, sizeof name->path - 1) > 0)
        name->version = cgroup->version;
}

static struct cgroup cgroup_of(struct cgroup_name name)
{
    name.path[sizeof name.path - 1] = '\0';
    int root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct cgroup cgroup = cgroup_open(root, name.path, name.version);
    close(root);
    return cgroup;
}

struct tail *tail_open(int fd, const struct meter *meter)
{
    struct tail *tail = calloc(1, sizeof *tail);
    struct shared *shared =
        tail && ftruncate(fd, sizeof *shared) == 0
            ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    close(fd);
    if (shared == MAP_FAILED) {
        free(tail);
        return NULL;
    }
    madvise(shared, sizeof *shared, MADV_NOHUGEPAGE);
    cgroup_name_take(&shared->cpu, &meter->cgroups.step_cpu);
    cgroup_name_take(&shared->memory, &meter->cgroups.step_memory);
    shared->interval_s = meter->context->interval_s;
    *tail = (struct tail){.shared = shared, .snapshot_s = meter->sampled_s};
    tail_keep(tail, meter);
    return tail;
}

void tail_close(struct tail *tail)
{
    if (!tail)
        return;
    munmap(tail->shared, sizeof *tail->shared);
    rows_free(&tail->state);
    free(tail);
}

void tail_expect(struct tail *tail, double gap_s)
{
    if (tail)
        tail->shared->interval_s = gap_s;
}

void tail_keep(struct tail *tail, const struct meter *meter)
{
    if (!tail)
        return;
    const struct totals totals = {
        .sampled_s = meter->sampled_s,
        .looked_s = meter->looked_s,
        .user_s = meter->cpu.user_s,
        .system_s = meter->cpu.system_s,
        .overhead_s = meter->overhead.cpu_s,
        .overhead_system_s = meter->overhead.system_s,
        .oom_kills = meter->memory.oom_kills,
        .job_bytes = meter->memory.job.needed_bytes,
        .level_bytes = meter->memory.spike.level_bytes,
        .charge_peak_bytes = meter->memory.spike.charge_peak_bytes,
        .spare_bytes = meter->memory.spike.spare_bytes,
    };
    tail->state.size = 0;
    tail->state.failed = false;
    rows_append(&tail->state, &totals, sizeof totals);
    recorder_save(meter->recorder, meter->sampled_s, &tail->state);
    shelf_put(&tail->shared->state, &tail->state);
}

/* Grows with what tells MPI_Abort from a step that was told to stop, at most thrice a program. */
static int programs_learnt(const struct meter *meter)
{
    int count = 0;
    if (!meter->context->in_slurm || !strcmp(meter->context->step, "batch"))
        return 0;
    for (const struct program *program = meter->processes.programs.table; program;
         program = program->hh.next)
        count += 1 + (program->inspections > 0) + program->has_mpi;
    return count;
}

bool tail_wants_snapshot(const struct tail *tail, const struct meter *meter)
{
    double age_s = meter->sampled_s - meter->context->start_s;
    double gap_s = fmax(SNAPSHOT_GROWTH * age_s, SNAPSHOT_GAP_LEAST_S);
    return tail && (meter->looked_s - tail->snapshot_s > gap_s ||
                    programs_learnt(meter) != tail->snapshot_learnt);
}

void tail_keep_snapshot(struct tail *tail, const struct meter *meter, const struct rows *rows)
{
    if (!tail)
        return;
    tail->snapshot_s = meter->sampled_s;
    tail->snapshot_learnt = programs_learnt(meter);
    shelf_put(&tail->shared->snapshot, rows);
}

static void last_cpu_record(const struct shared *shared, const struct totals *totals, double now_s,
                            struct recorder *recorder)
{
    struct cgroup cgroup = cgroup_of(shared->cpu);
    struct cpu cpu = {.method = CPU_BY_CGROUP,
                      .cgroup = &cgroup,
                      .until_s = totals->sampled_s,
                      .user_s = totals->user_s,
                      .system_s = totals->system_s};
    struct overhead overhead = {.cpu_s = totals->overhead_s, .system_s = totals->overhead_system_s};
    cpu_sample(&cpu, NULL, &overhead, false, now_s, recorder);
    cgroup_close(&cgroup);
}

/* A kill for memory shows that a new mark of the charge was need, but for the cache last seen
 * if it stayed below the limit. Returns false if the step may have needed more than is recorded. */
static bool last_kills_record(const struct shared *shared, const struct totals *totals,
                              double until_s, struct recorder *recorder)
{
    struct cgroup cgroup = cgroup_of(shared->memory);
    double kills = cgroup_read_oom_kills(&cgroup) - totals->oom_kills;
    struct cgroup_charge charge = cgroup_read_charge(&cgroup);
    cgroup_close(&cgroup);
    recorder_add(recorder, METRIC_OOM_KILLS, NULL, totals->looked_s, until_s, kills);
    const struct spike seen = {.level_bytes = totals->level_bytes,
                               .charge_peak_bytes = totals->charge_peak_bytes,
                               .spare_bytes = totals->spare_bytes};
    bool met_limit = spike_met_limit(&seen, &charge);
    double rise_bytes = charge.peak_bytes - fmax(seen.charge_peak_bytes, 0);
    if (!(kills > 0 && (rise_bytes > 0 || met_limit)))
        return rise_bytes < fmax(RISE_BYTES, RISE_SHARE * seen.level_bytes);
    double from_s = totals->sampled_s;
    double peak_bytes = charge.peak_bytes - (met_limit ? 0 : seen.spare_bytes);
    recorder_add(recorder, METRIC_STEP_MEMORY, NULL, from_s, until_s, seen.level_bytes);
    recorder_add(recorder, METRIC_MEMORY, NULL, from_s, until_s, totals->job_bytes);
    recorder_peak(recorder, METRIC_STEP_MEMORY, NULL, peak_bytes);
    recorder_peak(recorder, METRIC_MEMORY, NULL, peak_bytes);
    return true;
}

static int shared_rescue(const struct shared *shared, double now_s, int status, struct error *error)
{
    struct totals totals;
    struct rows state = shelf_get(&shared->state);
    struct recorder *recorder = NULL;
    if (state.size > sizeof totals) {
        memcpy(&totals, state.data, sizeof totals);
        recorder = recorder_restore(state.data + sizeof totals, state.size - sizeof totals);
    }
    rows_free(&state);
    if (!recorder)
        return error_set(error, "the sampler left nothing");
    struct rows snapshot = shelf_get(&shared->snapshot);
    recorder_snapshot(recorder, totals.sampled_s, &snapshot);
    rows_free(&snapshot);

    int result;
    double late_s = now_s - totals.sampled_s - shared->interval_s;
    if (late_s < DYING_S) {
        last_cpu_record(shared, &totals, now_s, recorder);
        bool has_peak = last_kills_record(shared, &totals, now_s, recorder);
        bool was_killed = status > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        if (has_peak && was_killed && late_s < KILLED_TOGETHER_S)
            recorder_note(recorder, "io", "bound",
                          "a step was killed, so its last reads and writes may not be counted");
        else
            recorder_mark_loss(recorder);
        result = recorder_end(recorder, now_s, status, error);
    } else {
        recorder_mark_loss(recorder);
        last_kills_record(shared, &totals, totals.sampled_s, recorder);
        result = recorder_tick(recorder, totals.sampled_s, true, error) < 0 ? -1 : 0;
    }
    recorder_close(recorder);
    return result;
}

int tail_rescue(int fd, double now_s, int status, struct error *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_size != sizeof(struct shared))
        return error_set(error, "the sampler left nothing");
    struct shared *shared = mmap(NULL, sizeof *shared, PROT_READ, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        return error_errno(error, "cannot read what the sampler left");
    int result = shared_rescue(shared, now_s, status, error);
    munmap(shared, sizeof *shared);
    return result;
}
