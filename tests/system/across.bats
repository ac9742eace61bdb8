#!/usr/bin/env bats
# bats file_tags=concurrent
# Running jobs, arrays and exports on real Slurm.
load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

watch_shows() {
    as_user profit watch --once "$JOB" >view 2>&1 && grep -qE "$1" view
}

@test "watch follows a running job to its end, and leaves nothing behind" {
    submit --mem=500M <<<'workload hold 100 await go'
    eventually watch_shows 'Peak memory .* 1[0-9]{2} MiB of 500 MiB'
    grep -q '^RUNNING' view
    as_user profit watch --interval 0.2 "$JOB" >view &
    eventually grep -q '^RUNNING' view
    touch go
    wait $!
    assert_equal "$(grep -oE '^(RUNNING|COMPLETED)' view | tail -n 1)" COMPLETED
    finish_job COMPLETED
    assert_json '.job.complete == 1'
    assert_files out err go view "profit-$JOB".{pdf,txt,sqlite}
}

@test "the request that summary gives for an array fits every task" {
    # shellcheck disable=SC2016
    local script='workload hold $((SLURM_ARRAY_TASK_ID == 3 ? 300 : 40)) sleep 0.3'
    submit -p shared --array=1-5 --mem=1500M --time=2:00:00 <<<"$script"
    wait_job
    REPORT=$BATS_TEST_TMPDIR/summary.json
    profit summary --format json "$JOB" >"$REPORT"
    assert_json '.total.completed == 5'
    assert_between ".spread[2].memory_peak_bytes / $MIB" 40 100
    assert_json "any(.outliers[]; .id == \"${JOB}_3\")"
    assert_between '.suggested_sbatch[] | capture("--mem=(?<mib>[0-9]+)M").mib | tonumber' 300 600

    mapfile -t options < <(json '.suggested_sbatch[]')
    submit -p shared --array=1-5 --mem=1500M --time=2:00:00 "${options[@]}" <<<"$script"
    wait_job
    profit summary --format json "$JOB" >"$REPORT"
    assert_json '.total.completed == 5'
    assert_json '.jobs[].time_limit_s < 7200'
}

@test "both exports hold what the job did on each node" {
    run_job -N2 --mem=400M <<<'srun workload hold 100 burn 1 sleep 2'
    local peaks
    peaks=$(json -c '[.nodes[].memory_peak_bytes]')
    profit export --format jobstats "$JOB" | sed 's/^JS1://' | base64 -d | gunzip >"$REPORT"
    assert_json '.nodes | keys == ["n1", "n2"]'
    assert_cpu_s .nodes.n2.total_time 1
    assert_json "[.nodes[].used_memory] == $peaks"
    assert_mib '.nodes[].total_memory' 400

    profit export --format clustercockpit --subcluster thin -o "$BATS_TEST_TMPDIR/cc" "$JOB"
    REPORT=$BATS_TEST_TMPDIR/cc/meta.json
    assert_json "[.jobId, .user, .subCluster, .jobState] == [$JOB, \"alice\", \"thin\", \"completed\"]"
    assert_json '[.resources[].hostname] == ["n1", "n2"] and .numNodes == 2'
    REPORT=$BATS_TEST_TMPDIR/cc/data.json
    # The series holds means, which lie between what the task held and the peak.
    assert_between '.mem_used.node.series[].statistics.max * 1e9' "95 * $MIB" "($peaks | max) + $MIB"
    assert_json 'has("flops_any") or has("mem_bw") | not'
}

@test "compare finds the sizes of real jobs, and how they scale" {
    local jobs=()
    for nodes in 2 1; do
        # shellcheck disable=SC2016
        submit -p shared -N"$nodes" <<<'workload sleep $((SLURM_JOB_NUM_NODES == 1 ? 8 : 1))'
        jobs+=("$JOB")
    done
    wait_job "${jobs[0]}" && wait_job "${jobs[1]}"
    REPORT=$BATS_TEST_TMPDIR/compare.json
    profit compare --format json "${jobs[@]}" >"$REPORT"
    assert_json '.size_in == "cores" and [.scaling[].ideal] == [1, 2]'
    assert_between '.scaling[1].speedup' 1.4 9
    assert_json '.worthwhile_size == .scaling[1].size'
}
