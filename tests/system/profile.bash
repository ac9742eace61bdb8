# For the tests of sampling and counters.

skip_if_perf_is_forbidden() {
    (($(</proc/sys/kernel/perf_event_paranoid) <= 2)) ||
        skip "kernel.perf_event_paranoid forbids perf events to users"
}

need_program() {
    command -v "$1" >/dev/null || skip "$1 is not here"
}

# profit_run ARGUMENT...: as `profit run`, with the output in out and the report ready for sql and json.
profit_run() {
    export JOB=run
    profit run -o profit-run "$@" >out 2>err || fail "$(<err)"
    read_report profit-run.sqlite
}

# function_s NAME: the CPU time sampled in that function.
function_s() {
    sql "SELECT total(cpu_s) FROM hotspot WHERE function = '$1'"
}

notes_of() {
    sql "SELECT kind || ': ' || text FROM note WHERE source = '$1'"
}
