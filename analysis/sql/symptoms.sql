-- Figures from which the rules tell causes apart.

-- Stretches in which the whole job did nothing, as runs of consecutive bins.
--- work _still
SELECT min(bin) AS first, max(bin) AS last, sum(live_s) AS still_s
FROM (
    SELECT b.bin, b.live_s, b.bin - row_number() OVER (ORDER BY b.bin) AS run
    FROM _bin b LEFT JOIN _gpu_bin g ON g.bin = b.bin
    WHERE b.nodes = job.nodes AND b.cpu_s + coalesce(b.io_wait_s, 0) <= 0.03 * b.live_s * b.nodes
        AND coalesce(b.io_bytes, 0) <= 1e5 * b.live_s * b.nodes
        AND (g.use_max < 0.01 OR NOT gpu.at_work))
GROUP BY run ORDER BY 3 DESC LIMIT 1;

-- Single threads are looked at on up to eight nodes: those where they waited most for a core.
--- work _shown
SELECT node_id, name, cores FROM nodes WHERE status IN ('measured', 'partial')
ORDER BY round(run_wait_s / (cores * job.elapsed_s), 1) DESC, node_id LIMIT 8;

--- work _shown_thread
SELECT * FROM thread WHERE node_id IN (SELECT node_id FROM _shown) AND cpu_s > 0;

--- work _node_threads
SELECT node_id, max(cpu_s) AS top_s, total(CASE WHEN cpu_s + coalesce(run_wait_s, 0)
    >= 0.05 * (end_s - start_s) THEN end_s - start_s END) / job.elapsed_s AS active
FROM _shown_thread GROUP BY node_id;

--- figures cpu
SELECT
    -- Coarse bins flatten the peak, so a slim file has only that which was stored from fine ones.
    CASE WHEN EXISTS (SELECT 1 FROM note WHERE source = 'slim' AND kind = 'bound')
    THEN (SELECT value FROM main.figure WHERE name = 'cpu.peak_cores')
    ELSE (SELECT busiest_s / live_s FROM _bin WHERE live_s > 0.5 * job.bin_s AND busiest_s IS NOT NULL
          ORDER BY 1 DESC LIMIT 1 OFFSET (SELECT count(*) / 20 FROM _bin)) END,
                    --: peak_cores | Cores at the peak | cores | The most cores busy on a node, leaving out the busiest twentieth of the time.
    (SELECT max(top_s) FROM _node_threads),
                    --: top_thread_s | Busiest thread | s | The CPU time of the busiest thread.
    (SELECT max(active) FROM _node_threads),
                    --: active_threads | Working threads | ratio | The threads with work to do at one time, on average, on the node with the most.
    sum(run_wait_s), --: nodes.run_wait_s
    sum(run_wait_s) / (sum(run_wait_s) + summary.cpu_s),
                    --: run_wait_share | Waiting for a core | share | The share of their runnable time that threads waited for a core.
    (sum(run_wait_s) + summary.cpu_s) / job.elapsed_s,
                    --: runnable | Runnable threads | ratio | The threads that were running or ready to, on average.
    (SELECT max(crowd) FROM (
        SELECT sum((cpu_s + run_wait_s) * (cpu_s + run_wait_s) / live_s) / sum(cpu_s + run_wait_s)
            / (SELECT sum(cores) FROM nodes WHERE status <> 'unused') AS crowd FROM _bin
        UNION ALL SELECT max((cpu_s + run_wait_s) / cores) / job.elapsed_s FROM nodes)),
                    --: threads_per_core | Runnable threads for each core | ratio | How many of the job's own threads wanted each core while it worked.
    sum(context_switches), --: context_switches | Context switches | count | How often a thread gave up its core or lost it.
    max(cpu_pressure_s) / job.elapsed_s,
                    --: pressure | CPU pressure | share | The share of the time in which some thread was stalled for a core, on the worst node.
    (SELECT still_s FROM _still), --: still_s | Longest standstill | s | The longest stretch with no computing, I/O or GPU work.
    (SELECT first * job.bin_s FROM _still), --: still_start_s | Its start | s | When that stretch began, from the job's start.
    (SELECT last >= job.bins - 2 FROM _still), --: still_to_end | It lasted to the end | count | 1 if the job never went back to work.
    (SELECT max(tasks) FROM (
        SELECT tasks FROM step WHERE name <> 'batch' GROUP BY tasks
        HAVING total(coalesce(end_s, job.elapsed_s) - start_s) >= 0.2 * job.elapsed_s
        UNION ALL
        SELECT s.tasks FROM step_node n CROSS JOIN step s ON s.id = n.step_id WHERE s.name <> 'batch'
        GROUP BY s.tasks HAVING total(cpu_user_s + cpu_system_s) >= 0.05 * summary.cpu_s)),
                    --: step_tasks | Most tasks in a step | count | The most processes that one srun started, leaving out brief ones such as `srun hostname`.
    (SELECT count(*) FROM _numbered WHERE rank > 0) > 0 OR program.mpirun,
                    --: mpirun_ranks | Ranks by mpirun | count | 1 if an MPI launcher other than srun started ranks.
    (SELECT max(together) FROM (
        SELECT sum(change) OVER (ORDER BY at_s, change) AS together FROM (
            SELECT start_s AS at_s, tasks AS change FROM step WHERE name <> 'batch'
            UNION ALL SELECT end_s, -tasks FROM step WHERE name <> 'batch' AND end_s IS NOT NULL))),
                    --: tasks_together | Most tasks at once | count | The most tasks that steps ran at the same time.
    (SELECT sum(launch_s) FROM step),
                    --: launch_s | Launching steps | s | The time from each srun's start until its tasks ran, added up.
    (SELECT avg(end_s - start_s) FROM step WHERE name <> 'batch'),
                    --: step_mean_s | Mean step length | s | How long a step ran, on average.
    (SELECT total(cpu_s) / summary.cpu_s FROM (
        SELECT sum(cpu_user_s + cpu_system_s) AS cpu_s FROM task
        WHERE step_id IN (SELECT id FROM _step WHERE direct AND NOT mpi) GROUP BY step_id
        HAVING min(program) = max(program) AND count(program) > 1 AND min(program) NOT GLOB '(*'
            AND min(cpu_user_s) >= 0.5 * max(cpu_user_s)))
                    --: copies_share | Time in copies | share | CPU time in steps whose tasks all ran the same program, for about as long, without MPI.
