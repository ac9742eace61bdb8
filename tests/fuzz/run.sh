#!/bin/bash
# usage: run.sh FOLDER SECONDS
# Runs the fuzzers in FOLDER, starting from the files of an invented node.
set -euo pipefail
folder=$1 seconds=$2
FUZZ_TREE=$(mktemp -d)
export FUZZ_TREE
trap 'rm -rf "$FUZZ_TREE"' EXIT
"$(dirname "$0")/../sources/make-tree.sh" "$FUZZ_TREE"

# A seed is a file's name on one line, and then its text.
rm -rf "$folder/seeds"
mkdir "$folder/seeds"
while read -r file; do
    { echo "$file" && cat "$FUZZ_TREE/$file"; } >"$folder/seeds/${file//\//_}"
done < <(find "$FUZZ_TREE" -type f -printf '%P\n')
printf '%s\n' '' '4:cpu,cpuacct:/slurm/job_1/step_0/task_0' '0::/job_1/step_0/user' \
    '9 1 0:3 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw' >"$folder/seeds/cgroup"

for fuzzer in "$folder"/fuzz_*; do
    name=${fuzzer##*/fuzz_}
    mkdir -p "$folder/$name.corpus"
    "$fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=20 -artifact_prefix="$folder/$name-" \
        "$folder/$name.corpus" "$folder/seeds" >"$folder/$name.log" 2>&1 ||
        { tail -n 40 "$folder/$name.log" && exit 1; }
    echo "fuzz $name: $(tail -n 1 "$folder/$name.log")"
done
