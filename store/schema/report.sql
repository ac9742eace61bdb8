-- What the report said when the job ended. The analysis adds the tables nodes, steps, phases,
-- hotspots, filesystems and networks, and the views tasks, programs and gpus.

CREATE TABLE figure (
    name TEXT PRIMARY KEY,      -- like summary.cpu_s, or verdict; an unknown figure has no row
    value
) WITHOUT ROWID;

CREATE TABLE definition (
    place TEXT,                 -- 'figure', or the table or view that has this column
    name TEXT,
    label TEXT,
    unit TEXT,
    node_wide INTEGER,          -- other jobs on the nodes count towards it
    meaning TEXT
);

CREATE TABLE finding (
    place INTEGER PRIMARY KEY,  -- the costliest is 1
    id TEXT,
    severity TEXT,
    title TEXT,
    text TEXT,
    advice TEXT,
    cost TEXT,
    cost_core_hours REAL
);

CREATE TABLE suggestion (option TEXT);

CREATE VIEW findings AS SELECT * FROM finding ORDER BY place;

CREATE VIEW figures AS
SELECT name, value, unit, label, meaning FROM definition LEFT JOIN figure USING (name)
WHERE place = 'figure';

CREATE VIEW job_summary AS SELECT * FROM figures WHERE name GLOB 'job.*' OR name GLOB 'summary.*';

CREATE VIEW series AS
SELECT node.name AS node, bin * bin_s AS time_s, (cpu_user_s + cpu_system_s) / bin_s AS busy_cpus,
    memory_bytes_max AS memory_bytes, swap_bytes_max AS swap_bytes,
    read_bytes / bin_s AS read_bytes_per_s, write_bytes / bin_s AS write_bytes_per_s
FROM job, sample JOIN node ON node.id = node_id;
