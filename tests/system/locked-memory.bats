#!/usr/bin/env bats
# Our rings leave room for the user's own perf. The kernel counts them for each user on the whole
# machine, so no other cluster may run meanwhile.
# shellcheck disable=SC2016 # the scripts are expanded in the jobs

load helpers
load profile

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }

setup() {
    skip_if_perf_is_forbidden
    cluster_enter
}

# submit_limited KIB [SBATCH OPTION...]: with that limit on locked memory.
submit_limited() {
    JOB=$({ echo '#!/bin/bash' && cat; } | as_user prlimit --memlock=$(($1 << 10)) \
        sbatch --parsable --profit-report --propagate=MEMLOCK -o out -e err "${@:2}")
}

@test "under ulimit -l 64 the job's own perf record works, and so does that of another job" {
    need_program perf
    local record='perf record -q -N -o $SLURM_JOB_ID.data -e cpu-clock:u hot second 0.2'
    # Far more threads than there is room for. The first of them are sampled.
    submit_limited 64 -p shared <<<"workload threads 16 0.2 touch begun threads 16 600 &
        workload await go; $record"
    local first=$JOB
    eventually test -e begun
    submit_limited 64 -p shared <<<"hot first 0.5; $record"
    finish_job COMPLETED
    touch go
    JOB=$first
    finish_job COMPLETED
    [[ $(notes_of hotspots) == *"(ulimit -l)"* ]] || fail "$(notes_of hotspots)"
}