FROM _node_total;

--- figures idle
SELECT
    count(*),       --: nodes | Idle nodes | count | Nodes on which no step ran, or which did almost nothing.
    total(status = 'unused'), --: unused_nodes | Nodes with no step | count | Nodes on which nothing was started.
    total(cores),   --: cores | Cores of idle nodes | count | The cores allocated on idle nodes.
    total(cpus),    --: cpus | CPUs of idle nodes | count | The CPUs allocated on idle nodes.
    group_concat(CASE WHEN place <= 3 THEN name END, ', ')
        || CASE WHEN count(*) > 3 THEN ' and ' || (count(*) - 3) || ' more' ELSE '' END,
                    --: names | Idle nodes' names | text | The first few idle nodes.
    min(1, summary.cpu_s / ((summary.cores - total(cores)) * job.elapsed_s))
                    --: others_use | CPU use of the others | share | CPU use of the nodes that worked.
FROM (
    SELECT *, row_number() OVER (ORDER BY node_id) AS place FROM nodes
    WHERE job.nodes > 1 AND (status = 'unused' OR status = 'measured'
        AND cpu_s + coalesce(io_wait_s, 0) < 0.05 * min(job.elapsed_s, (SELECT max(cpu_s) FROM nodes))
        AND name NOT IN (SELECT node FROM gpus WHERE use_peak IS NULL OR use_peak >= 0.01)));

-- Memory at five points of its climb to the peak, on the node that needed most.
--- work _climb
SELECT top.bin AS top, (SELECT memory_bytes FROM _bin WHERE bin = round(top.bin * part)) AS bytes,
    round(top.bin * part) AS bin, part
