#include "sampler/spike.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <unistd.h>

#define MIB 1048576.0

static const struct cgroup_charge NO_CGROUP = {NAN, NAN, NAN, NAN};

/* A step of one process, which holds 10 MiB. */
static struct task task;
static struct program program;
static struct process process;
static struct processes processes;
static struct spike state;
static double huge_faults;

static double pages(double mib)
{
    return mib * MIB / (double)sysconf(_SC_PAGESIZE);
}

/* The faults by which a file is read. */
static double arounds(double mib)
{
    return mib * 16;
}

/* Looks at the step, after so many faults of the process, and returns the spike. */
static double look_mib(double mark_mib, double faults, struct cgroup_charge charge)
{
    process.status_before = process.status;
    process.status.peak_bytes = mark_mib * MIB;
    process.new_faults = faults;
    processes.total.of[USAGE_MINOR_FAULTS] += faults;
    const struct spike_look look = {10 * MIB, charge, 0, huge_faults};
    return spike_find(&state, &processes, &look).needed_bytes / MIB;
}

static void step_begin(struct cgroup_charge charge)
{
    task = (struct task){0};
    state = (struct spike){0};
    huge_faults = 0;
    process = (struct process){.task = &task, .program = &program, .proportion = 1};
    process.status = (struct proc_status){.anon_bytes = 10 * MIB, .rss_bytes = 10 * MIB};
    processes = (struct processes){.table = &process};
    look_mib(10, pages(10), charge);
}

/* It is seen twice beside 300 MiB of cache, and was 200 MiB larger in between. */
static double spike_mib(double charge_peak_mib, double limit_mib)
{
    struct cgroup_charge charge = {310 * MIB, 310 * MIB, limit_mib * MIB, 0};
    step_begin(charge);
    charge.peak_bytes = charge_peak_mib * MIB;
    return look_mib(210, pages(200), charge);
}

/* The step's cgroup once 400 MiB have been read from storage. */
static struct cgroup_charge cold_file_read(void)
{
    step_begin((struct cgroup_charge){10 * MIB, 10 * MIB, NAN, 0});
    processes.total.of[USAGE_STORAGE_READ_BYTES] = 400 * MIB;
    return (struct cgroup_charge){410 * MIB, 410 * MIB, NAN, 0};
}

START_TEST(a_cold_file_takes_too_few_faults_to_be_a_spike)
{
    ck_assert_double_eq(look_mib(410, arounds(400), cold_file_read()), 0);
    ck_assert_double_eq_tol(task.memory_peak_bytes / MIB, 10, 0.1);
    ck_assert(!spike_is_bound(&state));
}
END_TEST

START_TEST(nor_do_its_faults_add_to_what_the_process_has_grown_to)
{
    step_begin(NO_CGROUP);
    process.status.anon_bytes = 0;
    process.status_before = process.status;
    process.status = (struct proc_status){410 * MIB, 10 * MIB, .anon_bytes = 10 * MIB};
    process.new_faults = pages(10) + arounds(400);
    const struct spike_look look = {10 * MIB, NO_CGROUP, 0, 0};
    struct spike_found found = spike_find(&state, &processes, &look);
    ck_assert_double_eq(found.needed_bytes, 0);
    ck_assert_double_eq(found.mapped_bytes, 400 * MIB);
}
END_TEST

START_TEST(with_faults_enough_for_either_it_is_a_bound)
{
    ck_assert_double_eq(look_mib(410, pages(400), cold_file_read()), 410);
    ck_assert(spike_is_bound(&state));
}
END_TEST

START_TEST(a_spike_beside_a_file_errs_by_the_faults_of_the_file)
{
    step_begin(NO_CGROUP);
    ck_assert_double_eq_tol(look_mib(610, pages(200) + arounds(400), NO_CGROUP),
                            210 + arounds(400) / pages(1), 0.1);
}
END_TEST

START_TEST(huge_pages_make_a_spike_of_few_faults)
{
    step_begin(NO_CGROUP);
    huge_faults = _i ? NAN : 200;
    ck_assert_double_eq(look_mib(410, 200, NO_CGROUP), 410);
}
END_TEST

START_TEST(a_file_does_not_hide_a_later_spike)
{
    step_begin(NO_CGROUP);
    process.status.file_bytes = 400 * MIB;
    look_mib(410, arounds(400), NO_CGROUP);
    process.status.file_bytes = 0;
    look_mib(410, 0, NO_CGROUP);
    ck_assert_double_eq(look_mib(510, pages(500), NO_CGROUP), 510);
}
END_TEST

