-- What ran: programs, tasks, hot functions and hardware counters.

--- table programs view
SELECT
    name,           --: name | Program | text | The program's name.
    sum(processes), --: processes | Processes | count | How many processes ran it.
    sum(cpu_s),     --: nodes.cpu_s
    sum(cpu_s) / (SELECT sum(cpu_s) FROM program),
                    --: share | Share | share | Its share of the CPU time.
    max(memory_bytes_max), --: memory_peak_bytes | Peak memory | bytes | The most resident memory of one process.
    sum(read_bytes), --: nodes.read_bytes
    sum(write_bytes), --: nodes.write_bytes
    max(mpi),       --: mpi | MPI | count | 1 if it had an MPI library loaded.
    max(openmp),    --: openmp | OpenMP | count | 1 if it had an OpenMP runtime loaded.
    max(variables)  --: variables | Threading variables | text | The environment variables that set its threads.
FROM program GROUP BY name ORDER BY 3 DESC, 5 DESC;

--- table tasks view lazy
SELECT
    s.name,         --: step | Step | text | The step: batch is the job's script, and each srun gets a number.
    n.name,         --: gpus.node
    t.task,         --: task | Task | count | The task's number in its step.
    t.program,      --: program | Program | text | The program that used the most CPU time.
    t.cpu_user_s + t.cpu_system_s, --: nodes.cpu_s
    t.cpu_system_s, --: nodes.cpu_system_s
    t.io_wait_s,    --: io_wait_s | I/O wait | s | Its threads' time waiting for storage. An estimate.
    t.memory_bytes_max, --: memory_peak_bytes | Peak memory | bytes | The most resident memory. Shared pages count for each process.
    t.read_bytes,   --: nodes.read_bytes
    t.write_bytes,  --: nodes.write_bytes
    t.exit_code     --: exit_code | Exit code | count | What it returned. 0 means success.
FROM task t JOIN step s ON s.id = t.step_id JOIN node n ON n.id = t.node_id
ORDER BY t.step_id, t.task;

-- A name in brackets stands for processes that were not seen.
--- shorthand _named
SELECT * FROM programs WHERE name NOT GLOB '(*';

--- figures program
SELECT
    name,           --: name | Main program | text | The program that used the most CPU time.
    share,          --: share | Main program's share | share | Its share of the CPU time.
    processes,      --: programs.processes
    mpi,            --: programs.mpi
    openmp,         --: programs.openmp
    CASE WHEN ' ' || variables GLOB '* OMP_NUM_THREADS=[0-9]*' THEN CAST(substr(variables,
        instr(' ' || variables, ' OMP_NUM_THREADS=') + 16) AS INTEGER) END,
                    --: omp_num_threads | OMP_NUM_THREADS | count | The number of threads that this variable asked of it.
    (SELECT name FROM _named ORDER BY memory_peak_bytes DESC LIMIT 1),
                    --: largest | Largest program | text | The program with the most memory in one process.
    (SELECT group_concat(name, ' ') FROM (SELECT name FROM _named LIMIT 12)),
                    --: names | Programs | text | The programs that used the most CPU time.
    EXISTS (SELECT 1 FROM notes WHERE source = 'ssh'),
                    --: ssh | Ran ssh | count | 1 if the job ran ssh. Work started that way is not seen.
    EXISTS (SELECT 1 FROM programs WHERE name IN ('mpirun', 'mpiexec', 'orterun', 'prterun')
            OR name GLOB 'mpi[er][xu][en]*.*')
                    --: mpirun | Ran mpirun | count | 1 if the job ran an MPI launcher other than srun.
FROM (SELECT 1) LEFT JOIN (SELECT * FROM _named LIMIT 1);

--- work _sampled
SELECT *, compute_s + mpi_s + openmp_s + system_s AS all_s FROM (
    SELECT step_id, phase, total(own_s) AS own_s, total(numerical_s) AS numerical_s,
        total(interpreter_s) AS interpreter_s, total(gpu_runtime_s) AS gpu_runtime_s,
        total(mpi_s) AS mpi_s, total(openmp_s) AS openmp_s, total(system_s) AS system_s,
        total(own_s) + total(numerical_s) + total(interpreter_s) + total(gpu_runtime_s) AS compute_s
    FROM thread_time GROUP BY step_id, phase);

