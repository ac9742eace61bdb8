-- Fills an empty job file with a made-up job of the shape in temp.shape, for the layout's tests.
-- The numbers are plausible, and nothing more: no test of a figure's value may use them.

CREATE TEMP TABLE n (i INTEGER PRIMARY KEY);
INSERT INTO n WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up LIMIT 10000)
SELECT i FROM up;
CREATE TEMP TABLE s AS SELECT *, 1.0 * elapsed_s / bins AS bin_s, 1073741824 AS gib,
    1.0 * elapsed_s / max(1, steps) AS step_s
FROM (SELECT *, min(elapsed_s, max(50, min(600, 100000 / nodes))) AS bins FROM shape);

INSERT INTO job (id, kind, slurm_job_id, cluster, name, user, account, partition, state, exit_code,
    signal, submit_time, start_time, end_time, time_limit_s, node_list, cpus, tasks, cpus_per_task,
    memory_per_node_bytes, gpus, exclusive, span_s, suspended_s, elapsed_s, bin_s, bins, complete)
SELECT '4711', 'batch', 4711, 'simulated', name, 'alice', 'climate', 'main', state,
    state = 'FAILED', 0, 1.7e9 - 754, 1.7e9, 1.7e9 + elapsed_s, max(60, elapsed_s * time_factor),
    iif(nodes = 1, 'node0000', printf('node[0000-%04d]', nodes - 1)), nodes * cores * smt,
    nodes * cores, smt, 64 * gib, nullif(nodes * gpus, 0), 0, elapsed_s, 0, elapsed_s, bin_s, bins,
    missing = 0
FROM s;

INSERT INTO node SELECT i + 1, printf('node%04d', i), iif(i BETWEEN 1 AND missing, 'missing', 'measured'),
    cores * smt, gpus, 64 * gib, 'cgroup', 'cgroup'
FROM s, n WHERE i < nodes;

CREATE TEMP VIEW measured AS SELECT id AS node, iif(id % 400 = 6, 1 - trouble * 0.99, 1) AS awake
FROM node, s WHERE status = 'measured';

INSERT INTO hardware SELECT node, 'AMD EPYC 7763 64-Core Processor', 2, 2, cores, cores * smt,
    268435456, 256 * gib, 8 * gib, 256, printf('0-%d', cores * smt - 1), cores,
    (SELECT json_group_array(json_array(i, i % cores, i % cores * 2 / cores, i % cores * 2 / cores))
     FROM n WHERE i < cores * smt)
FROM s, measured;

-- It starts by reading, and stops now and then to write.
INSERT INTO sample (node_id, bin, cpu_user_s, cpu_system_s, suspended_s, io_wait_s, run_wait_s,
    threads, memory_bytes, memory_bytes_max, swap_bytes, swap_bytes_max, oom_kills, read_bytes,
    write_bytes, read_calls, write_calls, overhead_cpu_s, overhead_rss_bytes_max, mpi_s, node_load)
SELECT node, i, 0.98 * busy * bin_s, 0.02 * busy * bin_s, 0, io * 0.3 * cores * bin_s,
    trouble * 0.3 * busy * bin_s, cores, memory, memory * iif(i = bins / 3, 1.4, 1.01),
    trouble * gib * i / bins, trouble * gib * i / bins, 0,
    iif(i < bins / 30, 2e8, 1e4) * bin_s, io * 3e8 * noise * bin_s,
    iif(i < bins / 30, 200, 1) * bin_s, io * 300 * noise * bin_s, 0.0003 * bin_s, 3e6,
    mpi * busy * bin_s, busy
FROM (SELECT *, cores * use * awake * noise * iif(io, 0.3, 1) AS busy,
        memory_gib * gib * min(1, 0.2 + 8.0 * i / bins) * (1 - node % 5 * 0.04) AS memory
      FROM (SELECT *, 1 - (i * i * 31 + node * 17) % 23 * 0.002 AS noise,
                i * 60 / bins % 12 = 11 AND i * 120 / bins % 2 AS io
            FROM s CROSS JOIN measured CROSS JOIN n WHERE i < bins));

INSERT INTO step SELECT 1, 'batch', 0, elapsed_s, NULL, 1, 1, state = 'FAILED', 0 FROM s;
INSERT INTO step SELECT i + 2, i, (i + 0.02) * step_s, (i + 0.99) * step_s, 0.01, nodes,
    nodes * cores, 0, 0
FROM s, n WHERE i < steps;
CREATE TEMP VIEW launch AS SELECT step.id AS step, start_s, end_s, node, awake,
    0.95 * step_s * use * awake AS core_s
FROM s, step, measured WHERE step.id > 1 AND elapsed_s > 2;
INSERT INTO step_node (step_id, node_id, status, start_s, end_s, tasks, cpu_user_s, cpu_system_s,
    memory_bytes_max)
SELECT step, node, 'closed', start_s, end_s, cores, cores * core_s * 0.98, cores * core_s * 0.02,
    memory_gib * gib
