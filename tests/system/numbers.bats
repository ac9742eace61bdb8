#!/usr/bin/env bats
# bats file_tags=core,concurrent
# Jobs that other tools get wrong, with default settings. Each workload's use is known exactly.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

# No total falls, and no stretch shows more CPUs than the node had for the job.
assert_series_possible() {
    assert_equal "$(sql "SELECT * FROM sample JOIN node ON node.id = node_id, job
        WHERE min(cpu_user_s, cpu_system_s, read_bytes, write_bytes) < 0
           OR cpu_user_s + cpu_system_s > 1.001 * node.cpus * bin_s")" ""
    assert_near "$(sql 'SELECT total(cpu_user_s + cpu_system_s) FROM sample')" .summary.cpu_s 0.5 0.01
}

@test "400 children of 10 ms each are 4 s" {
    # Under emulation a fork alone may take longer than that.
    local children='400 0.01'
    [[ ${GUEST:-} != tcg ]] || children='20 0.2'
    run_job <<<"exec workload children $children"
    assert_cpu_s .summary.cpu_s 4
    assert_series_possible
}

@test "a double-forked orphan that burns 3 s while its parent sleeps is 3 s" {
    run_job <<<'exec workload orphan 3'
    assert_cpu_s .summary.cpu_s 3
}

@test "children of a parent that ignores SIGCHLD count in full" {
    run_job <<<'exec workload unwaited 10 0.2'
    assert_cpu_s .summary.cpu_s 2
}

@test "steps shorter than one sample count in full" {
    run_job -N2 <<<'for _ in 1 2 3 4 5; do srun workload burn 0.2; done; times >./times'
    assert_cpu_s .summary.cpu_s "2 + $(script_cpu_s)"
    assert_equal "$(sql 'SELECT count(*) FROM step')" 6
    assert_series_possible
}

@test "500 MiB held for 0.2 s between two samples are the peak" {
    run_job <<<'workload sleep 1.2 spike 500 0.2 sleep 1.5'
    assert_mib .summary.memory_peak_bytes 500
}

@test "a spike in a child that is gone by the next sample is the peak" {
    run_job <<<'sleep 1.2; workload spike 300 0; sleep 1.5'
    assert_mib .summary.memory_peak_bytes 300
}

@test "four processes that share 256 MiB need 256 MiB" {
    run_job <<<'workload share 4 256 3'
    assert_mib .summary.memory_peak_bytes 256
}

@test "a 50 MiB heap is 50 MiB while a 1 GiB file is written, and the cache is shown apart" {
    run_job --mem=2G <<<'workload hold 50 write big 1024 sleep 1.5; rm big'
    assert_mib .summary.memory_peak_bytes 50
    assert_mib .summary.write_bytes 1024
    if [[ ${CLUSTER_CGROUPS:-} != none ]]; then
        # The kernel may take cache back at any time.
        assert_between "$(sql 'SELECT max(cache_bytes_max) FROM sample') / $MIB" 100 1075
    fi
}

@test "300 MiB in /dev/shm still count after the step that wrote them has ended" {
    run_job <<<'srun workload write /dev/shm/kept 300; srun workload hold 100 sleep 2.5
        rm /dev/shm/kept'
    if [[ ${CLUSTER_CGROUPS:-} != none ]]; then
        assert_mib .summary.memory_peak_bytes 400
    else
        # Without a cgroup nobody owns the file. The figure has to be called a bound.
        assert_between ".summary.memory_peak_bytes / $MIB" 84 420
        grep -iE 'bound|at least' "profit-$JOB.txt"
    fi
}

@test "a task that writes 100 MiB and exits at once wrote 100 MiB" {
    run_job <<<'srun workload write file 100 exit 0'
    assert_near ".summary.write_bytes / $MIB" 100 1
}

@test "what a waited-for child reads counts once" {
    as_user workload write file 100
    run_job <<<'sh -c "workload read file sleep 1.5; true"; sleep 1.2'
    assert_near ".summary.read_bytes / $MIB" 100 2
}