-- Kernel time spent for MPI or OpenMP counts as theirs. Samples of under half of the CPU time say
-- too little about the whole. What was not sampled is taken to be like the rest, but for its system
-- time: threads that are left out for switching often have much of that.
--- figures time
SELECT
    compute_s * scale, --: compute | Compute | share | CPU time in the program and its libraries, other than MPI and the OpenMP runtime.
    mpi_s * scale,  --: mpi | MPI | share | CPU time inside MPI: sending, receiving and spinning while it waits.
    openmp_s * scale, --: openmp | OpenMP runtime | share | CPU time inside the OpenMP runtime, mostly spinning while it waits.
    coalesce(system, summary.cpu_system_s / summary.cpu_s)
                    --: system | System | share | CPU time in the kernel, other than for MPI and the OpenMP runtime where those were sampled.
FROM (
    SELECT *, (1 - system) / (all_s - system_s) AS scale
    FROM (
        SELECT *, (system_s + max(0, min(summary.cpu_s - all_s, summary.cpu_system_s - system_s)))
            / max(all_s, summary.cpu_s) AS system
        FROM (
            SELECT sum(compute_s) AS compute_s, sum(mpi_s) AS mpi_s, sum(openmp_s) AS openmp_s,
                sum(system_s) AS system_s,
                CASE WHEN sum(all_s) >= 0.5 * summary.cpu_s THEN sum(all_s) END AS all_s
            FROM _sampled)));

-- libc's time goes to the class of its caller, so a function is shown under its busiest row's.
--- work _hotspot
SELECT library, function, class, sum(cpu_s) AS cpu_s, location, max(cpu_s),
    sum(cpu_s * scalar_share) / sum(cpu_s * (scalar_share IS NOT NULL)) AS scalar_share,
    sum(cpu_s * float_share) / sum(cpu_s * (float_share IS NOT NULL)) AS float_share, vector_bits
FROM hotspot GROUP BY library, function;

--- table hotspots rows
SELECT
    function,       --: function | Function | text | The function's name. None stands for the rest of its library.
    library,        --: library | Library | text | The program or library that it lies in.
    cpu_s * scale,  --: programs.share
    cpu_s * scale * summary.cpu_s, --: nodes.cpu_s
    class,          --: class | Kind of code | text | own, numerical, reference-blas, interpreter, gpu-runtime, mpi or openmp.
    location,       --: location | Source line | text | Its hottest line, where there is debug information.
    scalar_share,   --: scalar_share | Scalar | share | The share of its floating-point instructions that work on one number at a time.
    vector_bits,    --: vector_bits | Vector width | count | The usual width of its vector instructions, in bits.
    float_share     --: float_share | Floating point | share | Floating-point arithmetic among its hot instructions.
FROM _hotspot, (
    SELECT 1 / CASE WHEN time.compute IS NULL THEN summary.cpu_s
        ELSE max(sum(all_s), (SELECT total(cpu_s) FROM hotspot)) END AS scale
    FROM _sampled)
WHERE cpu_s > 0 ORDER BY 3 DESC LIMIT 50;

