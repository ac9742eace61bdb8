-- How evenly the work was spread, and the account of the core-hours.
--
-- A team works in step: the ranks of a launch, or the threads of a process. Useful time is compute
-- time where the team was sampled, and else CPU time.

-- srun's own tasks are ranks. Under mpirun the ranks are the processes that it numbered, and Open
-- MPI keeps those of the first node in the batch step, so its steps are one team with that.
--- work _teamed
SELECT s.id, s.end_s - s.start_s AS wall_s,
    coalesce(s.tasks > 1 AND NOT coalesce(p.proxy, 0), 0) AS direct,
    CAST(CASE WHEN p.daemon THEN coalesce((SELECT id FROM step WHERE name = 'batch'), s.id)
              ELSE s.id END AS INTEGER) AS team,
    coalesce(p.mpi, 0) OR coalesce(c.mpi_s > 0, 0) AS mpi,
    coalesce(c.all_s, 0) + 0.3 < 0.995 * t.cpu_s AS has_gaps
FROM step s
LEFT JOIN (SELECT step_id, sum(all_s) AS all_s, sum(mpi_s) AS mpi_s FROM _sampled GROUP BY step_id) c
    ON c.step_id = s.id
LEFT JOIN (SELECT step_id, sum(cpu_user_s + cpu_system_s) AS cpu_s FROM step_node GROUP BY step_id) t
    ON t.step_id = s.id
LEFT JOIN (
    SELECT step_id, max(mpi) AS mpi, max(name IN ('orted', 'prted')) AS daemon,
        max(name IN ('orted', 'prted', 'hydra_pmi_proxy', 'hydra_bstrap_pr', 'pmi_proxy')) AS proxy
    FROM program GROUP BY step_id) p ON p.step_id = s.id;

-- A member that went unsampled for a while would seem to have had less work. So a team counts as
-- sampled only if each of its busy threads was, but for a twentieth and its start.
--- work _patchy
SELECT team FROM (
    SELECT s.team, max(t.cpu_s) AS top_s,
        max(CASE WHEN coalesce(c.all_s, 0) + 0.3 < 0.95 * t.cpu_s THEN t.cpu_s END) AS patchy_s
    FROM _teamed s JOIN thread t ON t.step_id = s.id
    LEFT JOIN (
        SELECT step_id, node_id, tid, total(own_s) + total(numerical_s) + total(interpreter_s)
            + total(gpu_runtime_s) + total(mpi_s) + total(openmp_s) + total(system_s) AS all_s
        FROM thread_time
        WHERE step_id IN (SELECT id FROM _teamed WHERE team IN (SELECT team FROM _teamed WHERE has_gaps))
        GROUP BY step_id, node_id, tid) c USING (step_id, node_id, tid)
    WHERE s.team IN (SELECT team FROM _teamed WHERE has_gaps) GROUP BY s.team)
WHERE patchy_s >= 0.25 * top_s;

--- work _step
SELECT id, wall_s, direct, team, mpi,
    time.compute IS NOT NULL AND team NOT IN (SELECT team FROM _patchy) AS sampled
FROM _teamed;

--- run
CREATE UNIQUE INDEX temp._step_id ON _step (id);

--- work _numbered
SELECT step_id, node_id, pid, CAST(max(rank) AS INTEGER) AS rank,
    max(end_s) - min(start_s) AS wall_s
FROM thread
WHERE EXISTS (SELECT 1 FROM _step WHERE mpi AND NOT direct) AND rank IS NOT NULL
    AND step_id IN (SELECT id FROM _step WHERE NOT direct)
    AND program NOT IN ('srun', 'mpirun', 'mpiexec', 'orterun', 'prterun', 'orted', 'prted',
        'mpiexec.hydra', 'hydra_pmi_proxy', 'sh', 'bash', 'dash', 'zsh', 'csh', 'tcsh', 'time')
GROUP BY step_id, node_id, pid;

