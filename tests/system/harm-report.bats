#!/usr/bin/env bats
# bats file_tags=concurrent
# No job is harmed by a report that cannot be made.

load helpers
load harm

setup() {
    cluster_start
    cluster_enter
}

teardown() { cluster_stop; }

@test "the sampler never answers" {
    replace_on n1 "$(installed profit-sampler)" <<<'exec sleep 600'
    replace_on n2 "$(installed profit-sampler)" <<<'exec sleep 600'
    start_victim
    assert_unharmed
    assert_message .
}

@test "the program that writes the report hangs" {
    start_victim
    replace_on n1 "$(installed profit)" <<<'trap "" TERM; sleep 600 & wait'
    assert_unharmed
    assert_message "profit report $JOB"
    as_user profit report "$JOB" | grep n2
}

@test "the program that writes the report crashes" {
    start_victim
    replace_on n1 "$(installed profit)" <<<'kill -SEGV $$'
    assert_unharmed
    assert_message .
}

@test "the program that writes the report is missing" {
    start_victim
    rm "$(installed profit)"
    assert_unharmed
    assert_message 'No such file'
}

@test "scontrol never answers, and the report is written without it" {
    replace_on n1 "$(command -v scontrol)" <<<'exec sleep 600'
    start_victim
    assert_unharmed
    read_report "profit-$JOB.sqlite"
    assert_json '.job.exit_code == 3'
    assert_cpu_s '.nodes[1].cpu_s' 0.2
}

@test "the configuration is broken" {
    site_config <<<$'[sampler]\ninterval = often\n[[['
    start_victim
    assert_unharmed
    assert_message 'profit.conf'
}

@test "the configuration is missing" {
    rm "$PROFIT_CONFIG"
    start_victim
    assert_unharmed
    assert_message 'profit.conf'
}
