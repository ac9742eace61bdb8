-- A healthy job for tests to alter: one process with four threads on four cores for 100 s, in 20
-- bins. It keeps 600 MiB of its 1,000.

INSERT INTO job (id, kind, name, user, partition, state, exit_code, submit_time, start_time,
    time_limit_s, node_list, cpus, tasks, cpus_per_task, memory_per_node_bytes, exclusive, end_time,
    span_s, suspended_s, elapsed_s, bin_s, bins, complete)
VALUES ('7', 'batch', 'heat', 'alice', 'main', 'COMPLETED', 0, 1e9, 1e9 + 30, 300, 'n1', 4, 1, 4,
    1000 << 20, 0, 1e9 + 130, 100, 0, 100, 5, 20, 1);
INSERT INTO node VALUES (1, 'n1', 'measured', 4, NULL, 1000 << 20, 'cgroup', 'cgroup');
INSERT INTO hardware VALUES (1, 'Test CPU', 2, 2, 8, 8, 1 << 25, 64 << 30, 0, 256, '2-5', 4,
    '[[0,0,0,0],[1,1,0,0],[2,2,0,0],[3,3,0,0],[4,4,1,1],[5,5,1,1],[6,6,1,1],[7,7,1,1]]');
INSERT INTO step VALUES (1, 'batch', 0, 100, NULL, 1, 1, 0, 0);
INSERT INTO step_node (step_id, node_id, status, start_s, end_s, tasks, cpu_user_s, cpu_system_s)
VALUES (1, 1, 'closed', 0, 100, 1, 380, 4);

CREATE TEMP TABLE counting AS
WITH RECURSIVE up (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up WHERE i < 19) SELECT i FROM up;

INSERT INTO sample (node_id, bin, cpu_user_s, cpu_system_s, suspended_s, io_wait_s, run_wait_s,
    memory_bytes, memory_bytes_max, mapped_bytes_max, swap_bytes, swap_bytes_max, oom_kills,
    read_bytes, write_bytes, read_calls, write_calls, storage_read_bytes, storage_write_bytes)
SELECT 1, i, 19, 0.2, 0, 0, 0, 600 << 20, 600 << 20, 0, 0, 0, 0, 0, 1 << 20, 0, 1, 0, 1 << 20
FROM counting;

INSERT INTO program VALUES (1, 1, 'heat', 1, 384, 600 << 20, 0, 20 << 20, 0, 0, NULL);
INSERT INTO thread
SELECT 1, 1, 100, 100 + i, 0, NULL, 'heat', 0, 100, 96, 0, 2 + i, 1, 2 + i, 2 + i, 1, 0
FROM counting WHERE i < 4;
INSERT INTO thread_time SELECT 1, 1, '', 0, pid, tid, 95, 0, 0, 0, 0, 0, 1 FROM thread;
INSERT INTO hotspot VALUES (1, 1, 'heat', 'sweep', 'own', 'heat.c:42', 380, 0.1, 256, 0.5);