--- run
CREATE INDEX temp._numbered_pid ON _numbered (step_id, node_id, pid);

--- shorthand _work
SELECT t.step_id, t.node_id, t.pid, t.tid, t.phase, s.team, s.direct AND NOT s.mpi AS plain,
    CASE WHEN s.direct THEN t.task ELSE (SELECT rank FROM _numbered p
        WHERE p.step_id = t.step_id AND p.node_id = t.node_id AND p.pid = t.pid) END AS rank,
    coalesce(own_s, 0) + coalesce(numerical_s, 0) + coalesce(interpreter_s, 0)
        + coalesce(gpu_runtime_s, 0) AS useful_s,
    coalesce(mpi_s, 0) + coalesce(openmp_s, 0) + coalesce(system_s, 0) AS other_s
FROM thread_time t CROSS JOIN _step s ON s.id = t.step_id WHERE s.sampled;

-- The grouping is dear, and needed only where phases split a thread's time.
--- work _thread
SELECT step_id, node_id, pid, tid, team, CASE WHEN NOT plain THEN rank END AS rank, useful_s,
    useful_s + other_s AS cpu_s
FROM _work WHERE NOT EXISTS (SELECT 1 FROM phase)
UNION ALL
SELECT step_id, node_id, pid, tid, team, CASE WHEN NOT plain THEN rank END, sum(useful_s),
    sum(useful_s + other_s)
FROM _work WHERE EXISTS (SELECT 1 FROM phase)
GROUP BY step_id, node_id, pid, tid
UNION ALL
SELECT step_id, node_id, pid, tid, step_id, NULL, cpu_s, cpu_s FROM thread
WHERE step_id IN (SELECT id FROM _step WHERE NOT sampled);

--- work _process
SELECT step_id, node_id, pid, team, rank, count(*) AS threads, sum(useful_s) AS useful_s,
    sum(cpu_s) AS cpu_s, max(cpu_s) AS thread_s
FROM _thread GROUP BY step_id, node_id, pid;

-- Without samples, spinning cannot be told from work, so MPI ranks are then left out. Other tasks
-- have their exact CPU time, which also counts those that slept throughout.
--- work _rank
SELECT team, rank, node_id, sum(useful_s) AS useful_s, sum(cpu_s) AS cpu_s,
    max(thread_s) AS thread_s
FROM _process WHERE rank IS NOT NULL GROUP BY team, rank
UNION ALL
SELECT s.team, t.task, t.node_id, t.cpu_user_s + t.cpu_system_s, t.cpu_user_s + t.cpu_system_s, 0
FROM task t CROSS JOIN _step s ON s.id = t.step_id
WHERE s.direct AND NOT s.mpi AND t.cpu_user_s IS NOT NULL;

-- `width` is the number of cores that a member keeps busy. A thread with under 15% of the CPU time
-- of its process's busiest is a helper, and no member; so are all that serve a GPU.
--- work _team
SELECT 'ranks' AS kind, team, members, sum_s, min_s, max_s, worst, node_id, wall_s,
    max(1, round(cpu_s / wall_s + 0.3)) AS width
FROM (
    SELECT r.*, w.rank AS worst, w.node_id, w.max_s,
        max(thread_s, coalesce(CASE WHEN s.direct THEN s.wall_s ELSE n.wall_s END, 0)) AS wall_s
    FROM (
        SELECT team, count(*) AS members, sum(useful_s) AS sum_s, min(useful_s) AS min_s,
            max(cpu_s) AS cpu_s, max(thread_s) AS thread_s
        FROM _rank GROUP BY team HAVING count(*) > 1) r
    JOIN (SELECT team, rank, node_id, max(useful_s) AS max_s FROM _rank GROUP BY team) w USING (team)
    JOIN _step s ON s.id = r.team
    LEFT JOIN (
        SELECT team, max(wall_s) AS wall_s FROM (
            SELECT team, sum(p.wall_s) AS wall_s
            FROM _numbered p JOIN _step k ON k.id = p.step_id GROUP BY team, rank)
        GROUP BY team) n ON n.team = r.team)