--- figures code
SELECT
    coverage,       --: coverage | Sampled | share | The share of the CPU time in which functions were sampled.
    own_s * scale,  --: own | Own code | share | CPU time in the program itself and in ordinary libraries.
    numerical_s * scale, --: numerical | Numerical libraries | share | CPU time in BLAS, FFT and similar libraries.
    interpreter_s * scale, --: interpreter | Interpreter | share | CPU time in the interpreter of Python, R or a similar language.
    gpu_runtime_s * scale, --: gpu_runtime | GPU runtime | share | CPU time in the GPU's driver and runtime, often waiting for the GPU.
    (SELECT sum(share) FROM hotspots WHERE class = 'reference-blas'),
                    --: reference_blas | Reference BLAS | share | CPU time in an untuned BLAS library.
    coalesce(h.function, h.library),
                    --: hottest | Hottest function | text | The computing function with the most CPU time.
    h.share,        --: hottest_share | Hottest function's share | share | Its share of the CPU time.
    CASE WHEN summary.cores_used <= 1.1 AND summary.cores > 1 AND h.function IS NOT NULL THEN
        1 / (1 - h.share * min(1, summary.cores_used) * (1 - 1 / summary.cores)) END,
                    --: amdahl_speedup | Gain if parallel | ratio | How many times faster a serial job would be at best with that function spread over its cores, by Amdahl's law.
    v.scalar,       --: scalar_share | Scalar arithmetic | share | The share of the hot floating-point instructions that work on one number at a time.
    v.bits,         --: hotspots.vector_bits
    s.share,        --: scalar_time | Time in scalar loops | share | CPU time in the program's own floating-point functions that are mostly scalar.
    s.name          --: scalar_function | Hottest scalar function | text | The hottest of those functions.
FROM (
    SELECT min(1, sum(all_s) / summary.cpu_s) AS coverage,
        time.compute / sum(compute_s) AS scale, total(own_s) AS own_s,
        total(numerical_s) AS numerical_s, total(interpreter_s) AS interpreter_s,
        total(gpu_runtime_s) AS gpu_runtime_s FROM _sampled)
LEFT JOIN (SELECT * FROM hotspots WHERE class NOT IN ('mpi', 'openmp') LIMIT 1) h
LEFT JOIN (
    SELECT sum(share * float_share * scalar_share) / sum(share * float_share) AS scalar,
        (SELECT vector_bits FROM hotspots WHERE scalar_share < 0.5 AND float_share >= 0.1) AS bits
    FROM hotspots WHERE scalar_share IS NOT NULL) v
LEFT JOIN (
    SELECT sum(share) AS share, max(share),
        coalesce(function, library) || coalesce(' (' || location || ')', '') AS name
    FROM hotspots WHERE class = 'own' AND scalar_share > 0.8 AND float_share >= 0.15
        AND library NOT GLOB 'lib[mc][.-]*') s;

--- table counters
SELECT
    event,          --: event | Event | text | The hardware event, by PAPI's name.
    sum(value),     --: value | Count | count | The job's total.
    max(multiplexed), --: multiplexed | Scaled | count | 1 if it was counted part of the time and scaled up.
    min(1, sum(covered_cpu_s) / summary.cpu_s)
                    --: coverage | Coverage | share | The share of the CPU time in which the counters were attached.
FROM counter GROUP BY event;

