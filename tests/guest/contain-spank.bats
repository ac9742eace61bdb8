#!/usr/bin/env bats
# bats file_tags=concurrent
# With contain_spank, Slurm runs some of the plugin's callbacks in a short-lived clone.

load helpers

setup_file() { cluster_start --conf SlurmdParameters=config_overrides,contain_spank; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "with contain_spank, a job on two nodes is measured to its end" {
    submit -N2 <<<'srun workload hold 100 burn 3; exit 3'
    finish_job FAILED
    assert_json '.job | .state == "FAILED" and .exit_code == 3'
    assert_cpu_s '.nodes[1].cpu_s' 3
    assert_mib '.nodes[].memory_peak_bytes' 100
    assert_equal "$(sql 'SELECT complete FROM job')" 1
    assert_cluster_clean
}

@test "with contain_spank, a step ends with its last task and not its first" {
    run_job -N2 <<<'srun -N1 -n2 -w n2 -O sh -c "exec workload burn \$((1 + 2 * SLURM_PROCID))"'
    assert_cpu_s '.nodes[1].cpu_s' 4
}

@test "with contain_spank, a job that runs out of memory is told so" {
    submit --mem=200M <<<'workload hold 400'
    finish_job OUT_OF_MEMORY
    assert_finding out-of-memory
    assert_cluster_clean
}

@test "srun --wait-for-children ends with its children, and meets no error" {
    as_user srun --help | grep -q wait-for-children || skip "this Slurm has no such option"
    run_job -N2 <<<'srun --wait-for-children sh -c "workload burn 2 & exit"'
    assert_cpu_s '.nodes[1].cpu_s' 2
    run ! grep 'in any task' err "$CLUSTER"/log/n?.log
    assert_cluster_clean
}
