-- File systems, the network, GPUs and energy.

--- table filesystems rows
SELECT
    coalesce(d.label, d.name), --: name | File system | text | The site's name for it, or else where it is mounted.
    min(d.name),    --: mount | Mount point | text | Where it is mounted.
    min(d.type),    --: type | Type | text | Its kind.
    sum(s.read_bytes), --: read_bytes | Read | bytes, node-wide | Bytes that the nodes read from it.
    sum(s.write_bytes), --: write_bytes | Written | bytes, node-wide | Bytes that the nodes wrote to it.
    sum(read_ops),  --: read_ops | Reads | count, node-wide | Read operations.
    sum(write_ops), --: write_ops | Writes | count, node-wide | Write operations.
    sum(metadata_ops), --: metadata_ops | Metadata calls | count, node-wide | Opening, listing, creating and removing files.
    sum(job_read),  --: job_read_bytes | Read by the job | bytes | The job's own reads, estimated from its open files.
    sum(job_write)  --: job_write_bytes | Written by the job | bytes | The job's own writes, estimated from its open files.
FROM (
    SELECT device_id, sum(read_bytes) AS read_bytes, sum(write_bytes) AS write_bytes,
        sum(read_ops) AS read_ops, sum(write_ops) AS write_ops, sum(metadata_ops) AS metadata_ops,
        sum(job_read_bytes) AS job_read, sum(job_write_bytes) AS job_write
    FROM fs_sample GROUP BY device_id) s CROSS JOIN device d ON d.id = s.device_id
GROUP BY 1
ORDER BY total(job_read) + total(job_write) DESC, total(s.read_bytes) + total(s.write_bytes) DESC;

--- table networks rows
SELECT
    name,           --: name | Interface | text | The network interface's name on the nodes.
    type,           --: filesystems.type
    count(*),       --: nodes | Nodes | count | On how many nodes.
    sum(rx_bytes),  --: nodes.rx_bytes
    sum(tx_bytes),  --: nodes.tx_bytes
    sum(rx_packets), --: rx_packets | Packets received | count, node-wide | Packets received from the network.
    sum(tx_packets), --: tx_packets | Packets sent | count, node-wide | Packets sent to the network.
    max(rx_peak),   --: nodes.rx_peak_bytes_per_s
    max(tx_peak)    --: nodes.tx_peak_bytes_per_s
FROM _network GROUP BY name, type ORDER BY total(rx_bytes) + total(tx_bytes) DESC;

--- figures network
SELECT
    sum(rx_bytes),  --: nodes.rx_bytes
    sum(tx_bytes),  --: nodes.tx_bytes
    max(rx_peak_bytes_per_s), --: nodes.rx_peak_bytes_per_s
    max(tx_peak_bytes_per_s), --: nodes.tx_peak_bytes_per_s
    max(max(rx_bytes, tx_bytes)) / job.elapsed_s
                    --: node_bytes_per_s | Network rate | bytes/s, node-wide | The mean rate of the busiest node, in its busier direction.
FROM nodes;

--- table gpus view
SELECT
    n.name,         --: node | Node | text | The node's name in Slurm.
    row_number() OVER (PARTITION BY d.node_id ORDER BY d.address, d.name) - 1,
                    --: number | GPU | count | Its place among the job's GPUs on the node, in PCI order.
    d.label,        --: model | GPU model | text | The GPU's model.
    d.name,         --: uuid | UUID | text | The GPU's unique name.
    d.address,      --: address | PCI address | text | Where the GPU sits in the node.
    d.type,         --: filesystems.type
    avg(use),       --: use | GPU use | share | The share of the time in which a kernel ran on the GPU.
    max(use_max),   --: use_peak | Peak GPU use | share | The highest reading of GPU use.
    max(memory_bytes_max), --: memory_peak_bytes | Peak GPU memory | bytes | The most memory in use on a GPU.
    avg(memory_bytes), --: memory_mean_bytes | Mean GPU memory | bytes | GPU memory in use, averaged over time.
    d.capacity_bytes, --: capacity_bytes | GPU memory | bytes | The memory that a GPU has.
    avg(memory_access), --: memory_access | GPU memory access | share | The share of the time in which GPU memory was read or written.
    avg(power_w),   --: power_w | Power | W | The mean power that a GPU drew.
    sum(energy_j) / 3.6e6, --: energy_kwh | Energy | kWh | The energy that the GPU used.
    max(temperature_c_max), --: temperature_peak_c | Peak temperature | C | The highest GPU temperature.
    sum(throttled_s) --: throttled_s | Throttled | s | Time in which a GPU was slowed to limit power or heat.
