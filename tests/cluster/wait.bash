# wait_until SECONDS COMMAND...: repeats COMMAND until it succeeds, or fails after SECONDS.
# The pauses grow with what COMMAND takes, so that polling cannot crowd out a slow machine's work.
wait_until() {
    local deadline=$((SECONDS + $1)) start_us pause_ms
    shift
    while start_us=${EPOCHREALTIME/[.,]/} && ! "$@"; do
        if ((SECONDS >= deadline)); then
            echo "gave up waiting for: $*" >&2
            return 1
        fi
        pause_ms=$((100 + 4 * (${EPOCHREALTIME/[.,]/} - start_us) / 1000))
        sleep "$((pause_ms < 100 || pause_ms > 1500 ? 1500 : pause_ms))e-3"
    done
}