UNION ALL
SELECT 'threads', p.team, count(*), sum(t.useful_s), min(t.useful_s), max(t.useful_s), p.pid,
    p.node_id, p.thread_s, 1
FROM _thread t CROSS JOIN (
    SELECT * FROM _process
    WHERE threads > 1 AND pid > 0 AND thread_s >= 0.5 AND cpu_s > 1.15 * thread_s LIMIT -1) p
    USING (step_id, node_id, pid)
WHERE t.cpu_s >= 0.15 * p.thread_s AND NOT gpu.at_work
    AND EXISTS (SELECT 1 FROM _process WHERE threads > 1)
GROUP BY p.step_id, p.node_id, p.pid
HAVING count(*) BETWEEN 2 AND (SELECT cpus FROM node WHERE id = p.node_id);

-- Teams added up, weighted by their size. The other columns are those of the largest.
--- work _launch
SELECT team, kind, sum(sum_s) AS useful_s, sum(members * max_s) AS even_s,
    sum(members * width * wall_s) AS offered_s, max(members * width * wall_s) AS largest_s,
    members, min_s, sum_s / members AS mean_s, max_s, worst, node_id
FROM _team GROUP BY team, kind;

-- Brief launches such as `srun hostname` say nothing about the job.
--- work _telling
SELECT * FROM _launch WHERE kind IN (
    SELECT kind FROM _launch GROUP BY kind
    HAVING sum(offered_s / members) >= 0.2 * job.elapsed_s OR sum(useful_s) >= 0.05 * summary.cpu_s);

--- figures balance
SELECT
    ranks,          --: ranks | Balance of ranks | share | Mean over maximum of the ranks' useful time.
    threads,        --: threads | Balance of threads | share | Mean over maximum of the useful time of each process's threads.
    nodes,          --: nodes | Balance of nodes | share | Mean over maximum of the CPU use of the nodes that worked.
    max(ranks_s, nodes_s), --: ranks_gap_s | Waiting for the busiest rank | s | Core time that ranks or nodes had left over beside the busiest.
    threads_s       --: threads_gap_s | Waiting for the busiest thread | s | Core time that threads had left over beside the busiest of their process.
FROM (
    SELECT sum(useful_s) / sum(even_s) AS ranks, total(even_s - useful_s) AS ranks_s
    FROM _telling WHERE kind = 'ranks'), (
    SELECT sum(useful_s) / sum(even_s) AS threads, total(even_s - useful_s) AS threads_s
    FROM _telling WHERE kind = 'threads'), (
    SELECT CASE WHEN count(*) > 1 THEN avg(cpu_use) / max(cpu_use) END AS nodes,
        coalesce(max(cpu_use) * sum(cores) - sum(cpu_use * cores), 0) * job.elapsed_s AS nodes_s
    FROM nodes WHERE status = 'measured' AND cpu_use * cores >= 0.05);

--- figures efficiency
SELECT
    kind,           --: over | Efficiency of | text | What these figures compare: ranks, or else the threads of a process.
    members,        --: members | Ranks or threads | count | How many were compared, in the largest launch.
    min(1, useful_s / offered_s),
                    --: parallel | Parallel efficiency | share | Mean useful time over run time: load balance times communication efficiency.
    useful_s / even_s, --: load_balance | Load balance | share | Mean over maximum of useful time.
    min(1, even_s / offered_s),
                    --: communication | Communication efficiency | share | The useful time of the busiest over the run time.
    min_s,          --: useful_min_s | Least useful time | s | That of the rank or thread with the least work.
    mean_s,         --: useful_mean_s | Mean useful time | s | Time spent computing, averaged over ranks or threads.
    max_s,          --: useful_max_s | Most useful time | s | That of the rank or thread with the most work.
    CASE kind WHEN 'ranks' THEN worst END,
                    --: worst_rank | Busiest rank | count | The rank with the most work, for which the others wait.
    (SELECT name FROM node WHERE id = node_id)
                    --: worst_node | Its node | text | Where that rank or those threads ran.
