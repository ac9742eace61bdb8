-- Time series. Each query gives rows of line, bin, mean and peak; rows for one cell are added up.

--- lines nodes
SELECT node_id, name, cores, memory_limit_bytes, 1 AS whole FROM nodes;

--- lines gpus
SELECT d.id, g.node || ':' || g.number, 1 AS whole, g.capacity_bytes
FROM gpus g JOIN node n ON n.name = g.node
JOIN device d ON d.node_id = n.id AND d.kind = 'gpu' AND d.name = g.uuid ORDER BY n.id, g.number;

--- lines filesystems
SELECT rowid, name FROM filesystems WHERE read_bytes > 0 OR write_bytes > 0 OR metadata_ops > 0;

--- series nodes whole
--: cpu_use | CPU use | share | CPU time over the time that the allocated cores offered.
SELECT node_id, bin, CASE WHEN coalesce(suspended_s, 0) < 0.9 * job.bin_s THEN
    min(1, (cpu_user_s + cpu_system_s) / (job.bin_s - coalesce(suspended_s, 0)) / cores) END, NULL
FROM _node n CROSS JOIN sample ON node_id = n.id;

--- series nodes cores
--: cpu | Busy CPUs | cores | How many CPUs the job kept busy.
SELECT node_id, bin, CASE WHEN coalesce(suspended_s, 0) < 0.9 * job.bin_s THEN
    (cpu_user_s + cpu_system_s) / (job.bin_s - coalesce(suspended_s, 0)) END, NULL FROM sample;

--- series nodes
--: system | CPUs in the kernel | cores | How many CPUs were busy in the kernel.
SELECT node_id, bin, cpu_system_s / job.bin_s, NULL FROM sample;

--- series nodes
--: mpi | CPUs in MPI | cores | How many CPUs were inside MPI.
SELECT node_id, bin, mpi_s / job.bin_s, NULL FROM sample WHERE time.mpi > 0;

--- series nodes
--: openmp | CPUs in the OpenMP runtime | cores | How many CPUs were inside the OpenMP runtime.
SELECT node_id, bin, openmp_s / job.bin_s, NULL FROM sample WHERE time.openmp > 0;

--- series nodes
--: io_wait | Threads waiting for I/O | ratio | How many threads were waiting for storage. An estimate.
SELECT node_id, bin, io_wait_s / job.bin_s, NULL FROM sample;

--- series nodes
--: run_wait | Threads waiting for a core | ratio | How many threads were ready to run but had no core.
SELECT node_id, bin, run_wait_s / job.bin_s, NULL FROM sample;

--- series nodes
--: threads | Threads | count | The job's threads, busy or not.
SELECT node_id, bin, threads, NULL FROM sample;

--- series nodes
--: load | Load | ratio, node-wide | Threads running or waiting to, averaged over a minute.
SELECT node_id, bin, node_load, NULL FROM sample;

--- series nodes memory_limit_bytes
--: memory | Memory | bytes | The memory needed, without file cache.
SELECT node_id, bin, memory_bytes, memory_bytes_max FROM sample;

--- series nodes
--: cache | File cache | bytes | Files kept in memory, which the kernel takes back when it must.
SELECT node_id, bin, cache_bytes, cache_bytes_max FROM sample;

--- series nodes
--: swap | Swap | bytes | The job's memory that was moved to disk.
SELECT node_id, bin, swap_bytes, swap_bytes_max FROM sample;

--- series nodes
--: read | Read | bytes/s | Bytes through read calls, pipes and cached files included.
SELECT node_id, bin, read_bytes / job.bin_s, NULL FROM sample;

--- series nodes
--: write | Written | bytes/s | Bytes through write calls, pipes included.
SELECT node_id, bin, write_bytes / job.bin_s, NULL FROM sample;

--- series nodes
--: read_calls | Read calls | count/s | Requests to read.
SELECT node_id, bin, read_calls / job.bin_s, NULL FROM sample;

--- series nodes
--: write_calls | Write calls | count/s | Requests to write.
SELECT node_id, bin, write_calls / job.bin_s, NULL FROM sample;

--- series nodes
--: net_rx | Network received | bytes/s, node-wide | Bytes received on all interfaces.
SELECT node_id, bin, rx_bytes / job.bin_s, NULL FROM device d CROSS JOIN net_sample ON device_id = d.id;

--- series nodes
--: net_tx | Network sent | bytes/s, node-wide | Bytes sent on all interfaces.
SELECT node_id, bin, tx_bytes / job.bin_s, NULL FROM device d CROSS JOIN net_sample ON device_id = d.id;

--- series filesystems
--: fs_read | Read, by file system | bytes/s, node-wide | Bytes that all the job's nodes read from it.
SELECT f.rowid, bin, s.read_bytes / job.bin_s, NULL
FROM device d CROSS JOIN filesystems f ON f.name = coalesce(d.label, d.name)
CROSS JOIN fs_sample s ON device_id = d.id;

--- series filesystems
--: fs_write | Written, by file system | bytes/s, node-wide | Bytes that all the job's nodes wrote to it.
SELECT f.rowid, bin, s.write_bytes / job.bin_s, NULL
FROM device d CROSS JOIN filesystems f ON f.name = coalesce(d.label, d.name)
CROSS JOIN fs_sample s ON device_id = d.id;

--- series filesystems
--: fs_metadata | Metadata calls | count/s, node-wide | Opening, listing, creating and removing files.
SELECT f.rowid, bin, s.metadata_ops / job.bin_s, NULL
FROM device d CROSS JOIN filesystems f ON f.name = coalesce(d.label, d.name)
CROSS JOIN fs_sample s ON device_id = d.id;

--- series nodes
--: power | Power | W, node-wide | What the node drew, or its processors and memory where it has no meter.
SELECT d.node_id, bin, energy_j / job.bin_s, NULL
FROM device d JOIN _energy e ON e.node_id = d.node_id CROSS JOIN energy_sample ON device_id = d.id
WHERE (d.type = 'node') = (e.node_kwh IS NOT NULL);

--- series gpus whole
--: gpu_use | GPU use | share | The share of the time in which a kernel ran.
SELECT device_id, bin, use, use_max FROM gpu_sample;

--- series gpus capacity_bytes
--: gpu_memory | GPU memory | bytes | GPU memory in use.
SELECT device_id, bin, memory_bytes, memory_bytes_max FROM gpu_sample;

--- series gpus whole
--: gpu_memory_access | GPU memory access | share | The share of the time in which GPU memory was read or written.
SELECT device_id, bin, memory_access, NULL FROM gpu_sample;

--- series gpus
--: gpu_power | GPU power | W | What the GPU drew.
SELECT device_id, bin, power_w, NULL FROM gpu_sample;

--- series gpus
--: gpu_temperature | GPU temperature | C | The GPU's temperature.
SELECT device_id, bin, temperature_c, temperature_c_max FROM gpu_sample;
