# One job, and what must be true of it whatever has gone wrong with profit.

# start_victim [SBATCH OPTION...]: it waits on two nodes until assert_unharmed lets it go.
start_victim() {
    submit -N2 "$@" <<'END'
echo before
srun workload burn 0.2 sleep 1.2 touch running await go
echo "after $?"
date +%s >ended
exit 3
END
    eventually test -e running
}

assert_unharmed() {
    touch go
    wait_job
    local late_s=$(($(date +%s) - $(<ended)))
    assert_equal "$(job_field State) $(as_user scontrol show job "$JOB" | grep -ow 'ExitCode=.*')" \
        "FAILED ExitCode=3:0"
    assert_equal "$(<out)" $'before\nafter 0'
    # Slurm's own clean-up and our polling come on top of the 20 s.
    ((late_s <= 20 + 3)) || fail "it ended $late_s s late"
    (($(wc -l <err) <= 12)) || fail "more than 12 lines:" "$(<err)"
    assert_cluster_clean
}