FROM (
    SELECT kind, sum(useful_s) AS useful_s, sum(even_s) AS even_s, sum(offered_s) AS offered_s,
        max(largest_s), members, min_s, mean_s, max_s, worst, node_id
    FROM _telling GROUP BY kind ORDER BY sum(offered_s) * (1 + 9 * (kind = 'ranks')) DESC LIMIT 1);

-- Waiting for the busiest is taken out of the time in MPI, then of that in the OpenMP runtime,
-- then of the idle time. The parts that are known add up to the total.
--- figures account
SELECT
    summary.core_hours, --: total | Allocated | core-hours | Allocated cores times elapsed time.
    busy * time.compute, --: productive | Productive | core-hours | Computing, outside MPI, the OpenMP runtime and the kernel.
    CASE WHEN time.compute IS NULL THEN busy * (1 - coalesce(time.system, 0)) END,
                    --: unclassified | Busy, not sampled | core-hours | Busy time that may be work or spinning: telling them apart needs samples.
    idle - in_idle, --: unused | Unused cores | core-hours | Allocated cores with nothing to do.
    io_wait,        --: io_wait | I/O wait | core-hours | Cores standing still while threads waited for storage.
    busy * time.mpi - in_mpi, --: communication | Communication | core-hours | Time in MPI, other than waiting for the busiest rank.
    CASE WHEN time.compute IS NOT NULL OR in_idle > 0 THEN in_mpi + in_openmp + in_idle END,
                    --: imbalance | Load imbalance | core-hours | Waiting for the rank, thread or node with the most work.
    busy * time.openmp - in_openmp, --: openmp_wait | OpenMP wait | core-hours | Time in the OpenMP runtime, other than waiting for the busiest thread.
    busy * time.system, --: system | System | core-hours | Time in the kernel.
    CASE WHEN unmeasured > 1e-6 * summary.core_hours THEN unmeasured END,
                    --: unmeasured | Not measured | core-hours | Time on nodes whose data is missing.
    lost,           --: lost | Lost | core-hours | All but productive, unsampled and unmeasured time.
    lost - CASE WHEN gpu.at_work OR job.kind = 'run' THEN idle - in_idle ELSE 0 END,
                    --: wasted | Wasted | core-hours | Lost time, less idle cores that were beside busy GPUs or that nobody asked for.
    busy * time.compute / summary.core_hours
                    --: productive_share | Productive share | share | Productive over allocated core-hours.
FROM (
    SELECT *, max(0, min(idle, gap - in_mpi - in_openmp)) AS in_idle,
        idle + coalesce(io_wait, 0) + busy * coalesce(1 - time.compute, time.system, 0) AS lost,
        summary.core_hours - coalesce(busy + idle + coalesce(io_wait, 0), 0) AS unmeasured
    FROM (
        SELECT *, min(gap - in_mpi, coalesce(busy * time.openmp, 0)) AS in_openmp
        FROM (
            SELECT *, min(balance.ranks_gap_s / 3600, coalesce(busy * time.mpi, 0)) AS in_mpi
            FROM (
                SELECT sum(min(cpu_s, cores * job.elapsed_s)) / 3600 AS busy,
                    summary.idle_s / 3600 AS idle, summary.io_wait_s / 3600 AS io_wait,
                    (balance.ranks_gap_s + balance.threads_gap_s) / 3600 AS gap
                FROM nodes))));

