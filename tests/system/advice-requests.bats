#!/usr/bin/env bats
# bats file_tags=concurrent
# Findings about memory, time and nodes, whose jobs need no core to themselves. limits.bats has the
# time limit, and the guest's tests have swapping.

load helpers
load advice

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    site_config </dev/null
}

@test "too much memory and time are cut, and the job still completes" {
    judge 'workload hold 200 sleep 1' --mem=4G --time=1-00:00:00
    assert_finding memory-overrequest
    assert_finding time-overrequest
    follow_advice
    refute_finding memory-overrequest
    refute_finding memory-near-limit
    refute_finding time-overrequest
    assert_between ".job.memory_per_node_bytes / $MIB" 264 400
    assert_between .job.time_limit_s 300 600
}

@test "under 1 GiB and half an hour to spare are no waste" {
    judge 'workload hold 200 sleep 1' --mem=1200M --time=30
    refute_finding memory-overrequest
    refute_finding time-overrequest
    refute_finding memory-growth
}

@test "memory asked for by the CPU is suggested by the CPU" {
    judge 'srun workload hold 150 sleep 1' -N1 -n2 --mem-per-cpu=2G
    assert_json 'any(.suggested_sbatch[]; startswith("--mem-per-cpu="))'
    follow_advice
    refute_finding memory-overrequest
    refute_finding memory-near-limit
}

@test "a step with one of the CPUs still fits in the memory suggested by the CPU" {
    judge 'srun -n1 --exact workload hold 300 sleep 1; srun true' -N1 -n2 --mem-per-cpu=1500M
    assert_finding memory-overrequest
    follow_advice
    refute_finding out-of-memory
}

@test "files in /dev/shm are covered" {
    judge "workload write /dev/shm/$$ 300 sleep 1; rm /dev/shm/$$" --mem=4G
    follow_advice
    assert_between ".job.memory_per_node_bytes / $MIB" 364 600
}

@test "a failed job, or one with a failed step, is not told to ask for less" {
    submit -c2 --mem=4G --time=600 <<<'workload sleep 1 exit 3'
    finish_job FAILED
    assert_suggested
    judge 'srun workload sleep 1 exit 3; true' -c2 --mem=4G --time=600
    assert_suggested
    assert_json '.verdict | test("All clear") | not'
}

@test "a job near its limit gets more memory, and then has room" {
    judge 'workload hold 280 sleep 1' --mem=300M
    assert_finding memory-near-limit
    follow_advice
    refute_finding memory-near-limit
    judge 'workload hold 250 sleep 1' --mem=300M
    refute_finding memory-near-limit
}

@test "a job killed for memory completes with what is suggested" {
    needs_memory_cgroup
    SCRIPT='workload hold 300 sleep 1' OPTIONS=(--mem-per-cpu=200M)
    submit "${OPTIONS[@]}" <<<"$SCRIPT"
    finish_job OUT_OF_MEMORY
    assert_equal "$(json '.findings[0].id')" out-of-memory
    refute_finding memory-near-limit
    assert_json '.findings[0].text | test("leak") | not'
    follow_advice
    refute_finding out-of-memory
}

@test "newcomer: a job that leaks until it is killed is told of the leak" {
    needs_memory_cgroup
    submit --profit-interval=0.2 --mem=300M <<<'workload leak 600 8'
    finish_job OUT_OF_MEMORY
    refute_finding memory-growth
    assert_first_page 'ran out of memory' 'memory leak' --mem=600M
}

@test "growth to the end is found with its rate, and growth that stops is not" {
    judge 'workload leak 200 4'
    assert_finding memory-growth
    assert_near ".memory.growth_bytes_per_s / $MIB" 50 25
    judge 'workload leak 200 2 sleep 3'
    refute_finding memory-growth
}

@test "a brief large peak is a hint, and a lasting one is not" {
    site_config <<<$'[thresholds]\nmemory_large_bytes = 200M'
    judge 'workload sleep 3 spike 300 0.1 sleep 3'
    assert_finding memory-uneven
    judge 'workload sleep 1 spike 300 2'
    refute_finding memory-uneven
}

@test "a job that fits a smaller partition is sent there" {
    site_config <<<$'[partition shared]\nmemory = 16000M\n[partition main]\nmemory = 400M'
    judge 'workload hold 100 sleep 1' -p shared --mem=800M
    assert_finding smaller-partition
    follow_advice
    assert_json '.job.partition == "main"'
    assert_between ".job.memory_per_node_bytes / $MIB" 164 400
    refute_finding smaller-partition
    judge 'workload hold 350 sleep 1' -p shared --mem=800M
    refute_finding smaller-partition
}

@test "a job without GPUs in a GPU partition is named" {
    site_config <<<$'[partition shared]\ngpu_only = yes'
    judge true -p shared
    assert_finding gpu-unused
    judge true -p main
    refute_finding gpu-unused
}

@test "an unused node is given up" {
    judge 'workload burn 1' -N2 --ntasks-per-node=1
    assert_finding idle-node
    refute_finding serial-job
    follow_advice
    assert_json '.job.nodes == 1'
    judge 'srun workload burn 1' -N2
    refute_finding idle-node
}

@test "a job that ran ssh keeps its nodes" {
    as_user cp "$CLUSTER/bin/workload" ssh
    judge './ssh burn 0.2 sleep 2' -N2
    refute_finding idle-node
    assert_suggested
    assert_json 'any(.notes[]; .source == "ssh")'
}

@test "a job under ten seconds is not judged, unless the site says so" {
    : >"$PROFIT_CONFIG"
    judge 'workload burn 0.1' -N2 --mem=4G --time=600
    assert_json '.findings == [] and .suggested_sbatch == []'
    site_config <<<$'[rule time-overrequest]\ntext = Far too long for {job.user}.'
    read_report "profit-$JOB.sqlite"
    assert_json 'any(.findings[]; .text == "Far too long for alice.")'
}

@test "profit explain lists every rule, and explains each within 80 columns" {
    local id ids
    mapfile -t ids < <(sed -n 's/^\[rule \(.*\)\]/\1/p' "$CHECKOUT/etc/rules.conf")
    ((${#ids[@]}))
    for id in "${ids[@]}"; do
        profit explain | grep -q "^$id "
        grep -q "\`$id\`" "$CHECKOUT/docs/rules.md"
        run -0 profit explain "$id"
        ((${#lines[@]} >= 5 && $(wc -L <<<"$output") <= 80))
    done
    run -2 profit explain nothing
    [[ $output == *"no rule or figure 'nothing'"* ]]
}

@test "the manual's example of a site's rules is valid" {
    sed -n '/^```ini/,/^```$/{/^```/!p}' "$CHECKOUT/docs/rules.md" | site_config
    run -0 profit explain big-matlab
    [[ $output == *"threshold.matlab_cores is 8"* ]]
}
