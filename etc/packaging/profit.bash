# shellcheck shell=bash
# Bash completion for profit. Commands, options and rules come from the program's own help, so the
# two cannot differ. For anything else bash completes file names.
_profit() {
    local profit=$1 word=$2 before=$3 command=${COMP_WORDS[1]} choices
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$profit" --help | sed -nE '/^Example/q; s/^  ([a-z]+) .*/\1/p')"
    elif [[ $command == run && " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        [[ $before != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    elif [[ $before == --format ]]; then
        choices=$("$profit" "$command" --help 2>/dev/null | grep -e --format |
            grep -owE 'text|json|csv|pdf|clustercockpit|jobstats')
    elif [[ $word == -* ]]; then
        choices="--help $("$profit" "$command" --help 2>/dev/null |
            sed '/^Example/Q' | grep -oE -e '--[a-z][a-z-]*')"
    elif [[ $command == explain ]]; then
        choices=$("$profit" explain 2>/dev/null | sed -nE 's/^ *([a-z]+(-[a-z]+)*)  .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _profit profit