FROM device d JOIN node n ON n.id = d.node_id LEFT JOIN gpu_sample s ON s.device_id = d.id
WHERE d.kind = 'gpu' GROUP BY d.id ORDER BY d.node_id, 2;

--- work _gpu_bin
SELECT bin, avg(use) AS use, max(use_max) AS use_max FROM gpu_sample GROUP BY bin;

--- figures gpu
SELECT
    nullif(max(count(*), coalesce(job.gpus, 0)), 0),
                    --: count | GPUs | count | The GPUs that the job had.
    nullif(count(use), 0), --: measured | GPUs measured | count | Those whose use could be read.
    sum(use_peak >= 0.01), --: used | GPUs used | count | Those on which a kernel was seen running.
    min(model),     --: gpus.model
    avg(use),       --: gpus.use
    avg(CASE WHEN use_peak >= 0.01 THEN use END),
                    --: active_use | Use of the GPUs used | share | GPU use, leaving out those that did nothing.
    max(memory_peak_bytes), --: gpus.memory_peak_bytes
    max(capacity_bytes), --: gpus.capacity_bytes
    max(1.0 * memory_peak_bytes / capacity_bytes),
                    --: memory_use | GPU memory used | share | Peak GPU memory over what the GPU has, on the fullest GPU.
    avg(power_w),   --: power_w | GPU power | W | The mean power that a GPU drew.
    max(temperature_peak_c), --: gpus.temperature_peak_c
    max(throttled_s), --: gpus.throttled_s
    sum(1 - use) * job.elapsed_s / 3600,
                    --: idle_hours | Idle GPU-hours | ratio | GPUs times the hours in which they ran nothing.
    coalesce(sum(use_peak >= 0.01), 0) > 0 OR count(use) < max(count(*), coalesce(job.gpus, 0)),
                    --: at_work | GPUs at work | count | 1 if a GPU was used, or may have been. Idle CPUs are then no waste.
    (SELECT avg(g.use < 0.25 AND b.cpu_s >= 0.85 * summary.cores * b.live_s)
     FROM _gpu_bin g JOIN _bin b USING (bin) WHERE b.live_s > 0)
                    --: starved_share | GPUs waiting for CPUs | share | The share of the time in which the GPUs were nearly idle and all cores busy.
FROM gpus;

-- A node's own meter includes its GPUs and processors.
--- work _energy
SELECT node_id, sum(CASE WHEN type = 'node' THEN kwh END) AS node_kwh,
    sum(CASE WHEN type IN ('package', 'dram') THEN kwh END) AS cpu_kwh,
    sum(CASE WHEN type = 'gpu' THEN kwh END) AS gpu_kwh
FROM (
    SELECT d.node_id, d.type, sum(energy_j) / 3.6e6 AS kwh
    FROM energy_sample s CROSS JOIN device d ON d.id = s.device_id GROUP BY s.device_id
    UNION ALL
    SELECT n.id, 'gpu', energy_kwh FROM gpus g JOIN node n ON n.name = g.node)
GROUP BY node_id;

--- figures energy
SELECT
    gpu_kwh,        --: gpu_kwh | GPU energy | kWh | The energy that the job's GPUs used.
    cpu_kwh,        --: cpu_kwh | CPU and memory energy | kWh, node-wide | The energy that the nodes' processors and memory used.
    node_kwh,       --: node_kwh | Node energy | kWh, node-wide | The energy that the whole nodes used.
    kwh,            --: total_kwh | Energy | kWh | The job's measured energy: its GPUs', and its nodes' if it had them alone.
    kwh * 3.6e6 / job.elapsed_s, --: power_w | Mean power | W | That energy over the elapsed time.
    kwh * (SELECT number FROM _setting WHERE key = 'price_per_kwh'),
                    --: cost | Energy cost | money | That energy at the site's price.
    (SELECT text FROM _setting WHERE key = 'currency'),
                    --: currency | Currency | text | The currency of the site's price.
    kwh * (SELECT number FROM _setting WHERE key = 'co2_kg_per_kwh')
                    --: co2_kg | CO2 | kg | Carbon dioxide emitted for that energy, by the site's factor.
FROM (
    SELECT sum(gpu_kwh) AS gpu_kwh, sum(cpu_kwh) AS cpu_kwh, sum(node_kwh) AS node_kwh,
        sum(CASE WHEN job.whole_nodes
                 THEN coalesce(node_kwh, cpu_kwh + gpu_kwh, cpu_kwh, gpu_kwh) ELSE gpu_kwh END) AS kwh
    FROM _energy);
