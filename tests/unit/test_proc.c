#include "sampler/cgroup.h"
#include "sampler/file.h"
#include "sampler/numa.h"
#include "sampler/proc.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

START_TEST(a_name_may_hold_brackets_spaces_and_a_newline)
{
    struct proc_stat stat;
    ck_assert_int_eq(
        proc_parse_stat("7 (a) R 1\n(b) D 5 7 6 0 -1 0 11 12 13 14 150 50 300 100 20 0 "
                        "3 0 2500 0 10 0 0 0 0 0 0 0 0 65536 0 0 0 0 17 9 0 0\n",
                        &stat),
        0);
    ck_assert_str_eq(stat.name, "a) R 1\n(b");
    ck_assert_int_eq(stat.state, 'D');
    ck_assert_int_eq(stat.parent, 5);
    ck_assert_int_eq(stat.session, 6);
    ck_assert_int_eq(stat.threads, 3);
    ck_assert_int_eq(stat.cpu, 9);
    ck_assert(stat.ignores_children);
    ck_assert_double_eq(usage_cpu_s(&stat.own), 2);
    ck_assert_double_eq(usage_cpu_s(&stat.children), 4);
    ck_assert_double_eq(stat.start_s, 25);
}
END_TEST

START_TEST(a_file_that_is_cut_short_is_refused)
{
    struct proc_stat stat;
    struct usage usage = {{0}};
    ck_assert_int_eq(proc_parse_stat("7 (a) R 1 7 6", &stat), -1);
    ck_assert_int_eq(proc_parse_stat("", &stat), -1);
    ck_assert_int_eq(proc_parse_io("rchar: 5\nwchar: 6\n", &usage), -1);
    ck_assert_double_eq(usage.of[USAGE_READ_BYTES], 0);
}
END_TEST

START_TEST(a_key_is_matched_whole_and_only_at_the_start_of_a_line)
{
    const char *text = "inactive_anon 1\nanon_thp 2\nanon 3\nVmRSS:\t  4 kB\n";
    ck_assert_double_eq(text_keyed(text, "anon"), 3);
    ck_assert_double_eq(text_keyed(text, "VmRSS"), 4096);
    ck_assert(isnan(text_keyed(text, "file")));
}
END_TEST

START_TEST(a_list_of_cpus_reads_back_as_written)
{
    cpu_set_t cpus;
    char text[64];
    cpus_parse("0-3,8,64-65\n", &cpus);
    ck_assert_int_eq(CPU_COUNT(&cpus), 7);
    ck_assert_str_eq(cpus_format(&cpus, text, sizeof text), "0-3,8,64-65");
}
END_TEST

START_TEST(cache_and_reclaimable_kernel_memory_are_not_needed)
{
    struct cgroup_memory memory;
    ck_assert_int_eq(cgroup_parse_memory("anon 100\nfile 1030\nkernel 20\nsock 1\nshmem 30\n"
                                         "file_mapped 50\nslab_reclaimable 15\n",
                                         2, &memory),
                     0);
    ck_assert_double_eq(memory.needed_bytes, 100 + 30 + 1 + 5);
    ck_assert_double_eq(memory.cache_bytes, 1000);
    ck_assert_int_eq(
        cgroup_parse_memory("rss 1\ntotal_cache 1030\ntotal_rss 100\ntotal_shmem 30\n", 1, &memory),
        0);
    ck_assert_double_eq(memory.needed_bytes, 130);
    ck_assert(isnan(memory.swap_bytes));
}
END_TEST

static const char mounts[] = "30 20 0:1 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup c rw,cpu,cpuacct\n"
                             "31 20 0:2 /outer /sys/fs/cgroup/memory rw - cgroup c rw,memory\n"
                             "32 20 0:3 / /sys/fs/cgroup/unified rw shared:1 - cgroup2 c rw\n";

START_TEST(the_step_is_found_by_its_own_name_under_any_mount)
{
    const char *own = "4:memory:/outer/slurm/uid_5/job_9/step_0/task_1\n"
                      "2:cpu,cpuacct:/slurm/uid_5/job_9/step_batch\n1:freezer:/\n"
                      "0::/system.slice/x.scope/sEKNKTV3WPV500/step_3/user/task_0\n";
    char path[256];
    ck_assert_int_eq(cgroup_locate(own, mounts, "cpuacct", path, sizeof path), 1);
    ck_assert_str_eq(path, "/sys/fs/cgroup/cpu,cpuacct/slurm/uid_5/job_9/step_batch");
    ck_assert_int_eq(cgroup_locate(own, mounts, "memory", path, sizeof path), 1);
    ck_assert_str_eq(path, "/sys/fs/cgroup/memory/slurm/uid_5/job_9/step_0");
    ck_assert_int_eq(cgroup_locate(own, mounts, "freezer", path, sizeof path), 2);
    ck_assert_str_eq(path, "/sys/fs/cgroup/unified/system.slice/x.scope/sEKNKTV3WPV500/step_3");
    ck_assert_int_eq(cgroup_locate("4:memory:/user.slice\n0::/\n", mounts, "memory", path, 256), 0);
}
END_TEST

START_TEST(memory_is_remote_only_on_a_node_with_other_cpus)
{
    unit_write("sys/devices/system/node/has_cpu", "0-1\n");
    unit_write("sys/devices/system/node/node0/cpulist", "0-3\n");
    unit_write("sys/devices/system/node/node1/cpulist", "4-7\n");
    int root = open(unit_folder(), O_PATH);
    struct numa numa;
    cpu_set_t cpus;
    numa_open(&numa, root);
    cpus_parse("2", &cpus);
    const char *maps = "400000 default file=/bin/x mapped=900 N1=900 kernelpagesize_kB=4\n"
                       "7f0000 default anon=100 dirty=100 N0=10 N1=70 N2=20 kernelpagesize_kB=4\n";
    ck_assert_double_eq(numa_remote_share(&numa, maps, &cpus), 0.7);
    numa_close(&numa);
    close(root);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, a_name_may_hold_brackets_spaces_and_a_newline);
    tcase_add_test(tests, a_file_that_is_cut_short_is_refused);
    tcase_add_test(tests, a_key_is_matched_whole_and_only_at_the_start_of_a_line);
    tcase_add_test(tests, a_list_of_cpus_reads_back_as_written);
    tcase_add_test(tests, cache_and_reclaimable_kernel_memory_are_not_needed);
    tcase_add_test(tests, the_step_is_found_by_its_own_name_under_any_mount);
    tcase_add_test(tests, memory_is_remote_only_on_a_node_with_other_cpus);
}
