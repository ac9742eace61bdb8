# wait_until SECONDS COMMAND...: repeats COMMAND until it succeeds, or fails after SECONDS.
wait_until() {
    local deadline=$((SECONDS + $1)) pause=0.05 tries=0
    shift
    until "$@"; do
        if ((SECONDS >= deadline)); then
            echo "gave up waiting for: $*" >&2
            return 1
        fi
        ((++tries < 10)) || pause=0.2
        sleep "$pause"
    done
}