-- Rates are scaled up for the CPU time that was not counted, unless that is most of it.
--- work _event
SELECT CASE WHEN min(coverage) >= 0.5 THEN job.elapsed_s * min(coverage) END AS counted_s,
    min(coverage) AS coverage, max(multiplexed) AS multiplexed,
    total(CASE event WHEN 'PAPI_TOT_CYC' THEN value END) AS cycles,
    sum(CASE event WHEN 'PAPI_TOT_INS' THEN 1.0 * value END) AS instructions,
    coalesce(sum(CASE event WHEN 'PAPI_FP_OPS' THEN 1.0 * value END),
        sum(CASE WHEN event IN ('PAPI_DP_OPS', 'PAPI_SP_OPS') THEN 1.0 * value END)) AS flops,
    sum(CASE event WHEN 'PAPI_FP_INS' THEN 1.0 * value END) AS float_instructions,
    coalesce(sum(CASE event WHEN 'PAPI_LST_INS' THEN 1.0 * value END),
        sum(CASE event WHEN 'PAPI_LD_INS' THEN 1.0 * value END)
        + sum(CASE event WHEN 'PAPI_SR_INS' THEN value END)) AS loads_stores,
    coalesce(sum(CASE event WHEN 'PAPI_BR_INS' THEN 1.0 * value END),
        sum(CASE event WHEN 'PAPI_BR_CN' THEN 1.0 * value END),
        sum(CASE event WHEN 'PAPI_BR_PRC' THEN 1.0 * value END)
        + sum(CASE event WHEN 'PAPI_BR_MSP' THEN value END)) AS branches,
    sum(CASE event WHEN 'PAPI_BR_MSP' THEN 1.0 * value END) AS branch_misses,
    sum(CASE event WHEN 'PAPI_L1_DCA' THEN 1.0 * value END) AS l1_accesses,
    sum(CASE event WHEN 'PAPI_L1_DCM' THEN 1.0 * value END) AS l1_misses,
    sum(CASE event WHEN 'PAPI_L1_ICM' THEN 1.0 * value END) AS l1_code_misses,
    coalesce(sum(CASE event WHEN 'PAPI_L2_DCM' THEN 1.0 * value END),
        sum(CASE event WHEN 'PAPI_L2_TCM' THEN 1.0 * value END)) AS l2_misses,
    coalesce(sum(CASE event WHEN 'PAPI_L3_TCM' THEN 1.0 * value END),
        sum(CASE event WHEN 'PAPI_L3_DCM' THEN 1.0 * value END)) AS l3_misses,
    sum(CASE event WHEN 'PAPI_TLB_DM' THEN 1.0 * value END) AS tlb_misses,
    sum(CASE event WHEN 'PAPI_RES_STL' THEN 1.0 * value END) AS stalls,
    sum(CASE event WHEN 'PAPI_STL_ICY' THEN 1.0 * value END) AS no_issue,
    sum(CASE event WHEN 'PAPI_MEM_SCY' THEN 1.0 * value END) AS memory_stalls
FROM counters;

--- figures pmu
SELECT
    coverage,       --: counters.coverage
    multiplexed,    --: counters.multiplexed
    instructions / cycles, --: ipc | Instructions per cycle | ratio | Instructions finished in a clock cycle. Cores can do 4 or more.
    instructions / counted_s, --: instructions_per_s | Instruction rate | count/s | Instructions over the elapsed time, scaled up where only part was counted.
    flops / counted_s, --: flops_per_s | Flop rate | flop/s | Floating-point operations over the elapsed time, scaled up where only part was counted.
    flops / (summary.cpu_s * coverage), --: flops_per_cpu_s | Flop rate of a core | flop/s | Floating-point operations over the CPU time.
    flops / cycles, --: flops_per_cycle | Flops per cycle | ratio | Floating-point operations in a clock cycle.
    float_instructions / instructions, --: float_share | Floating-point instructions | share | Their share of all instructions.
    loads_stores / cycles, --: loads_stores_per_cycle | Loads and stores per cycle | ratio | Memory instructions in a clock cycle.
    loads_stores / coalesce(float_instructions, flops), --: loads_stores_per_flop | Loads and stores per flop | ratio | Memory instructions for each floating-point one.
    branch_misses / branches, --: branch_miss_share | Branches mispredicted | share | The share of the branches that the CPU guessed wrongly.
    1000 * branch_misses / instructions, --: branch_misses_per_1000 | Branch misses per 1,000 instructions | ratio | Each costs some 15 cycles.
    l1_accesses / instructions, --: l1_accesses_per_instruction | L1 accesses per instruction | ratio | Accesses to the first data cache for each instruction.
    max(0, 1 - l1_misses / coalesce(l1_accesses, loads_stores)), --: l1_hit_share | L1 hit rate | share | Data accesses that the first cache served.
    max(0, 1 - l2_misses / l1_misses), --: l2_hit_share | L2 hit rate | share | Misses of the first cache that the second served.
    max(0, 1 - l3_misses / l2_misses), --: l3_hit_share | L3 hit rate | share | Misses of the second cache that the third served.
    max(0, coalesce(l1_accesses, loads_stores) / l1_misses - 1), --: l1_reuse | L1 line reuse | ratio | Hits in the first cache for each line that it loaded.
    max(0, l1_misses / l2_misses - 1), --: l2_reuse | L2 line reuse | ratio | Hits in the second cache for each line that it loaded.
    max(0, l2_misses / l3_misses - 1), --: l3_reuse | L3 line reuse | ratio | Hits in the third cache for each line that it loaded.
    1000 * l1_code_misses / instructions, --: l1_code_misses_per_1000 | L1 code misses per 1,000 instructions | ratio | Instructions that were not in the first cache.
    1000 * l3_misses / instructions, --: l3_misses_per_1000 | L3 misses per 1,000 instructions | ratio | Accesses that had to go to main memory.
    1000 * tlb_misses / instructions, --: tlb_misses_per_1000 | TLB misses per 1,000 instructions | ratio | Accesses whose page address had to be looked up.
    64 * l1_misses / counted_s, --: l2_bytes_per_s | Traffic from L2 | bytes/s | Misses of the first cache, at 64 bytes a line.
    64 * l2_misses / counted_s, --: l3_bytes_per_s | Traffic from L3 | bytes/s | Misses of the second cache, at 64 bytes a line.
    64 * l3_misses / counted_s, --: memory_bytes_per_s | Traffic from memory | bytes/s | Misses of the third cache, at 64 bytes a line. Prefetched lines may be missing.
    stalls / cycles, --: stall_share | Cycles stalled | share | Cycles in which the core waited for any resource.
    no_issue / cycles, --: no_issue_share | Cycles with no instruction | share | Cycles in which no instruction was issued.
    memory_stalls / cycles --: memory_stall_share | Cycles stalled on memory | share | Cycles in which the core waited for memory.