--- table steps rows
SELECT
    s.name,         --: name | Step | text | The step: batch is the job's script, and each srun gets a number.
    p.name,         --: tasks.program
    s.start_s,      --: start_s | Start | s | When it began, from the job's start.
    s.end_s - s.start_s, --: elapsed_s | Elapsed time | s | How long it ran.
    s.launch_s,     --: launch_s | Launch time | s | From srun's start until its tasks ran.
    s.nodes,        --: nodes | Nodes | count | On how many nodes.
    s.tasks,        --: tasks | Tasks | count | The processes that Slurm started for it.
    t.cpu_s,        --: nodes.cpu_s
    t.cpu_s / (s.end_s - s.start_s), --: summary.cores_used
    t.memory,       --: memory_peak_bytes | Peak memory | bytes | The most memory that it needed at once on a node.
    t.read_bytes,   --: nodes.read_bytes
    t.write_bytes,  --: nodes.write_bytes
    t.io_wait_s,    --: tasks.io_wait_s
    t.cpu_s * c.compute, --: productive_s | Productive | s | CPU time spent computing.
    max(0, t.cpu_s * c.mpi - CASE e.kind WHEN 'ranks' THEN e.even_s - e.useful_s ELSE 0 END),
                    --: communication_s | Communication | s | CPU time in MPI, other than waiting for the busiest rank.
    e.even_s - e.useful_s, --: imbalance_s | Load imbalance | s | Core time spent waiting for the busiest rank or thread.
    max(0, t.cpu_s * c.openmp - CASE e.kind WHEN 'threads' THEN e.even_s - e.useful_s ELSE 0 END),
                    --: openmp_wait_s | OpenMP wait | s | CPU time in the OpenMP runtime, other than waiting for the busiest thread.
    coalesce(t.cpu_s * c.system, t.system_s), --: system_s | System | s | CPU time in the kernel.
    min(1, e.useful_s / e.offered_s), --: efficiency.parallel
    e.useful_s / e.even_s, --: efficiency.load_balance
    min(1, e.even_s / e.offered_s), --: communication | Communication efficiency | share | The useful time of the busiest over the run time.
    e.min_s,        --: efficiency.useful_min_s
    e.mean_s,       --: efficiency.useful_mean_s
    e.max_s,        --: efficiency.useful_max_s
    CASE e.kind WHEN 'ranks' THEN e.worst END, --: efficiency.worst_rank
    s.exit_code,    --: tasks.exit_code
    s.signal        --: signal | Signal | count | The signal that ended it.
FROM step s
LEFT JOIN (
    SELECT step_id, sum(cpu_user_s + cpu_system_s) AS cpu_s, sum(cpu_system_s) AS system_s,
        max(memory_bytes_max) AS memory, sum(read_bytes) AS read_bytes,
        sum(write_bytes) AS write_bytes, sum(io_wait_s) AS io_wait_s
    FROM step_node GROUP BY step_id) t ON t.step_id = s.id
LEFT JOIN (SELECT step_id, name, max(cpu_s) FROM program GROUP BY step_id) p
    ON p.step_id = s.id
LEFT JOIN (
    SELECT step_id, sum(all_s) AS all_s, sum(compute_s) / sum(all_s) AS compute,
        sum(mpi_s) / sum(all_s) AS mpi, sum(openmp_s) / sum(all_s) AS openmp,
        sum(system_s) / sum(all_s) AS system
    FROM _sampled GROUP BY step_id) c ON c.step_id = s.id AND c.all_s >= 0.5 * t.cpu_s
LEFT JOIN (
    SELECT *, max(offered_s * (1 + 9 * (kind = 'ranks'))) FROM _launch GROUP BY team) e
    ON e.team = s.id
ORDER BY s.id;

--- work _phase_member
SELECT phase, rank, sum(useful_s) AS useful_s, sum(useful_s + other_s) AS cpu_s
FROM _work
WHERE EXISTS (SELECT 1 FROM phase) AND time.compute IS NOT NULL AND efficiency.over = 'ranks'
    AND rank IS NOT NULL
GROUP BY phase, rank
UNION ALL
SELECT phase, NULL, sum(useful_s), sum(useful_s + other_s)
FROM _work
WHERE EXISTS (SELECT 1 FROM phase) AND time.compute IS NOT NULL AND efficiency.over = 'threads'
GROUP BY phase, step_id, node_id, pid, tid;