FROM (SELECT min(bin) AS bin FROM _bin WHERE memory_bytes >= 0.995 * summary.memory_peak_bytes) top,
    (SELECT 0.2 AS part UNION SELECT 0.4 UNION SELECT 0.6 UNION SELECT 0.8 UNION SELECT 1.0)
WHERE top.bin >= 2;

-- What must fit beside the peak: mapped files, what was swapped out, up to 128 MiB of file cache,
-- what the node's memory file systems grew by where the job's own are not seen, and 64 MiB for
-- Slurm's processes and ours.
--- work _need
SELECT n.cpus, n.gpus, n.memory_limit_bytes, t.memory_peak
    + max(coalesce(t.mapped, 0), min(coalesce(t.cache, 0), 134217728))
    + coalesce(t.swap, 0) + max(67108864.0, coalesce(t.overhead_rss, 0) + 33554432.0)
    + CASE n.memory_method WHEN 'processes' THEN coalesce(t.tmpfs_growth, 0) ELSE 0 END AS bytes
FROM node n JOIN _node_total t ON t.node_id = n.id WHERE n.status <> 'unused';

-- With --mem-per-cpu a step may get only the memory of its own CPUs. One that used more than that
-- evidently had the rest too.
--- work _step_need
SELECT max((bytes + 67108864.0) / cpus) AS per_cpu_bytes
FROM (
    SELECT n.memory_bytes_max AS bytes, n.tasks * max(1, min(coalesce(job.cpus_per_task, 1),
        job.cpus / cpu.tasks_together)) AS cpus
    FROM step_node n CROSS JOIN step s ON s.id = n.step_id WHERE s.name <> 'batch')
WHERE bytes <= cpus * job.memory_per_cpu_bytes;

--- figures memory
SELECT
    max(shared),    --: shared_peak_bytes | Shared memory | bytes | The part of the peak in shared memory and in files under /dev/shm.
    max(cache),     --: cache_peak_bytes | File cache | bytes | Files kept in memory. The kernel takes it back when it must, so it is not in the peak.
    max(mapped),    --: mapped_peak_bytes | Mapped files | bytes | Files mapped into memory. They need room beside the peak.
    max(huge),      --: huge_peak_bytes | Huge pages | bytes | Reserved huge pages, which are not in the peak.
    (SELECT max(kills) FROM (
        SELECT round(sum(oom_kills)) AS kills FROM _node_total
        UNION ALL SELECT sum(oom_kills) FROM step_node
        UNION ALL SELECT 1 WHERE job.state = 'OUT_OF_MEMORY')),
                    --: oom_kills | Killed for memory | count | Processes killed because memory ran out.
    sum(minor_faults), --: minor_faults | Minor page faults | count | First touches of memory pages.
    sum(major_faults), --: major_faults | Major page faults | count | Touches of pages that had to be read from disk.
    max(memory_pressure_s) / job.elapsed_s,
                    --: pressure | Memory pressure | share | The share of the time in which some thread was stalled for memory, on the worst node.
    (SELECT max(bytes) FROM _need),
                    --: need_bytes | Memory to cover | bytes | The peak with mapped files, some file cache, swap, and room for Slurm's and profit's processes.
    (SELECT max(max(bytes / cpus), coalesce(per_cpu_bytes, 0)) FROM _need, _step_need),
                    --: need_per_cpu_bytes | ... for each CPU | bytes | The same for each CPU, on the node or in the step where that is most.
    (SELECT per_cpu_bytes FROM _step_need),
                    --: step_need_per_cpu_bytes | ... for each CPU of a step | bytes | The same for the neediest step, which under --mem-per-cpu may get only the memory of its own CPUs.
    (SELECT max(bytes / gpus) FROM _need),
                    --: need_per_gpu_bytes | ... for each GPU | bytes | The same for each GPU, on the node where that is most.
    (SELECT max(bytes / memory_limit_bytes) FROM _need),
                    --: need_share | ... of the limit | share | The same over the limit, on the node where that is most.
    coalesce(job.exclusive OR job.whole_nodes AND (job.memory_per_node_bytes = 0
        OR summary.memory_limit_bytes >= 0.85 * hardware.memory_bytes), 0),
                    --: with_node | Memory came with the node | count | 1 if the job had whole nodes, whose memory nobody else could use.
    (SELECT min(top + 1.0) / job.bins FROM _climb),
                    --: peak_at | Time of the peak | share | How far into the job memory reached its peak.
    (SELECT max(bytes) - min(bytes) FROM _climb),
                    --: growth_bytes | Memory growth | bytes | What memory grew by over the last four fifths of the time up to its peak.
    (SELECT (max(bytes) - min(bytes)) / ((max(bin) - min(bin)) * job.bin_s) FROM _climb),
                    --: growth_bytes_per_s | Growth rate | bytes/s | That growth over that time.
    (SELECT min(rise) / avg(rise) FROM (
        SELECT (bytes - lag(bytes) OVER w) / (bin - lag(bin) OVER w) AS rise FROM _climb
        WINDOW w AS (ORDER BY part)) GROUP BY NULL HAVING avg(rise) > 0)
                    --: growth_steadiness | Steadiness of growth | ratio | The slowest quarter of that growth over its mean: 1 is a straight line.
