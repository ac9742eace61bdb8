# Our programs take no LD_* variable from a job, so a stand-in gets in through a wrapper.

# wrap_program PATH NAME=VALUE...: that program, in a copy of the build, gets those variables.
wrap_program() {
    mv "$1" "$1.real"
    install /dev/stdin "$1" <<END
#!/bin/bash
export $(printf '%q ' "${@:2}")
exec -a "$1" "$1.real" "\$@"
END
}
