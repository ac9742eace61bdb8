#!/usr/bin/env bats
# bats file_tags=concurrent
# No job is harmed by a sampler that fails.

load helpers
load harm

setup() {
    cluster_start
    cluster_enter
}

teardown() { cluster_stop; }

# Both steps' on n1, and one on n2.
samplers_run() {
    [[ $(as_root pgrep -cx profit-sampler) -ge 3 ]]
}

signal_samplers() {
    eventually samplers_run
    as_root sh -c 'kill -"$0" $(pgrep -x profit-sampler)' "$1"
}

@test "the samplers are killed" {
    start_victim
    signal_samplers KILL
    assert_unharmed
    assert_message 'sampler|cut short|incomplete'
}

@test "the samplers are stopped" {
    start_victim
    signal_samplers STOP
    assert_unharmed
    assert_message 'sampler|cut short|incomplete'
}

@test "the samplers crash, and leave no core file" {
    start_victim --propagate=CORE
    signal_samplers SEGV
    assert_unharmed
    assert_message 'sampler|cut short|incomplete'
    assert_equal "$(find . -name 'core*')" ""
}

@test "the sampler is missing" {
    rm "$(installed profit-sampler)"
    start_victim
    assert_unharmed
    assert_message 'sampler'
}

@test "the job sees the same signals, descriptors, limits and children as without us" {
    local script='look() {
            grep -E "^(Sig(Blk|Ign)|NoNewPrivs|Umask|Cpus_allowed):" /proc/self/status
            ls /proc/self/fd; cat /proc/self/limits /proc/self/oom_score_adj; nice
            env | cut -d= -f1 | grep -v SLURM | sort
            sleep 0.1 & wait; pgrep -lP $$ | cut -d" " -f2 | grep -vE "^(cut|grep|pgrep|bash)$"
            true
        }
        export -f look; look; srun bash -c look'
    submit_plain -o plain <<<"$script"
    wait_job
    run_job <<<"$script"
    grep SigBlk out
    diff plain out
}

@test "signals sent to the whole job reach it, and do not end the measuring" {
    submit <<<'for signal in HUP INT QUIT USR1 USR2 TERM; do trap "echo $signal" $signal; done
        touch ready; until [[ -e go ]]; do sleep 0.1; done 2>/dev/null; workload burn 0.5'
    eventually test -e ready
    for signal in HUP INT QUIT USR1 USR2 TERM; do
        as_user scancel --full --signal=$signal "$JOB"
        eventually grep -q $signal out
    done
    touch go
    finish_job COMPLETED
    assert_equal "$(xargs <out)" "HUP INT QUIT USR1 USR2 TERM"
    assert_equal "$(sql 'SELECT complete FROM job')" 1
}
