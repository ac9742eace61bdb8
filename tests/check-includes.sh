#!/bin/bash
# Checks every #include against the layout in docs/architecture.md. Tests may include anything.
set -euo pipefail
cd "$(dirname "$0")/.."

# A folder, and the others of ours that it may include.
declare -A may_include=(
    [common]='launch'
    [launch]=''
    [spank]='launch'
    [store]='common launch'
    [sampler]='store common launch'
    [analysis]='store common'
    [text]='analysis common'
    [pdf]='analysis common'
    [cli]='common launch store sampler analysis text pdf'
    [kernels]=''
)

# A library's headers, and the only folder that may use them.
declare -A only_user=(
    ['ini\.h']=common
    ['slurm/.*']=spank
    ['sqlite3.*']=store
    ['papi.*|hwloc.*|elfutils/.*|(libelf|gelf|dwarf)\.h|capstone.*']=sampler
    ['(cjson/)?cJSON.*']=text
    ['hpdf.*']=pdf
    ['(omp|mpi|cblas)\.h|cuda.*']=kernels
)

# fault FOLDER QUOTE HEADER: prints what is wrong with that include, if anything.
fault() {
    local folder=$1 quote=$2 header=$3 pattern
    for pattern in "${!only_user[@]}"; do
        if [[ $header =~ ^($pattern)$ && $folder != "${only_user[$pattern]}" ]]; then
            echo "only ${only_user[$pattern]}/ may use $header"
        fi
    done
    if [[ $quote == '"' && $header == */* && " $folder ${may_include[$folder]} " != *" ${header%%/*} "* ]]; then
        echo "$folder/ may not include $header"
    elif [[ $folder =~ ^(spank|launch)$ && $header =~ ^(zlib|uthash|slurm/slurm)\.h$ ]]; then
        echo "$folder/ is loaded by root and uses libc and spank.h alone"
    fi
}

status=0
while IFS=: read -r file line text; do
    [[ $text =~ ([\"\<])([^\"\>]+) ]] || continue
    message=$(fault "${file%%/*}" "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")
    [[ -z $message ]] || { echo "$file:$line: $message" >&2 && status=1; }
done < <(grep -rsnE --include='*.[ch]' --include='*.cu' '^\s*#\s*include' "${!may_include[@]}")
exit $status