FROM _node_total;

--- figures io
SELECT
    sum(storage_read), --: storage_read_bytes | Read from storage | bytes | Reads that the file cache could not serve.
    sum(storage_write), --: storage_write_bytes | Written to storage | bytes | Writes that were bound for storage.
    max(coalesce(sum(storage_read + storage_write), 0),
        (SELECT total(job_read_bytes) + total(job_write_bytes) FROM filesystems
         WHERE type NOT IN ('disk', 'tmpfs'))) / job.elapsed_s / job.nodes
        * (summary.read_bytes IS NOT NULL OR NULL),
                    --: node_bytes_per_s | Storage rate | bytes/s | The job's traffic to and from storage, averaged over time and nodes.
    (SELECT sum(metadata_ops) FROM filesystems) / job.elapsed_s / job.nodes,
                    --: metadata_per_s | Metadata rate | count/s, node-wide | Metadata calls, averaged over time and nodes.
    (SELECT name FROM filesystems WHERE job_read_bytes > 0 OR job_write_bytes > 0),
                    --: filesystem | Main file system | text | Where most of the job's I/O went, as far as its open files tell.
    (SELECT total(job_read_bytes) + total(job_write_bytes) FROM filesystems)
        / (summary.read_bytes + summary.write_bytes),
                    --: file_share | I/O to files | share | The share of the bytes seen going to or from files, not pipes or sockets.
    summary.io_wait_s / job.elapsed_s / min(summary.cores,
        max(1, round((summary.cpu_s + summary.io_wait_s) / job.elapsed_s + 0.3))),
                    --: wait_share | Time waiting for I/O | share | I/O wait over the time of the cores that had work.
    max(io_pressure_s) / job.elapsed_s,
                    --: pressure | I/O pressure | share | The share of the time in which some thread was stalled for storage, on the worst node.
    (SELECT avg(coalesce(io_bytes > mean_bytes, 0) OR coalesce(io_wait_s > mean_wait_s, 0))
     FROM _bin, (SELECT avg(cpu_s) AS mean_s, avg(io_bytes) AS mean_bytes,
                     avg(io_wait_s) AS mean_wait_s FROM _bin)
     WHERE cpu_s < 0.7 * mean_s AND live_s > 0.9 * job.bin_s GROUP BY NULL HAVING count(*) > 1),
                    --: dips_with_io | Dips in CPU with I/O | share | The share of the dips in CPU use during which I/O was above its mean.
    summary.read_bytes / summary.read_calls,
                    --: read_size_bytes | Mean read | bytes | Bytes for each read call.
    summary.write_bytes / summary.write_calls
                    --: write_size_bytes | Mean write | bytes | Bytes for each write call.
FROM _node_total;

--- table topology
SELECT
    n.name,         --: gpus.node
    cpu,            --: cpu | Hardware thread | count | The kernel's number for it.
    core,           --: core | Core | count | The core that it lies on.
    numa,           --: numa_node | NUMA node | count | The NUMA node that it lies in.
    socket,         --: socket | Socket | count | The processor chip that it lies on.
    EXISTS (SELECT 1 FROM json_each(ranges) r WHERE cpu
            BETWEEN json_extract(r.value, '$[0]')
            AND coalesce(json_extract(r.value, '$[1]'), json_extract(r.value, '$[0]')))
                    --: allocated | Allocated | count | 1 if the job could use it.
