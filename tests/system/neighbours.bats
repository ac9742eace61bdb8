#!/usr/bin/env bats
# bats file_tags=concurrent
# The job's libraries and other plugins do not disturb us, nor we them.

load helpers
load ../sources/helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

# Long enough for the sampler to start its helpers.
PROFILED=(workload burn 0.3 sleep 1.5)

@test "a profiler that a step preloads is in none of our programs, and keeps its profile" {
    run_job <<<"srun --export=ALL,PROFILE=$PWD/profile,LD_PRELOAD=$CLUSTER/bin/profiler.so ${PROFILED[*]}"
    assert_equal "$(<profile.loaded) $(<profile)" "workload workload"
    assert_cpu_s '.steps[] | select(.name == "0").cpu_s' 0.3
}

@test "nor is one that a whole job or profit run has" {
    local preload=(PROFILE="$PWD/profile" LD_PRELOAD="$CLUSTER/bin/profiler.so")
    run_job --export="ALL$(printf ',%s' "${preload[@]}")" <<<"exec ${PROFILED[*]}"
    assert_equal "$(sort -u profile.loaded | xargs) $(<profile)" "bash workload workload"
    rm profile.loaded
    as_user env "${preload[@]}" profit run -- "${PROFILED[@]}"
    assert_equal "$(xargs <profile.loaded)" "profit workload"
}

@test "a job's own libraries are not loaded in place of ours" {
    mkdir lib
    echo 'not a library' | tee lib/{libsqlite3.so.0,libinih.so.1}
    as_user env LD_LIBRARY_PATH="$PWD/lib" srun --profit-report workload burn 0.3
    read_report profit-*.sqlite
    assert_cpu_s .summary.cpu_s 0.3
}

@test "NVML, and nothing else, is found on the job's LD_LIBRARY_PATH" {
    ! PATH=$PATH:/sbin ldconfig -p | grep -q libnvidia-ml.so.1 || skip "the system has its own NVML"
    mkdir lib
    echo 'not a library' | tee lib/lib{inih.so.1,z.so.1,nvidia-ml.so.1}
    log_await 1 'reading 2' >task
    as_user env FAKE_GPUS=40:100 FAKE_GPU_LOG="$PWD/log" srun --profit-report -t 1 \
        --export="ALL,CUDA_VISIBLE_DEVICES=0,LD_LIBRARY_PATH=:$PWD/lib:$CLUSTER/bin/nvml" sh task
    JOB=$(basename profit-*.sqlite .sqlite | cut -d- -f2)
    read_report "profit-$JOB.sqlite"
    assert_near "$(gpu 0 'max(use_max)')" 0.4 1
}

# module_make NAME FOLDER: a copy of the library libNAME that profit loads. Those of inih and libpng
# get names that the system does not have.
module_make() {
    local found rename='s/\(libinih\|libpng16\)\.so/\1.SO/g' name
    found=$(ldd "$PROFIT_BUILD/profit" | awk -v name="lib$1" 'index($1, name) == 1 { print $3 }')
    name=$(basename "$found" | sed "$rename")
    mkdir -p "$2"
    LC_ALL=C sed "$rename" "$found" >"$2/$name"
    [[ -e $2/lib$1.so ]] || ln -s "$name" "$2/lib$1.so"
}

@test "built with a module's libraries, our programs find them when the module is not loaded" {
    local modules=$BATS_TEST_TMPDIR/modules
    module_make inih "$modules/inih/lib"
    module_make hpdf "$modules/haru"
    # Only libharu needs this one.
    module_make png16 "$modules/png"
    cd "$BATS_TEST_TMPDIR"
    cp "$CHECKOUT"/{configure,config.mk.in,build.mk} .
    LIBRARY_PATH=$modules/inih/lib LD_LIBRARY_PATH=$modules/png:$modules ./configure \
        LDFLAGS="-L$modules/haru" MPICC= MPICH_CC= NVCC= OPENACC_CC= >configure.log
    assert_equal "$(sed -n 's/^RUN_PATH = //p' config.mk)" "$modules/haru:$modules/inih/lib:$modules/png"
    # The objects are those of the build; only the linking is done again.
    LIBRARY_PATH=$modules/inih/lib LD_LIBRARY_PATH=$modules/png env -u MAKEFLAGS make -s -C "$CHECKOUT" \
        -f build.mk BUILD="$PROFIT_BUILD" ROOT="$PWD/root" "$(grep ^RUN_PATH config.mk)" \
        LDFLAGS="-L$modules/haru -L$modules/inih/lib" product
    local profit
    profit=$(find "$PWD/root" -path '*/bin/profit')
    assert_equal "$(ldd "$profit" | grep -c "$modules")" 3
    "$profit" run -o report -- workload burn 0.3
    read_report report.sqlite
    assert_cpu_s .summary.cpu_s 0.3
    # Root loads the plugin.
    run ! grep "$modules" "$(find root -name spank_profit.so)"
}

@test "another plugin's decimal comma changes nothing of ours, and stays in force for it" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE"
    local german="required $CLUSTER/bin/spank_german.so $PWD"
    cp "$CLUSTER/etc/plugstack.conf" ours
    { echo "$german" && cat ours; } >"$CLUSTER/etc/plugstack.conf"
    run_job -N2 --profit-interval=0.5 <<<'srun sh -c "echo \$HALF; workload burn 0.5 sleep 1"'
    assert_cpu_s '.nodes[].cpu_s' 0.5
    assert_equal "$(xargs <out) $(sql 'SELECT complete FROM job')" "0,5 0,5 1"
    assert_between "$(sql 'SELECT bin_s FROM job')" 0.25 0.9
    assert_between "$(sql 'SELECT max(end_s) FROM step_node')" 1.5 ".job.elapsed_s + 0.1"

    { cat ours && echo "$german"; } >"$CLUSTER/etc/plugstack.conf"
    as_user mkdir bare
    run -0 --separate-stderr as_user srun --profit-report --profit-interval=0.5 --profit-dir=bare \
        sh -c 'echo $HALF; workload burn 0.5'
    cp ours "$CLUSTER/etc/plugstack.conf"
    assert_equal "$output" 0,5
    read_report bare/*.sqlite
    assert_cpu_s .summary.cpu_s 0.5
}