FROM s, launch;
INSERT INTO phase SELECT iif(i % 2, 'solve', 'assemble'), i * elapsed_s / 4, (i + 1) * elapsed_s / 4
FROM s, n WHERE i < 4 AND extras;

INSERT INTO program SELECT step, node, column1, cores, cores * core_s * column2,
    memory_gib * gib / cores, 1e9 * column2, 4e9 * column2, mpi > 0, 0, NULL
FROM s, launch, (VALUES ('ocean', 0.97), ('gzip', 0.03));
CREATE TEMP VIEW rank AS SELECT *, (node - 1) * cores + i AS task,
    core_s * (1 - mpi * iif(i = 0, 0.3, 1)) AS useful_s
FROM s CROSS JOIN launch CROSS JOIN n WHERE i < cores;
INSERT INTO thread SELECT step, node, 1000 + i, 1000 + i, task, task, 'ocean', start_s, end_s, core_s,
    trouble * (i < 4) * core_s, cpu, 1, cpu, cpu, 1, 0.02
FROM (SELECT *, iif(trouble AND i < 4, 0, i) AS cpu FROM rank);
INSERT INTO thread_time SELECT step, node, iif(extras, iif(step % 2, 'solve', 'assemble'), ''), task,
    1000 + i, 1000 + i, 0.7 * useful_s, 0.3 * useful_s, 0, 0, core_s - useful_s, 0, 0.02 * core_s
FROM rank;
INSERT INTO hotspot SELECT step, node, column1, column2, column3, column4, cores * core_s * column5,
    column6, 256, 0.4
FROM s, launch, (VALUES
    ('ocean', 'advect_tracers', 'own', 'advect.f90:212', 0.4, 0.1),
    ('libopenblas.so.0', 'dgemm_kernel_ZEN', 'numerical', NULL, 0.25, 0),
    ('ocean', 'Eigen::internal::gebp_kernel<double, double, long, Eigen::internal::blas_data_mapper<'
        || 'double, long, 0, 0, 1>, 12, 4, false, false>::operator()', 'own',
        'GeneralBlockPanelKernel.h:1432', 0.15, 0.05),
    ('libmpi.so.40', NULL, 'mpi', NULL, 0.1, NULL))
WHERE step = 2;
INSERT INTO counter SELECT 1, 1, column1, column2 * nodes * cores * use * elapsed_s, 1,
    nodes * cores * use * elapsed_s
FROM s, (VALUES ('PAPI_TOT_CYC', 2.5e9), ('PAPI_TOT_INS', 3.4e9), ('PAPI_DP_OPS', 1.2e9),
    ('PAPI_L1_DCM', 1e8), ('PAPI_L2_DCM', 5e7), ('PAPI_L3_TCM', 2e7), ('PAPI_BR_INS', 3e8),
    ('PAPI_BR_MSP', 2e6))
WHERE extras;

INSERT INTO device (node_id, kind, name, type, label, address, capacity_bytes)
SELECT node, 'net', 'mlx5_0/1', 'infiniband', NULL, NULL, NULL FROM s, measured WHERE elapsed_s > 2
UNION ALL SELECT node, 'fs', '/lustre', 'lustre', 'scratch', NULL, NULL FROM s, measured WHERE extras
UNION ALL SELECT node, 'energy', 'node', 'node', NULL, NULL, NULL FROM s, measured WHERE extras
UNION ALL SELECT node, 'gpu', printf('GPU-%d-%d', node, i), 'nvidia', 'NVIDIA H100 80GB HBM3', i,
    80 * gib FROM s, measured, n WHERE i < gpus;
CREATE TEMP VIEW reading AS SELECT d.id, d.kind, d.address, sample.*, s.*,
    (cpu_user_s + cpu_system_s) / cores / bin_s / use AS activity
FROM s, device d JOIN sample USING (node_id);
INSERT INTO net_sample SELECT id, bin, 1.2e8 * activity * bin_s, 1.1e8 * activity * bin_s,
    3e4 * bin_s, 3e4 * bin_s
FROM reading WHERE kind = 'net';
INSERT INTO fs_sample SELECT id, bin, read_bytes, write_bytes, read_calls, write_calls,
    write_calls / 50, read_bytes, write_bytes
FROM reading WHERE kind = 'fs';
INSERT INTO energy_sample SELECT id, bin, (180 + 400 * activity) * bin_s
FROM reading WHERE kind = 'energy';
INSERT INTO gpu_sample SELECT id, bin, load, min(1, load * 1.1), load * 4e10, load * 4.2e10, load / 2,
    70 + 600 * load, (70 + 600 * load) * bin_s, 32 + 45 * load, 33 + 46 * load, 0
FROM (SELECT *, activity * iif(address = '7', 0, 0.95 - address * 0.05) AS load
      FROM reading WHERE kind = 'gpu');

INSERT INTO note SELECT NULL, 'counters', 'absent', 'this processor offers no hardware counters'
FROM s WHERE NOT extras
UNION ALL SELECT id, 'parts', 'missing', 'a step ran there, but its data was not found'
FROM node WHERE status = 'missing';
