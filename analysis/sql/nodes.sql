-- The job and its nodes. analysis/catalog.h explains the "---" and "--:" lines.

--- figures job
SELECT
    id,             --: id | Job | text | Slurm's id: 1234, 1234_7 for an array task, 1234.r1 after a requeue.
    name,           --: name | Name | text | The job's name.
    user,           --: user | User | text | Who submitted the job.
    account,        --: account | Account | text | The account that the job was charged to.
    cluster,        --: cluster | Cluster | text | The cluster's name in Slurm.
    partition,      --: partition | Partition | text | The queue in which the job ran.
    qos,            --: qos | Quality of service | text | Slurm's class of limits and priority for the job.
    kind,           --: kind | Started by | text | batch, srun, salloc, step (one srun of a larger job) or run (no Slurm).
    slurm_job_id,   --: slurm_job_id | Job number | count | The number that Slurm gave the job, or this task of an array.
    array_job_id,   --: array_job_id | Array | count | The id of the job array that this is a task of.
    array_task_id,  --: array_task_id | Array task | count | The job's index in its array.
    restart_count,  --: restart_count | Restarts | count | How often the job had been requeued before this attempt.
    heterogeneous,  --: heterogeneous | Heterogeneous | count | 1 if the job has components with different requests.
    state,          --: state | State | text | How the job ended, in Slurm's words.
    exit_code,      --: exit_code | Exit code | count | What the job's script returned. 0 means success.
    signal,         --: signal | Signal | count | The signal that ended the job's script.
    submit_time,    --: submit_time | Submitted | time | When the job entered the queue.
    start_time,     --: start_time | Started | time | When the job began to run.
    end_time,       --: end_time | Ended | time | When the job ended, or was last measured.
    max(0, start_time - submit_time), --: queue_s | Time in the queue | s | From submission to start.
    elapsed_s,      --: elapsed_s | Elapsed time | s | From start to end, less any time suspended.
    suspended_s,    --: suspended_s | Time suspended | s | Time in which Slurm had stopped the job.
    time_limit_s,   --: time_limit_s | Time limit | s | The time that the job asked for.
    (SELECT count(*) FROM node), --: nodes | Nodes | count | The computers allocated to the job.
    node_list,      --: node_list | Node list | text | The names of those nodes.
    coalesce(cpus, (SELECT sum(cpus) FROM node)),
                    --: cpus | CPUs | count | The CPUs allocated, as Slurm counts them: cores or hardware threads.
    tasks,          --: tasks | Tasks | count | The processes that the job asked room for (--ntasks).
    tasks_per_node, --: tasks_per_node | Tasks per node | count | The request's --ntasks-per-node.
    cpus_per_task,  --: cpus_per_task | CPUs per task | count | The request's --cpus-per-task.
    memory_per_node_bytes, --: memory_per_node_bytes | Memory per node | bytes | The request's --mem.
    memory_per_cpu_bytes,  --: memory_per_cpu_bytes | Memory per CPU | bytes | The request's --mem-per-cpu.
    memory_per_gpu_bytes,  --: memory_per_gpu_bytes | Memory per GPU | bytes | The request's --mem-per-gpu.
    coalesce(gpus, (SELECT sum(gpus) FROM node)), --: gpus | GPUs | count | The GPUs allocated.
    time_min_s,     --: time_min_s | Least time limit | s | The request's --time-min.
    named_nodes,    --: named_nodes | Nodes asked for | text | The request's --nodelist.
    exclusive,      --: exclusive | Exclusive | count | 1 if whole nodes were allocated.
    coalesce(exclusive, 0) OR (kind IS NOT 'run' AND (
        SELECT min(coalesce(n.cpus >= h.threads, 0))
        FROM node n JOIN hardware h ON h.node_id = n.id) IS 1),
                    --: whole_nodes | Had its nodes alone | count | 1 if no other job could run on them, so node-wide figures are this job's.
    (SELECT count(*) FROM step WHERE name <> 'batch'),
                    --: steps | Steps | count | The programs that srun or mpirun launched.
    -- SIGKILL and SIGTERM are how a script stops a step, as with timeout or kill. They also follow
    -- a lack of memory, the failure of one task and MPI_Abort, so each of those must be ruled out.
    (SELECT count(*) FROM step WHERE name <> 'batch' AND (exit_code <> 0 OR signal <> 0)
        AND NOT (signal IN (9, 15)
            AND id IN (SELECT step_id FROM step_node GROUP BY step_id
                       HAVING min(oom_kills IS 0))
            AND (id NOT IN (SELECT step_id FROM thread_time WHERE mpi_s > 0)
                AND id IN (SELECT step_id FROM program GROUP BY step_id HAVING min(mpi IS NOT 1))
                -- A program that has hardly run was not looked into, and may be MPI.
                AND (signal = 15 OR tasks = 1 OR id IN (
                    SELECT step_id FROM program
                    WHERE name NOT IN ('(between samples)', 'slurmstepd', 'bash', 'sh', 'sleep')
                    GROUP BY step_id HAVING min(mpi IS 0)))
                OR end_s > coalesce((SELECT end_s FROM step WHERE name = 'batch'), end_s))
            AND id NOT IN (SELECT step_id FROM task
                           WHERE exit_code <> 0 OR signal NOT IN (0, 9, 15)))),
                    --: failed_steps | Failed steps | count | Steps that ended with an error or a signal, but for those that were only told to stop.
    complete,       --: complete | Fully measured | count | 1 if no data is missing or cut short.
    bin_s,          --: bin_s | Time resolution | s | The stretch of time that one point of a time series covers.
    bins,           --: bins | Points in time | count | The number of points in each time series.
    profit_version  --: profit_version | Measured by | text | The version of profit that measured the job.
