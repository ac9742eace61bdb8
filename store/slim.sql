-- What a slim file leaves out. Each round is run only if the file is still too large.

--- What the figures mean, which is the same in every file. Each table takes a page at least.
PRAGMA temp_store = MEMORY;
PRAGMA page_size = 512;
DELETE FROM definition WHERE place <> 'figure' OR NOT (name GLOB 'job.*' OR name GLOB 'summary.*');
UPDATE definition SET meaning = NULL;
-- With a primary key, each of these rows would spill into a page of its own.
CREATE TEMP TABLE copy AS SELECT * FROM sample;
DROP TABLE sample;
CREATE TABLE sample AS SELECT * FROM copy;

--- Hot functions, and the totals that `profit report` works out anew
DELETE FROM hotspot;
DELETE FROM hotspots;
DELETE FROM steps;
DELETE FROM phases;
INSERT INTO note VALUES (NULL, 'hotspots', 'absent',
    'not kept for a task of an array that did not ask for a report');
INSERT INTO note VALUES (NULL, 'slim', 'absent', 'detail was dropped after the job was judged');

--- What is node-wide
DELETE FROM definition;
DELETE FROM net_sample;
DELETE FROM fs_sample;
DELETE FROM energy_sample;
DELETE FROM device WHERE kind <> 'gpu';
DELETE FROM networks;
DELETE FROM filesystems;
INSERT INTO note VALUES (NULL, 'devices', 'absent',
    'networks, file systems and energy are not kept for a task of an array that did not ask');

--- The rest of the detail. Advice rests on it, so the job may not be judged anew as if it were whole.
DELETE FROM thread;
DELETE FROM thread_time;
DELETE FROM task;
DELETE FROM program;
DELETE FROM counter;
UPDATE gpu_sample SET use_max = NULL, memory_bytes = NULL, memory_access = NULL, power_w = NULL,
    temperature_c = NULL, temperature_c_max = NULL;
UPDATE sample SET node_load = NULL, node_busy_s = NULL, node_idle_s = NULL, node_io_wait_s = NULL,
    node_memory_bytes = NULL;
UPDATE hardware SET topology = NULL;
UPDATE job SET complete = 0;
INSERT INTO note VALUES (NULL, 'parts', 'missing',
    'tasks and threads are not kept for a large task of an array that did not ask for a report');