FROM _shown n JOIN (
    SELECT node_id, json_extract(t.value, '$[0]') AS cpu, json_extract(t.value, '$[1]') AS core,
        json_extract(t.value, '$[2]') AS numa, json_extract(t.value, '$[3]') AS socket,
        '[[' || replace(replace(job_cpus, ',', '],['), '-', ',') || ']]' AS ranges
    FROM hardware, json_each(topology) t
    WHERE node_id IN (SELECT node_id FROM _shown)) USING (node_id)
ORDER BY node_id, socket, numa, core, cpu;

--- table threads
SELECT
    n.name,         --: gpus.node
    s.name,         --: tasks.step
    t.task,         --: tasks.task
    t.rank,         --: rank | Rank | count | Its process's number in MPI.
    t.program,      --: program | Program | text | The program's name.
    t.pid,          --: pid | Process | count | The process's id.
    t.tid,          --: tid | Thread | count | The thread's id.
    t.start_s,      --: steps.start_s
    t.end_s,        --: end_s | End | s | When it was last seen, from the job's start.
    t.cpu_s,        --: cpu_s | CPU time | s | User plus system time.
    t.run_wait_s,   --: nodes.run_wait_s
    t.cpu,          --: cpu | Hardware thread | count | Where it was seen running most.
    t.cpu_share,    --: cpu_share | Time there | share | The share of the looks in which it was there.
    t.cpus_seen,    --: cpus_seen | Seen on | text | All hardware threads on which it was seen.
    t.cpus_allowed, --: cpus_allowed | Allowed on | text | The hardware threads that it was bound to.
    t.cpus_allowed_count, --: cpus_allowed_count | Allowed | count | How many those are.
    t.remote_memory_share --: remote_memory_share | Remote memory | share | The share of its process's memory on NUMA nodes where none of it ran.
FROM _shown_thread t CROSS JOIN node n ON n.id = t.node_id CROSS JOIN step s ON s.id = t.step_id
ORDER BY t.cpu_s DESC LIMIT 4096;

--- run
CREATE INDEX temp._topology_cpu ON topology (node, cpu);

--- work _busy
SELECT t.node, t.start_s, t.end_s, t.cpu_s, t.cpu_share, t.cpus_seen, t.remote_memory_share, p.core,
    p.socket, t.cpu_share >= 0.4 AND t.cpus_allowed_count < a.cpus AS tied
FROM threads t LEFT JOIN topology p ON p.node = t.node AND p.cpu = t.cpu
LEFT JOIN (SELECT node, sum(allocated) AS cpus FROM topology GROUP BY node) a ON a.node = t.node
WHERE t.cpu_s + coalesce(t.run_wait_s, 0) >= 0.5 * (t.end_s - t.start_s);

