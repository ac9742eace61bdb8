#!/bin/bash
# usage: compare.sh NAME COMMAND...
# On a machine with one real NVIDIA GPU: runs COMMAND under `profit run -o NAME` beside nvidia-smi,
# prints both views and fails if they differ by more than 5 points of use, 2% of memory, 10% of
# power and energy, or 3 degrees. For example: compare.sh half python3 tests/gpu/load.py 0.5 30 8
set -euo pipefail
name=$1
shift
nvidia-smi --format=csv,noheader,nounits --loop-ms=100 \
    --query-gpu=timestamp,utilization.gpu,memory.used,power.draw,temperature.gpu >"$name.smi" &
watcher=$!
trap 'kill $watcher' EXIT
profit run -o "$name" -- "$@"

# Compares the stretch for which profit has readings, which leaves out the driver's start.
sqlite3 -readonly "$name.sqlite" <<END | tee "$name.comparison"
CREATE TEMP TABLE smi (time TEXT, use REAL, mib REAL, power REAL, temperature REAL);
.import --csv --schema temp '$name.smi' smi
CREATE TEMP VIEW span AS SELECT start_time + min(bin) * bin_s AS first,
    start_time + (max(bin) + 1) * bin_s AS last FROM job, gpu_sample WHERE energy_j IS NOT NULL;
CREATE TEMP VIEW theirs AS SELECT avg(use) AS use, max(mib) AS mib, avg(power) AS power,
    avg(power) * (last - first) AS energy, max(temperature) AS temperature FROM smi, span
    WHERE (julianday(replace(time, '/', '-'), 'utc') - 2440587.5) * 86400 BETWEEN first AND last;
CREATE TEMP VIEW ours AS SELECT 100 * avg(use) AS use, max(memory_bytes_max) / 1048576.0 AS mib,
    avg(power_w) AS power, sum(energy_j) AS energy, max(temperature_c_max) AS temperature
    FROM gpu_sample WHERE energy_j IS NOT NULL;
WITH pair (figure, profit, smi, margin) AS (
    SELECT 'use %', o.use, t.use, 5 FROM ours o, theirs t UNION ALL
    SELECT 'memory MiB', o.mib, t.mib, max(0.02 * t.mib, 1) FROM ours o, theirs t UNION ALL
    SELECT 'power W', o.power, t.power, 0.1 * t.power FROM ours o, theirs t UNION ALL
    SELECT 'energy J', o.energy, t.energy, 0.1 * t.energy FROM ours o, theirs t UNION ALL
    SELECT 'temperature C', o.temperature, t.temperature, 3 FROM ours o, theirs t)
SELECT printf('%-14s profit %9.1f  nvidia-smi %9.1f  %s', figure, profit, smi,
    iif(abs(profit - smi) <= margin, 'ok', 'DIFFERS')) FROM pair;
END
! grep -q DIFFERS "$name.comparison"