FROM job LIMIT 1;

--- figures hardware
SELECT
    cpu_model,      --: cpu_model | CPU model | text | The processor of the job's most common kind of node.
    sockets,        --: sockets | Sockets | count | Processor chips in a node.
    numa_nodes,     --: numa_nodes | NUMA nodes | count | Parts of a node, each with memory that is nearest to its cores.
    cores,          --: cores | Cores | count | Cores in a node.
    threads,        --: threads | Hardware threads | count | Hardware threads (hyperthreads) in a node. Those of a core share its arithmetic units.
    cores / sockets, --: cores_per_socket | Cores per socket | count | Cores in a processor chip.
    threads / cores, --: threads_per_core | Threads per core | count | Hardware threads in a core.
    l3_bytes,       --: l3_bytes | L3 cache | bytes | The processor's largest cache.
    min(memory_bytes), --: memory_bytes | Memory | bytes | The memory installed in a node.
    swap_bytes,     --: swap_bytes | Swap space | bytes | Disk space that a node uses when memory runs out.
    vector_bits,    --: vector_bits | Vector width | count | The widest floating-point vectors that the CPU offers, in bits.
    count(*) OVER () --: kinds | Kinds of node | count | How many different kinds of node the job had.
FROM hardware GROUP BY cpu_model, cores ORDER BY count(*) DESC LIMIT 1;

-- One busy thread on each core is full use. Where the job was not confined to its CPUs, they are
-- taken to be hardware threads, which accuses it least.
--- work _node
SELECT n.id, n.status IN ('measured', 'unused') AS whole,
    1.0 * coalesce(CASE WHEN h.job_cores <= n.cpus THEN h.job_cores
                        ELSE (n.cpus * h.cores + h.threads - 1) / h.threads END,
                   round(n.cpus / hardware.threads_per_core + 0.49),
                   n.cpus, h.job_cores) AS cores
FROM node n LEFT JOIN hardware h ON h.node_id = n.id;

--- work _node_total
SELECT node_id, sum(cpu_user_s) AS user_s, sum(cpu_system_s) AS system_s,
    count(cpu_user_s) * job.bin_s - total(suspended_s) AS seen_s,
    sum(io_wait_s) AS io_wait_s, sum(run_wait_s) AS run_wait_s,
    max(memory_bytes_max) AS memory_peak, avg(memory_bytes) AS memory_mean,
    max(shared_bytes_max) AS shared, max(cache_bytes_max) AS cache,
    max(mapped_bytes_max) AS mapped, max(huge_bytes_max) AS huge,
    max(swap_bytes_max) AS swap, avg(swap_bytes) AS swap_mean, sum(oom_kills) AS oom_kills,
    sum(read_bytes) AS read_bytes, sum(write_bytes) AS write_bytes,
    sum(read_calls) AS read_calls, sum(write_calls) AS write_calls,
    sum(storage_read_bytes) AS storage_read, sum(storage_write_bytes) AS storage_write,
    sum(minor_faults) AS minor_faults, sum(major_faults) AS major_faults,
    sum(context_switches) AS context_switches, sum(cpu_pressure_s) AS cpu_pressure_s,
    sum(memory_pressure_s) AS memory_pressure_s, sum(io_pressure_s) AS io_pressure_s,
    sum(overhead_cpu_s) AS overhead_s, max(overhead_rss_bytes_max) AS overhead_rss,
    avg(node_load) AS load, max(node_shared_bytes_max) - min(node_shared_bytes) AS tmpfs_growth
FROM sample GROUP BY node_id;

--- work _network
SELECT d.node_id, d.name, d.type, sum(rx_bytes) AS rx_bytes, sum(tx_bytes) AS tx_bytes,
    sum(rx_packets) AS rx_packets, sum(tx_packets) AS tx_packets,
    max(rx_bytes) / job.bin_s AS rx_peak, max(tx_bytes) / job.bin_s AS tx_peak
