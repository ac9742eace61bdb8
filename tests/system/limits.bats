#!/usr/bin/env bats
# bats file_tags=concurrent
# Jobs at their limits. Slurm's shortest time limit is a minute, so those jobs start first.

load helpers

setup_file() {
    cluster_start --nodes 3
    [[ -n ${CLUSTER:-} ]] || return 0
    cluster_enter too-long
    submit -p shared -N2 --time=1 --mem=3G <<<'srun workload hold 100 burn 0.5 sleep 600'
    # The report of this one hangs on its font, and has less than the usual 20 s before the limit.
    cluster_enter just-in-time
    submit -p shared -w n3 --time=1 <<<'touch started; sleep 50; echo finished'
    eventually test -e started
    mkfifo -m 644 "$CLUSTER/etc/font"
    printf '[pdf]\nfont = %s\n' "$CLUSTER/etc/font" >"$CLUSTER/etc/n3.conf"
    as_root --node n3 mount --bind "$CLUSTER/etc/n3.conf" "$PROFIT_CONFIG"
}

teardown_file() { cluster_stop; }

@test "a job that runs just under its memory limit is not killed for our memory" {
    cluster_enter
    needs_memory_cgroup
    local script='srun workload hold 190 burn 0.5 sleep 3'
    submit_plain -p shared -N2 --mem=200M <<<"$script"
    wait_job
    assert_equal "$(job_field State)" COMPLETED
    run_job -p shared -N2 --mem=200M <<<"$script"
    assert_mib '.nodes[].memory_peak_bytes' 190
    assert_finding memory-near-limit
    refute_finding out-of-memory
}

@test "a job that ends just before its time limit stays COMPLETED" {
    cluster_enter just-in-time
    wait_job
    assert_equal "$(job_field State) $(<out)" "COMPLETED finished"
    [[ $(job_field TimeUsed) =~ ^(0:5.|1:00)$ ]] || fail "it took $(job_field TimeUsed)"
    assert_message "profit report $JOB"
}

@test "a job that reaches its time limit gets its report" {
    cluster_enter too-long
    finish_job TIMEOUT
    assert_json '.job | .state == "TIMEOUT" and .time_limit_s == 60'
    assert_between .job.elapsed_s 58 100
    assert_cpu_s '.nodes[1].cpu_s' 0.5
    assert_finding time-limit
    refute_asking_for_less
    assert_cluster_clean
}