FROM _event;

-- The roofs are those of the job's cores: their part of what `profit calibrate` measured.
--- figures roofline
SELECT
    name,           --: name | Node type | text | The site's calibration that fits the job's processor.
    flops,          --: peak_flops_per_s | Peak flop rate | flop/s | What the job's cores can reach.
    l1,             --: l1_bytes_per_s | L1 bandwidth | bytes/s | What the job's cores can load from the first cache.
    l2,             --: l2_bytes_per_s | L2 bandwidth | bytes/s | What they can load from the second cache.
    l3,             --: l3_bytes_per_s | L3 bandwidth | bytes/s | What they can load from the third cache.
    memory,         --: memory_bytes_per_s | Memory bandwidth | bytes/s | Their part of the nodes' memory bandwidth.
    intensity,      --: intensity | Arithmetic intensity | ratio | Floating-point operations for each byte from memory.
    pmu.flops_per_s, --: pmu.flops_per_s
    pmu.flops_per_s / min(flops, intensity * memory),
                    --: roof_share | Share of the roof | share | The flop rate over the most that this intensity allows.
    CASE WHEN intensity * memory < flops THEN 'memory' WHEN intensity * memory >= flops
        THEN 'compute' END --: bound | Bound by | text | Which roof lies over the job: memory or compute.
FROM (SELECT pmu.flops_per_s / pmu.memory_bytes_per_s AS intensity) LEFT JOIN (
    SELECT name, part * sum(CASE key WHEN 'flops' THEN number END) AS flops,
        part * sum(CASE key WHEN 'l1_bytes_per_s' THEN number END) AS l1,
        part * sum(CASE key WHEN 'l2_bytes_per_s' THEN number END) AS l2,
        part * sum(CASE key WHEN 'l3_bytes_per_s' THEN number END) AS l3,
        part * sum(CASE key WHEN 'memory_bytes_per_s' THEN number END) AS memory
    FROM _setting JOIN (
        SELECT name, summary.cores / coalesce(sum(CASE key WHEN 'cores' THEN number END),
                                              hardware.cores) AS part
        FROM _setting WHERE section = 'roofline' GROUP BY name
        HAVING max(key = 'cpu_model' AND text = hardware.cpu_model)
        ORDER BY abs(part * hardware.cores - summary.cores) LIMIT 1) USING (name)
    WHERE section = 'roofline' GROUP BY name);
