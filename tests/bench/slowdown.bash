# How much longer a job takes with a report than without.
# shellcheck disable=SC2154,SC2016 # the settings are the caller's; $n is for the job's shell

# Name, CPUs, a first guess of n, description, and a command that does n units of work.
LOAD_TABLE='pipe|1|200000|two processes on a pipe|switching pipe $n
futex|1|200000|two threads on a futex|switching futex $n
threads|1|50000|short threads|switching threads $n
forks|1|5000|forks|switching forks $n
shell|1|1000|a shell loop of `/bin/true`|for ((i = 0; i < n; i++)); do /bin/true; done
make|2|20|`make -j2`|seq -f "%g.o" $n | xargs make -s -j2 -f compile.mk
openmp|2|20000|OpenMP with `OMP_WAIT_POLICY=passive`|OMP_WAIT_POLICY=passive stencil-openmp --size 150 --steps $n
jvm|2|20000000|a JVM|java -Xmx512m -cp . Garbage $n'

is_chosen() {
    [[ -z $LOADS || " $LOADS " == *" $1 "* ]]
}

# slowdown_row WHAT BESIDE COLUMN_A COLUMN_B
slowdown_row() {
    local mean text
    read -r mean text < <(interval "$3" "$4")
    row "Slowdown of $1" "$text" "$2" "$mean" 'at most 0.5%' "$mean <= 1.005"
}

# load_row CPUS GUESS DESCRIPTION COMMAND
load_row() {
    local n=$2 seconds goal_s pair
    for goal_s in "$RUN_S / 10" "$RUN_S"; do
        seconds=$(inside --user root turns "-c$1" "n=$n; $4" | cut -d' ' -f2)
        n=$(calc "$n * $goal_s / $seconds + 1" %.0f)
    done
    for ((pair = 0; pair < PAIRS; pair++)); do
        inside --user root turns "-c$1" "n=$n; $4"
    done >runs
    slowdown_row "$3" "$PAIRS pairs of $(calc "$(paired_ratio <runs | cut -d' ' -f5)" %.0f) s" 1 2
}

# paced_row KIND: with a rank on each core.
paced_row() {
    local raw run
    run="-n$(nproc) --mpi=pmi2 --cpu-bind=threads paced $1 $RUN_S"
    inside paired "$PAIRS" "srun --profit-report $run 2>/dev/null" "srun $run" >runs
    read -r _ raw < <(interval 1 3)
    slowdown_row "a $1-bound MPI job of $(nproc) ranks" \
        "$PAIRS pairs of $RUN_S s; with the machine's drift left in, $raw" 2 4
}

bench_slowdown() {
    local name cpus guess what command
    cluster_start --nodes 2
    cp "$build/bench/paced" "$cluster/bin"
    cp "$here/../workloads/workload.c" .
    printf '%%.o: ; cc -D_GNU_SOURCE -O1 -c -o /dev/null workload.c\n' >compile.mk
    while IFS='|' read -ru 3 name cpus guess what command; do
        is_chosen "$name" || continue
        if [[ $name != jvm ]] || javac -d . "$here/Garbage.java" 2>/dev/null; then
            load_row "$cpus" "$guess" "$what" "$command"
        else
            row "Slowdown of $what" 'not run: javac is not installed'
        fi
    done 3<<<"$LOAD_TABLE"
    for name in compute latency; do
        ! is_chosen $name || paced_row $name
    done
    cluster_stop
}
