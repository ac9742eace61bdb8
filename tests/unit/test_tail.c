/* What is known of a step that is killed: from its last look, and from the rescue of its tail. */
#include "sampler/tail.h"
#include "tests/unit/spool.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define T SPOOL_START_S
#define MIB 1048576.0

static struct error error;
static struct spool spool;
static const struct step_context context = {
    .step = "0", .start_s = T, .interval_s = 1, .in_slurm = true};
static struct meter meter;

static void cgroup_write(const char *name, const char *before, double number)
{
    char text[128];
    snprintf(text, sizeof text, "%s%.0f\n", before, number);
    unit_write(name, text);
}

/* The step's cgroup has a limit of 200 MiB. What it is charged beyond its need is cache. */
static void cgroup_set(double needed_mib, double charge_mib, double mark_mib, int kills)
{
    cgroup_write("step/memory.stat", "file 0\nshmem 0\nanon ", needed_mib * MIB);
    cgroup_write("step/memory.current", "", charge_mib * MIB);
    cgroup_write("step/memory.peak", "", mark_mib * MIB);
    cgroup_write("step/memory.max", "", 200 * MIB);
    cgroup_write("step/memory.events", "oom_kill ", kills);
}

static void step_begin(void)
{
    spool_open(&spool, "spool", 1, 3);
    cgroup_set(0, 0, 0, 0);
    struct step_start start = spool_step("n1", "0", T);
    meter = (struct meter){.context = &context,
                           .recorder = recorder_open(spool.folder, &start),
                           .sampled_s = T,
                           .looked_s = T};
    int root = open(unit_folder(), O_PATH | O_CLOEXEC);
    meter.cgroups.step_memory = cgroup_open(root, "/step", 2);
    close(root);
    meter.cgroups.step_cpu.folder = meter.processes.proc = -1;
    meter.memory = (struct memory){.cgroups = &meter.cgroups, .by_cgroup = true, .looked_s = T};
}

static void look(void)
{
    meter.sampled_s = ++meter.looked_s;
    memory_look(&meter.memory, &meter.processes, &meter.overhead, false, meter.looked_s,
                meter.recorder);
}

static void assert_step(int kills, double peak_mib)
{
    spool_merge(&spool);
    ck_assert_double_eq(spool_number(&spool, "SELECT oom_kills FROM step_node"), kills);
    ck_assert_double_eq_tol(spool_number(&spool, "SELECT memory_bytes_max FROM step_node") / MIB,
                            peak_mib, 0.1);
}

/* The last look comes before the limit is reached, at it, or while the killed process ends. */
START_TEST(a_kill_at_the_limit_shows_that_the_cache_had_made_way)
{
    step_begin();
    int fd = memfd_create("tail", MFD_CLOEXEC);
    struct tail *tail = tail_open(dup(fd), &meter);
    cgroup_set(100, 136, 136, 0);
    look();
    if (_i > 0) {
        cgroup_set(_i == 1 ? 164 : 10, _i == 1 ? 200 : 10, 200, _i == 2);
        look();
    }
    tail_keep(tail, &meter);
    tail_close(tail);
    recorder_close(meter.recorder);
    cgroup_set(0, 0, 200, 1);
    ck_assert_int_eq(tail_rescue(fd, T + 3, SIGKILL, &error), 0);
    assert_step(1, 200);
}
END_TEST

START_TEST(a_look_that_may_be_the_last_counts_kills_and_tells_of_a_bound)
{
    step_begin();
    cgroup_set(50, 50, 50, 1);
    meter.memory.spike.highest_bytes = 150 * MIB;
    meter.memory.may_be_last = _i;
    look();
    spool_end(meter.recorder, T + 1);
    assert_step(_i, 50);
    ck_assert_double_eq(spool_number(&spool, "SELECT count(*) FROM note WHERE source = 'peak'"),
                        _i);
}
END_TEST

START_TEST(the_kept_programs_are_renewed_when_one_appears_or_loads_mpi)
{
    step_begin();
    struct tail *tail = tail_open(memfd_create("tail", MFD_CLOEXEC), &meter);
    ck_assert(!tail_wants_snapshot(tail, &meter));
    struct program *solver = programs_find(&meter.processes.programs, "solver");
    ck_assert(tail_wants_snapshot(tail, &meter));
    tail_keep_snapshot(tail, &meter, &(struct rows){0});
    ck_assert(!tail_wants_snapshot(tail, &meter));
    solver->has_mpi = true;
    ck_assert(tail_wants_snapshot(tail, &meter));
    tail_close(tail);
    programs_close(&meter.processes.programs);
    recorder_close(meter.recorder);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, a_kill_at_the_limit_shows_that_the_cache_had_made_way, 0, 3);
    tcase_add_loop_test(tests, a_look_that_may_be_the_last_counts_kills_and_tells_of_a_bound, 0, 2);
    tcase_add_test(tests, the_kept_programs_are_renewed_when_one_appears_or_loads_mpi);
}