FROM net_sample s CROSS JOIN device d ON d.id = s.device_id GROUP BY s.device_id;

--- table nodes rows
SELECT
    n.name,         --: name | Node | text | The node's name in Slurm.
    n.status,       --: status | Status | text | measured; unused (no step ran); partial or missing (one ran, but data was lost).
    n.cpus,         --: cpus | CPUs | count | The job's CPUs there, as Slurm counts them.
    cores,          --: cores | Cores | count | The cores that those CPUs lie on. One busy thread on each is full use.
    cpu_s,          --: cpu_s | CPU time | s | User plus system time of all the job's processes.
    min(1, cpu_s / core_s), --: cpu_use | CPU use | share | CPU time over the time that the allocated cores offered.
    user_s,         --: cpu_user_s | User time | s | CPU time in the programs and their libraries.
    system_s,       --: cpu_system_s | System time | s | CPU time in the kernel, on the job's behalf.
    max(0, core_s - cpu_s - coalesce(io_wait_s, 0)),
                    --: idle_s | Idle time | s | Time in which allocated cores had nothing to do.
    min(io_wait_s, max(0, core_s - cpu_s)),
                    --: io_wait_s | I/O wait | s | Time in which cores stood still while threads waited for storage. An estimate.
    max(0, 1 - (cpu_s + coalesce(io_wait_s, 0)) / core_s),
                    --: idle_share | Idle | share | Idle time over the time that the allocated cores offered.
    min(io_wait_s, max(0, core_s - cpu_s)) / core_s,
                    --: io_wait_share | I/O wait | share | I/O wait over the time that the allocated cores offered.
    run_wait_s,     --: run_wait_s | Waiting for a core | s | Time in which threads were ready to run but had no core.
    memory_peak,    --: memory_peak_bytes | Peak memory | bytes | The most memory needed at once, without file cache.
    memory_mean,    --: memory_mean_bytes | Mean memory | bytes | The memory needed, averaged over time.
    n.memory_limit_bytes, --: memory_limit_bytes | Memory limit | bytes | The memory that the job was given on a node.
    swap,           --: swap_peak_bytes | Peak swap | bytes | The most of the job's memory that was moved to disk.
    swap_mean,      --: swap_mean_bytes | Mean swap | bytes | The job's memory on disk, averaged over time.
    read_bytes,     --: read_bytes | Read | bytes | Bytes through read calls, pipes and cached files included.
    write_bytes,    --: write_bytes | Written | bytes | Bytes through write calls, pipes included.
    read_calls,     --: read_calls | Read calls | count | Requests to read.
    write_calls,    --: write_calls | Write calls | count | Requests to write.
    load,           --: load | Load | ratio, node-wide | Threads running or waiting to, averaged over time.
    rx_bytes,       --: rx_bytes | Received | bytes, node-wide | Bytes received from the network.
    tx_bytes,       --: tx_bytes | Sent | bytes, node-wide | Bytes sent to the network.
    rx_peak,        --: rx_peak_bytes_per_s | Peak receive rate | bytes/s, node-wide | The highest rate received on one interface.
    tx_peak,        --: tx_peak_bytes_per_s | Peak send rate | bytes/s, node-wide | The highest rate sent on one interface.
    n.gpus,         --: gpus | GPUs | count | The job's GPUs there.
    n.id            --: node_id | Node number | count | The node's id in the table node.
FROM node n JOIN (
    SELECT c.id, c.cores, t.*, user_s + coalesce(system_s, 0) AS cpu_s,
        c.cores * CASE WHEN c.whole THEN job.elapsed_s ELSE seen_s END AS core_s
    FROM _node c LEFT JOIN _node_total t ON t.node_id = c.id) t ON t.id = n.id
LEFT JOIN (
    SELECT node_id, sum(rx_bytes) AS rx_bytes, sum(tx_bytes) AS tx_bytes,
        max(rx_peak) AS rx_peak, max(tx_peak) AS tx_peak
    FROM _network GROUP BY node_id) w ON w.node_id = n.id
ORDER BY n.id;

