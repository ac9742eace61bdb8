#!/usr/bin/env bats
# A job whose parts cannot all be read within the plugin's deadline.

load helpers
load harm

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

NODES=1500

# Each file takes 3 ms to open, as on a busy server. The survey has under 1.5 s for them all.
slow_down_the_end() {
    replace_on n1 "$(installed profit)" <<END
exec strace -qq -o /dev/null -e trace=openat -e inject=openat:delay_enter=3000 $(real_profit) "\$@"
END
}

# Gives the running job more nodes, which have the parts of a simulated one.
enlarge_job() {
    local spool
    spool=$(echo "$CLUSTER"/home/alice/.cache/profit/*)
    "$PROFIT_BUILD/bench/simulate" --nodes $NODES --seconds 2 "$CLUSTER/tmp/parts"
    rm "$CLUSTER"/tmp/parts/n{1,2}.part
    chown -R --reference=. "$CLUSTER/tmp/parts"
    find "$CLUSTER/tmp/parts" -name '*.part' -exec mv -t "$spool" {} +
    sed -zi "s/^node_list=.*/node_list=n[1-$NODES]/; s/^node_cpus=.*/node_cpus=1(x2),128(x$((NODES - 2)))/" \
        "$spool/job"
}

@test "it ends in time with its summary, and the command that it names makes the rest" {
    needs_real_cores
    start_victim
    enlarge_job
    slow_down_the_end
    assert_unharmed
    grep "^  Used: CPU" err
    assert_message "only [0-9]+ of $NODES nodes could be read in time; .profit report $JOB"
    [[ -s profit-$JOB.txt ]]
    as_user profit report "$JOB" >/dev/null
    assert_equal "$(sql "SELECT count(*) FROM node WHERE status = 'measured'")" $NODES
}