--- figures placement
SELECT
    (SELECT total(max(0, min(end_s, taken_s) - start_s)) FROM (
        SELECT start_s, end_s, max(end_s) OVER (PARTITION BY node, core ORDER BY start_s
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS taken_s
        FROM _busy WHERE tied AND core IS NOT NULL)) / sum(end_s - start_s),
                    --: crowded_share | Threads bound together | share | The share of the busy threads that were bound to a core which another already had.
    max(0, 1 - (SELECT count(*) FROM (SELECT DISTINCT node, core FROM _busy WHERE core IS NOT NULL))
        / (SELECT total(cores) FROM _shown WHERE name IN (SELECT node FROM _busy WHERE core IS NOT NULL))),
                    --: empty_share | Cores with no thread | share | The share of the allocated cores that were home to no busy thread.
    (SELECT total(cpu_s) FROM _busy a WHERE hardware.sockets > 1 AND cpu_share < 0.9 AND EXISTS (
        SELECT 1 FROM json_each('[' || replace(cpus_seen, '-', ',') || ']') seen
        CROSS JOIN topology p ON p.node = a.node AND p.cpu = seen.value
        WHERE p.socket <> a.socket)) / sum(cpu_s),
                    --: roaming_share | Roaming threads | share | CPU time of busy threads that were seen on more than one socket.
    sum(cpu_s * remote_memory_share) / sum(cpu_s * (remote_memory_share IS NOT NULL))
                    --: remote_memory_share | Remote memory | share | The share of the busy processes' memory on NUMA nodes where they did not run.
FROM _busy;

-- The site's partition with the least memory that still holds the job, if smaller than its own.
--- work _smaller
SELECT name, number AS bytes FROM _setting
WHERE section = 'partition' AND key = 'memory' AND number >= 1.25 * memory.need_bytes
    AND number < (SELECT number FROM _setting
                  WHERE section = 'partition' AND key = 'memory' AND name = job.partition)
    AND name NOT IN (SELECT name FROM _setting WHERE key = 'gpu_only' AND number)
ORDER BY number LIMIT 1;

--- figures advice
SELECT
    may,            --: may_shrink | Safe to ask for less | count | 1 if the job and its steps succeeded, and all of it was measured.
    EXISTS (SELECT 1 FROM note WHERE source = 'slim'),
                    --: lacks_detail | Judged without detail | count | 1 if this was judged from a slim file, which lacks some of what the rules look at.
    lone,           --: lacks_srun | MPI program ran alone | count | 1 if the job asked for several tasks, but its MPI program ran as one process.
    CASE WHEN may AND NOT lone THEN 1.2 * memory.need_bytes END,
                    --: memory_bytes | Safe memory | bytes | Memory for each node that covers this run, with headroom.
    CASE WHEN may THEN max(1.5 * job.elapsed_s, job.elapsed_s + 300, coalesce(job.time_min_s, 0)) END,
                    --: time_s | Safe time limit | s | A time limit that covers this run, with headroom.
    CASE WHEN may AND NOT gpu.at_work AND NOT program.ssh
        AND NOT EXISTS (SELECT 1 FROM node WHERE cpu_method = 'processes')
        AND NOT EXISTS (SELECT 1 FROM note WHERE source = 'cpu' AND kind = 'bound')
        THEN CASE WHEN cpu.top_thread_s >= 0.9 * summary.cpu_s THEN 1
            ELSE max(1, round(cpu.peak_cores + 0.249)) END END,
                    --: cores | Cores needed | count | Cores for each node that would hardly lengthen this run.
    coalesce((SELECT number FROM _setting WHERE key = 'memory' AND name = job.partition),
             0.9 * hardware.memory_bytes),
                    --: node_memory_bytes | Most memory to ask for | bytes | What a node of the job's partition can give a job.
    (SELECT name FROM _smaller), --: partition | Smaller partition | text | The site's partition with the least memory that holds the job.
    (SELECT bytes FROM _smaller), --: partition_memory_bytes | Its memory | bytes | The memory of a node in that partition.
    job.kind IS NOT 'run' OR coalesce(job.gpus > 0 OR code.gpu_runtime > 0, 0)
        OR code.gpu_runtime IS NULL AND gpu.used > 0,
                    --: own_gpus | The GPUs were the job's | count | 0 where, without Slurm, nothing shows that the program was meant to use the machine's GPUs.
    EXISTS (SELECT 1 FROM _setting WHERE key = 'gpu_only' AND number AND name = job.partition)
                    --: gpu_partition | GPU partition | count | 1 if the site keeps the job's partition for GPU jobs.
FROM (
    SELECT coalesce(job.complete AND job.state = 'COMPLETED' AND job.kind IN ('batch', 'srun', 'salloc')
        AND job.failed_steps = 0 AND coalesce(memory.oom_kills, 0) = 0
        AND NOT EXISTS (SELECT 1 FROM note WHERE source = 'parts' AND kind = 'bound'), 0) AS may,
        -- The memory of one process says nothing of what all the ranks will need.
        coalesce(program.mpi AND job.tasks > 1 AND NOT cpu.mpirun_ranks
            AND (coalesce(cpu.tasks_together, 1) = 1 OR program.processes = 1), 0) AS lone);