--- figures summary
SELECT
    sum(cpu_s),     --: nodes.cpu_s
    sum(cpu_user_s), --: nodes.cpu_user_s
    sum(cpu_system_s), --: nodes.cpu_system_s
    sum(cores),     --: cores | Cores | count | The cores allocated. One busy thread on each is full use.
    sum(cores) * job.elapsed_s / 3600,
                    --: core_hours | Allocated | core-hours | Allocated cores times elapsed time.
    sum(cpu_s) / job.elapsed_s,
                    --: cores_used | Cores used | cores | How many cores were busy, on average.
    sum(min(cpu_s, core_s)) / sum(core_s), --: nodes.cpu_use
    CASE WHEN sum(cpus) > sum(cores) THEN min(1, sum(cpu_s) / sum(core_s * cpus / cores)) END,
                    --: hyperthread_use | Hyperthread use | share | CPU time over the time that all allocated hardware threads offered. Unused ones are no waste.
    sum(idle_s),    --: nodes.idle_s
    sum(idle_s) / sum(core_s), --: nodes.idle_share
    sum(io_wait_s), --: nodes.io_wait_s
    sum(io_wait_s) / sum(core_s), --: nodes.io_wait_share
    job.elapsed_s / job.time_limit_s,
                    --: time_use | Time used | share | Elapsed time over the time limit.
    max(memory_peak_bytes),
                    --: memory_peak_bytes | Peak memory | bytes | The most memory that the job needed at once on any one node: what --mem must cover.
    max(memory_mean_bytes),
                    --: memory_mean_bytes | Mean memory | bytes | The memory needed, averaged over time, on the node that needed most.
    (SELECT memory_limit_bytes FROM nodes ORDER BY memory_peak_bytes DESC LIMIT 1),
                    --: nodes.memory_limit_bytes
    max(1.0 * memory_peak_bytes / memory_limit_bytes),
                    --: memory_use | Memory used | share | Peak memory over the limit, on the node that came nearest to it.
    sum(memory_peak_bytes),
                    --: memory_sum_bytes | Memory, all nodes | bytes | The nodes' peaks, added up.
    CASE WHEN count(memory_limit_bytes) = count(*) THEN sum(memory_limit_bytes) END,
                    --: memory_limit_sum_bytes | Memory limit, all nodes | bytes | The nodes' limits, added up.
    max(swap_peak_bytes), --: nodes.swap_peak_bytes
    sum(read_bytes), --: nodes.read_bytes
    sum(write_bytes), --: nodes.write_bytes
    sum(read_calls), --: nodes.read_calls
    sum(write_calls) --: nodes.write_calls
FROM (SELECT *, CASE WHEN cpu_s IS NOT NULL THEN
          coalesce(cpu_s / nullif(cpu_use, 1), cores * job.elapsed_s) END AS core_s FROM nodes);

--- figures overhead
SELECT
    sum(overhead_s), --: cpu_s | Measuring: CPU time | s | The CPU time that profit itself used. It is left out of all other figures.
    sum(overhead_s) / (summary.core_hours * 3600),
                    --: share | Measuring: share | share | That time over the time that the allocated cores offered.
    max(overhead_rss) --: rss_bytes | Measuring: memory | bytes | The most memory that profit itself used on a node.
FROM _node_total;

-- The job as a whole in each bin. live_s is the part of the bin in which it was not suspended.
--- work _bin
SELECT bin, job.bin_s - coalesce(max(suspended_s), 0) AS live_s,
    sum(cpu_user_s + cpu_system_s) AS cpu_s, max(cpu_user_s + cpu_system_s) AS busiest_s,
    count(cpu_user_s) AS nodes, sum(io_wait_s) AS io_wait_s, sum(run_wait_s) AS run_wait_s,
    sum(read_bytes + write_bytes) AS io_bytes, max(memory_bytes_max) AS memory_bytes
FROM sample GROUP BY bin;

--- table notes
SELECT
    t.source,       --: source | Source | text | What was to be measured.
    t.kind,         --: kind | Kind | text | absent, forbidden, failed, missing, or bound (the figure is only a limit).
    t.text,         --: text | Reason | text | Why it was not measured, or not exactly.
    count(DISTINCT t.node_id), --: nodes | Nodes | count | On how many nodes. 0 stands for the whole job.
    min(n.name)     --: node | First node | text | One of those nodes.
FROM (
    SELECT node_id, source, kind, text FROM note
    UNION ALL
    SELECT id, 'cpu', 'bound', 'CPU time is a lower bound: without cgroup accounting, processes'
        || ' that nobody waits for can be missed'
    FROM node WHERE cpu_method = 'processes'
        AND NOT EXISTS (SELECT 1 FROM note WHERE source = 'cpu' AND kind = 'bound')
    UNION ALL
    SELECT id, 'memory', 'bound', 'memory is a lower bound: without cgroup accounting, files in'
        || ' /dev/shm and other memory file systems are not seen'
    FROM node WHERE memory_method = 'processes'
        AND NOT EXISTS (SELECT 1 FROM note WHERE source = 'memory' AND kind = 'bound')
    UNION ALL
    SELECT node_id, 'ssh', 'missing', 'the job ran ssh, and work started that way is not seen'
    FROM program WHERE name IN ('ssh', 'rsh', 'pdsh', 'clush')
) t LEFT JOIN node n ON n.id = t.node_id
GROUP BY t.source, t.kind, t.text ORDER BY t.kind = 'absent', t.source LIMIT 100;