START_TEST(an_unseen_child_is_judged_by_the_faults_of_its_own_time)
{
    step_begin(NO_CGROUP);
    processes.total.of[USAGE_MINOR_FAULTS] += _i ? pages(400) : arounds(400);
    look_mib(10, 0, NO_CGROUP);
    look_mib(10, pages(1000), NO_CGROUP);
    processes.tasks.largest_bytes = 410 * MIB;
    ck_assert_double_eq(look_mib(10, 0, NO_CGROUP), _i ? 410 : 0);
}
END_TEST

START_TEST(so_is_one_that_was_a_zombie_or_had_called_exec_at_the_look)
{
    step_begin(NO_CGROUP);
    look_mib(_i ? 5 : 0, pages(400), NO_CGROUP);
    processes.tasks.largest_bytes = 410 * MIB;
    ck_assert_double_eq(look_mib(_i ? 5 : 0, 0, NO_CGROUP), 410);
}
END_TEST

START_TEST(memory_on_top_of_the_cache_is_a_spike)
{
    ck_assert_double_eq(spike_mib(510, 1000), 210);
    ck_assert(!spike_is_bound(&state));
}
END_TEST

START_TEST(a_cached_file_that_was_mapped_for_a_moment_is_none)
{
    ck_assert_double_eq(spike_mib(310, 1000), 0);
}
END_TEST

START_TEST(at_the_limit_the_spike_may_have_taken_the_place_of_cache)
{
    ck_assert_double_eq(spike_mib(310, 310), 210);
}
END_TEST

START_TEST(memory_that_the_statistics_lack_needs_both_the_charge_and_a_process)
{
    struct process holder = {.status.anon_bytes = 200 * MIB};
    struct processes all = {.table = &holder};
    struct cgroup_memory step = {.needed_bytes = 120 * MIB, .anon_bytes = 120 * MIB};
    struct cgroup_charge charge = {.current_bytes = 200 * MIB};
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &all, &step, &charge), 80 * MIB);
    charge.kernel_bytes = 80 * MIB;
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &all, &step, &charge), 0);
    charge.kernel_bytes = 0;
    holder.status.anon_bytes = 120 * MIB;
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &all, &step, &charge), 0);
}
END_TEST

START_TEST(or_a_write_that_no_storage_took)
{
    struct spike spike = {0};
    struct processes all = {.total.of[USAGE_WRITE_BYTES] = 300 * MIB};
    struct cgroup_memory step = {.needed_bytes = 100 * MIB, .shared_bytes = 100 * MIB};
    struct cgroup_charge charge = {.current_bytes = 300 * MIB};
    ck_assert_double_eq(spike_find_late(&spike, &all, &step, &charge), 200 * MIB);
    ck_assert_double_eq(spike_find_late(&spike, &all, &step, &charge), 200 * MIB);
    step.needed_bytes = step.shared_bytes = 300 * MIB;
    ck_assert_double_eq(spike_find_late(&spike, &all, &step, &charge), 0);
    /* A file from storage goes into a pipe. */
    all.total.of[USAGE_STORAGE_READ_BYTES] += 500 * MIB;
    all.total.of[USAGE_WRITE_BYTES] += 500 * MIB;
    charge.current_bytes += 500 * MIB;
    ck_assert_double_eq(spike_find_late(&spike, &all, &step, &charge), 0);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, or_a_write_that_no_storage_took);
    tcase_add_test(tests, memory_that_the_statistics_lack_needs_both_the_charge_and_a_process);
    tcase_add_test(tests, a_cold_file_takes_too_few_faults_to_be_a_spike);
    tcase_add_test(tests, nor_do_its_faults_add_to_what_the_process_has_grown_to);
    tcase_add_test(tests, with_faults_enough_for_either_it_is_a_bound);
    tcase_add_test(tests, a_spike_beside_a_file_errs_by_the_faults_of_the_file);
    tcase_add_loop_test(tests, huge_pages_make_a_spike_of_few_faults, 0, 2);
    tcase_add_test(tests, a_file_does_not_hide_a_later_spike);
    tcase_add_loop_test(tests, an_unseen_child_is_judged_by_the_faults_of_its_own_time, 0, 2);
    tcase_add_loop_test(tests, so_is_one_that_was_a_zombie_or_had_called_exec_at_the_look, 0, 2);
    tcase_add_test(tests, memory_on_top_of_the_cache_is_a_spike);
    tcase_add_test(tests, a_cached_file_that_was_mapped_for_a_moment_is_none);
    tcase_add_test(tests, at_the_limit_the_spike_may_have_taken_the_place_of_cache);
}
