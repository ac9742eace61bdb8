#include "sampler/spike.h"
#include "tests/unit/unit.h"

#define MIB 1048576.0

/* A process of 10 MiB is seen twice beside 300 MiB of cache, and was 200 MiB larger in between. */
static double spike_mib(double charge_peak_mib, double limit_mib)
{
    struct spike spike = {0};
    struct process process = {.proportion = 1};
    struct processes processes = {.table = &process};
    process.status =
        (struct proc_status){.anon_bytes = 10 * MIB, .rss_bytes = 10 * MIB, .peak_bytes = 10 * MIB};
    struct cgroup_charge charge = {310 * MIB, 310 * MIB, limit_mib * MIB, 0};
    spike_find(&spike, &processes, 10 * MIB, &charge, 0);
    process.status_before = process.status;
    process.status.peak_bytes = 210 * MIB;
    charge.peak_bytes = charge_peak_mib * MIB;
    return spike_find(&spike, &processes, 10 * MIB, &charge, 0) / MIB;
}

START_TEST(memory_on_top_of_the_cache_is_a_spike)
{
    ck_assert_double_eq(spike_mib(510, 1000), 210);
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
    struct process process = {.status.anon_bytes = 200 * MIB};
    struct processes processes = {.table = &process};
    struct cgroup_memory step = {.needed_bytes = 120 * MIB, .anon_bytes = 120 * MIB};
    struct cgroup_charge charge = {.current_bytes = 200 * MIB};
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &processes, &step, &charge), 80 * MIB);
    charge.kernel_bytes = 80 * MIB;
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &processes, &step, &charge), 0);
    charge.kernel_bytes = 0;
    process.status.anon_bytes = 120 * MIB;
    ck_assert_double_eq(spike_find_late(&(struct spike){0}, &processes, &step, &charge), 0);
}
END_TEST

START_TEST(or_a_write_that_no_storage_took)
{
    struct spike spike = {0};
    struct processes processes = {.total.of[USAGE_WRITE_BYTES] = 300 * MIB};
    struct cgroup_memory step = {.needed_bytes = 100 * MIB, .shared_bytes = 100 * MIB};
    struct cgroup_charge charge = {.current_bytes = 300 * MIB};
    ck_assert_double_eq(spike_find_late(&spike, &processes, &step, &charge), 200 * MIB);
    ck_assert_double_eq(spike_find_late(&spike, &processes, &step, &charge), 200 * MIB);
    step.needed_bytes = step.shared_bytes = 300 * MIB;
    ck_assert_double_eq(spike_find_late(&spike, &processes, &step, &charge), 0);
    /* A file from storage goes into a pipe. */
    processes.total.of[USAGE_STORAGE_READ_BYTES] += 500 * MIB;
    processes.total.of[USAGE_WRITE_BYTES] += 500 * MIB;
    charge.current_bytes += 500 * MIB;
    ck_assert_double_eq(spike_find_late(&spike, &processes, &step, &charge), 0);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, or_a_write_that_no_storage_took);
    tcase_add_test(tests, memory_that_the_statistics_lack_needs_both_the_charge_and_a_process);
    tcase_add_test(tests, memory_on_top_of_the_cache_is_a_spike);
    tcase_add_test(tests, a_cached_file_that_was_mapped_for_a_moment_is_none);
    tcase_add_test(tests, at_the_limit_the_spike_may_have_taken_the_place_of_cache);
}
