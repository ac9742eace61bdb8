#!/usr/bin/env bats
# bats file_tags=concurrent
# The node's own sources under real Slurm.

load helpers

setup_file() { cluster_start --plugstack lustre=on; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "each node is described once, with all of the job's CPUs and not only the first task's" {
    local cpus
    cpus=$(as_root sinfo -h -p main -o %c)
    run_job -N2 --ntasks-per-node="$cpus" --mem=500 <<<'srun --cpu-bind=threads true; srun true'
    assert_equal "$(sql 'SELECT count(*), sum(job_cores = cores), sum(json_array_length(topology) = threads)
        FROM hardware')" '2|2|2'
    run_job -n1 <<<true
    assert_equal "$(sql 'SELECT job_cores FROM hardware')" 1
}

@test "Lustre statistics that only root may read are handed over, and count once" {
    local folder=/sys/kernel/debug/lustre/llite/work-ffff01
    as_root mount -t tmpfs -o mode=700 tmpfs /sys/kernel/debug
    as_root mkdir -p $folder
    lustre_wrote() {
        printf 'snapshot_time 1.0\nwrite_bytes 9 samples [bytes] 1 1 %s\n' "$1" |
            as_root dd of=$folder/stats conv=notrunc status=none
    }
    lustre_wrote 1000000
    submit <<<'srun workload await go'
    eventually live_report_has '.summary.cpu_s != null and .job.elapsed_s > 2'
    run ! as_user cat $folder/stats
    lustre_wrote 8000000
    touch go
    finish_job COMPLETED
    as_root umount /sys/kernel/debug
    assert_equal "$(sql "SELECT sum(write_bytes) FROM fs_sample JOIN device ON id = device_id
        WHERE type = 'lustre'")" 7000000
}

live_report_has() {
    [[ $(as_user profit report --format json "$JOB" 2>/dev/null | jq "$1") == true ]]
}

@test "a job's open files tell how much it wrote to each file system" {
    site_config <<<$'[filesystems]\nfast = /dev/shm'
    submit <<'END'
mkfifo gate
exec 3>/dev/shm/file 4>file
printf '%06000000d' 0 >&3
printf '%02000000d' 0 >&4
read -r <gate
END
    eventually live_report_has '[.filesystems[].job_write_bytes] | add > 7700000'
    echo >gate
    finish_job COMPLETED
    local query='SELECT sum(job_write_bytes) FROM fs_sample JOIN device ON id = device_id WHERE label'
    assert_near "$(sql "$query = 'fast'")" 6000000 5
    # The last 256 KiB may not be worth a look.
    assert_near "$(sql "$query IS NULL")" 2000000 15
}