--- run
CREATE INDEX temp._bin_bin ON _bin (bin);

--- table phases rows
SELECT
    label,          --: name | Phase | text | The label given to `profit mark`.
    times,          --: count | Times | count | How often it began.
    start_s,        --: steps.start_s
    wall_s,         --: steps.elapsed_s
    cpu_s,          --: nodes.cpu_s
    cpu_s / wall_s, --: summary.cores_used
    compute_s,      --: steps.productive_s
    max(0, mpi_s - CASE efficiency.over WHEN 'ranks' THEN coalesce(gap_s, 0) ELSE 0 END),
                    --: steps.communication_s
    gap_s,          --: steps.imbalance_s
    max(0, openmp_s - CASE efficiency.over WHEN 'threads' THEN coalesce(gap_s, 0) ELSE 0 END),
                    --: steps.openmp_wait_s
    system_s,       --: steps.system_s
    min(io_wait_s, max(0, summary.cores * wall_s - cpu_s)), --: nodes.io_wait_s
    max(0, summary.cores * wall_s - cpu_s - coalesce(io_wait_s, 0)
        - max(0, coalesce(gap_s - mpi_s - openmp_s, 0))),
                    --: unused_s | Unused cores | s | Core time with nothing to do.
    min(1, mean_s / (wall_s * max(1, round(busiest_s / wall_s + 0.3)))), --: efficiency.parallel
    mean_s / max_s, --: efficiency.load_balance
    min(1, max_s / (wall_s * max(1, round(busiest_s / wall_s + 0.3)))), --: efficiency.communication
    min_s,          --: efficiency.useful_min_s
    mean_s,         --: efficiency.useful_mean_s
    max_s,          --: efficiency.useful_max_s
    rank            --: efficiency.worst_rank
FROM (
    SELECT p.*, c.compute_s, c.mpi_s, c.openmp_s, c.system_s,
        coalesce(c.all_s, p.binned_s) AS cpu_s
    FROM (
        SELECT label, count(*) AS times, min(start_s) AS start_s, sum(end_s - start_s) AS wall_s,
            sum((SELECT sum(cpu_s * (min(end_s / job.bin_s, bin + 1) - max(start_s / job.bin_s, bin)))
                 FROM _bin WHERE bin > start_s / job.bin_s - 1 AND bin < end_s / job.bin_s)) AS binned_s,
            sum((SELECT sum(io_wait_s * (min(end_s / job.bin_s, bin + 1) - max(start_s / job.bin_s, bin)))
                 FROM _bin WHERE bin > start_s / job.bin_s - 1 AND bin < end_s / job.bin_s)) AS io_wait_s
        FROM phase GROUP BY label) p
    LEFT JOIN (
        SELECT phase, sum(compute_s) AS compute_s, sum(mpi_s) AS mpi_s, sum(openmp_s) AS openmp_s,
            sum(system_s) AS system_s, sum(all_s) AS all_s
        FROM _sampled WHERE time.compute IS NOT NULL GROUP BY phase) c
        ON c.phase = p.label AND c.all_s + summary.cores * job.bin_s * p.times >= 0.9 * p.binned_s)
LEFT JOIN (
    SELECT phase, avg(useful_s) AS mean_s, min(useful_s) AS min_s, max(useful_s) AS max_s,
        count(*) * max(useful_s) - sum(useful_s) AS gap_s, max(cpu_s) AS busiest_s
    FROM (SELECT *, max(cpu_s) OVER (PARTITION BY phase) AS top_s FROM _phase_member)
    WHERE rank IS NOT NULL OR cpu_s >= 0.15 * top_s
    GROUP BY phase HAVING count(*) > 1) e ON e.phase = label
LEFT JOIN (SELECT phase, rank, max(useful_s) FROM _phase_member GROUP BY phase) w
    ON w.phase = e.phase
ORDER BY start_s;
