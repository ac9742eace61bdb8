#!/usr/bin/env bats
# bats file_tags=concurrent
# Nothing of a user's is touched as root, and nothing private is stored.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "the sampler and the report run with the user's whole identity and no more" {
    local identity='grep -E "^(Uid|Gid|Groups|Cap(Prm|Eff|Amb)):" /proc/$0/status'
    submit <<<"sh -c '$identity' self; workload sleep 0.5 touch running await go"
    eventually test -e running
    as_root sh -c "$identity" "$(as_root pgrep -x profit-sampler)" | diff out -
    replace_on n1 "$(installed profit)" <<<"sh -c '$identity' self >$PWD/reporter"
    touch go
    wait_job
    as_root --node n1 umount "$(installed profit)"
    # Bit 36 is CAP_BLOCK_SUSPEND, which keeps the user's other processes out.
    sed -E '/^Cap/s/0{16}/0000001000000000/' out | diff - reporter
}

# memory_open PID: says whether alice may open that process's memory, as a debugger would.
memory_open() {
    as_user env LC_ALL=C bash -c ': <>"/proc/$0/mem" && echo opened' "$1" 2>&1 | sed 's/.*: //'
}

@test "the user cannot get into what runs outside the job's limits" {
    local scontrol rescue program child
    scontrol=$(sed -n 's/^SCONTROL = //p' "$CHECKOUT/config.mk") rescue=$(installed profit-rescue)
    replace_on n1 "$rescue" <<<"echo \$\$ >$PWD/rescue; exec $CLUSTER/bin/workload await $PWD/rescued"
    replace_on n1 "$scontrol" <<<"echo \$PPID \$\$ >$PWD/end; $CLUSTER/bin/workload await $PWD/ended"
    submit -wn1 <<<'echo $$ >own; workload await go
        until pgrep -x profit-sampler >sampler; do sleep 0.1; done; kill -KILL $(<sampler)'
    eventually test -s own
    local found
    found=$(memory_open "$(<own)")
    touch go
    eventually test -s rescue
    found+=", $(memory_open "$(<rescue)")"
    touch rescued
    eventually test -s end
    read -r program child <end
    found+=", $(memory_open "$program"), $(memory_open "$child")"
    touch ended
    wait_job
    as_root --node n1 umount "$scontrol" "$rescue"
    assert_equal "$found" "opened, Permission denied, Permission denied, Permission denied"
}

@test "a folder is writable through the user's other groups, and not through root's" {
    install -d -g 64000 -m 770 project
    install -d -g 0 -m 770 roots
    submit --profit-dir=project <<<true
    wait_job
    ls "project/profit-$JOB.pdf"
    submit --profit-dir=roots <<<true
    wait_job
    assert_equal "$(ls -A roots)" ""
}

@test "links planted at our names are not followed" {
    echo precious | tee roots | as_user tee own
    submit <<<'workload await go'
    as_user ln -s roots "profit-$JOB.txt"
    as_user ln -s own "profit-$JOB.sqlite"
    as_user ln -s created "profit-$JOB.pdf"
    touch go
    wait_job
    assert_equal "$(job_field State) $(cat roots own | xargs)" "COMPLETED precious precious"
    [[ ! -e created ]]
}

@test "in a world-writable folder, another user's files and links at our names get nothing" {
    install -d -m 1777 public
    as_user touch own
    submit -o public/out <<<'workload await go'
    as_user --user bob install -m 666 /dev/null "public/profit-$JOB.txt"
    as_user --user bob ln -s "$PWD/own" "public/profit-$JOB.pdf"
    as_user --user bob mkfifo -m 666 "public/profit-$JOB.sqlite"
    touch go
    wait_job
    assert_equal "$(job_field State) $(cat own "public/profit-$JOB.txt")" "COMPLETED "
    assert_message "profit-$JOB"
}

@test "another user cannot read a running job's parts" {
    submit <<<'umask 0; workload sleep 1.5 touch running await go'
    eventually test -e running
    [[ -n $(find "$CLUSTER/home/alice/.cache/profit" -type f) ]]
    assert_equal "$(as_user --user bob find "$CLUSTER/home/alice/.cache/profit" -type f -readable)" ""
    touch go
    wait_job
}

@test "no variable of the job makes root write or run anything" {
    mkdir locked
    as_user mkdir traps
    for program in profit profit-sampler scontrol sh; do
        printf '#!/bin/bash\nid -u >>%s/traps/ran\n' "$PWD" | install /dev/stdin traps/$program
    done
    local name variables=(PATH="$PWD/traps:/usr/bin:/bin" LD_DEBUG=files)
    for name in HOME TMPDIR XDG_CACHE_HOME LD_DEBUG_OUTPUT {SLURM_,}PROFIT_{CONFIG,DIR,SPOOL}; do
        variables+=("$name=$PWD/locked/$name")
    done
    submit -N2 --export="ALL$(printf ',%s' "${variables[@]}")" <<<'srun /bin/true'
    wait_job
    assert_equal "$(ls -A locked)" ""
    run ! grep -x 0 traps/ran
    assert_equal "$(find . -name "profit-$JOB.*" -uid 0)" ""
}

@test "program names and threading variables are stored, and no argument or other variable" {
    cat >script <<'END'
#!/bin/bash
srun workload touch secret-argument burn 0.5 sleep 3
cp -r ~/.cache/profit parts
END
    JOB=$(as_user env TOKEN=secret-variable OMP_NUM_THREADS=17 sbatch --parsable --profit-report \
        -o out -e err script secret-script-argument)
    finish_job COMPLETED
    pdftotext "profit-$JOB.pdf" pdf.txt
    sql .dump >dump.txt
    grep workload dump.txt
    grep OMP_NUM_THREADS dump.txt
    run ! grep -ral secret- "profit-$JOB".* pdf.txt "$REPORT" parts
}

@test "a job's and a program's names stay plain text in every format" {
    local name=$'=1+1,"\');DROP TABLE job;--\e[2J\\(%s%n\xff' program=$'a) R 1\n\e[31mb'
    as_user cp "$CLUSTER/bin/workload" "$program"
    run_job -J "$name" <<<'./a* burn 0.5 sleep 2'
    assert_cpu_s .summary.cpu_s 0.5
    assert_json '.job.name | startswith("=1+1,") and contains("DROP TABLE job") and contains("%s%n")'
    profit report --format csv "profit-$JOB.sqlite" >report.csv
    run ! grep -l $'\e' "profit-$JOB.txt" err report.csv "$REPORT"
    run ! grep -E '(^|,)"?=1' report.csv
    for file in "profit-$JOB.txt" report.csv "$REPORT"; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null
    done
    qpdf --check "profit-$JOB.pdf"
    pdftotext "profit-$JOB.pdf" - | grep -F 'DROP TABLE job'
}
