-- The job, its nodes and its steps. Times named *_time are Unix seconds; start_s and end_s count
-- from the job's start. NULL always means "not known".

CREATE TABLE job (
    id TEXT NOT NULL,           -- 1234, 1234_7 for an array task, 1234.r1 after a requeue
    key TEXT,                   -- tells apart jobs that reuse an id
    kind TEXT,                  -- batch, srun, salloc, step (one srun of a larger job) or run
    slurm_job_id INTEGER,
    array_job_id INTEGER,
    array_task_id INTEGER,
    restart_count INTEGER,
    heterogeneous INTEGER,
    cluster TEXT,
    name TEXT,
    user TEXT,
    account TEXT,
    partition TEXT,
    qos TEXT,
    state TEXT,                 -- in Slurm's words
    exit_code INTEGER,
    signal INTEGER,
    submit_time REAL,
    start_time REAL,
    time_limit_s REAL,
    node_list TEXT,
    -- The request, in the form that the user wrote it
    cpus INTEGER,
    tasks INTEGER,
    tasks_per_node INTEGER,
    cpus_per_task INTEGER,
    memory_per_node_bytes INTEGER,
    memory_per_cpu_bytes INTEGER,
    memory_per_gpu_bytes INTEGER,
    gpus INTEGER,
    exclusive INTEGER,          -- whole nodes were allocated
    time_min_s REAL,
    named_nodes TEXT,           -- by --nodelist
    profit_version TEXT,
    -- Worked out by the merge
    end_time REAL,
    span_s REAL,                -- from start to end
    suspended_s REAL,
    elapsed_s REAL,             -- span_s less suspended_s
    bin_s REAL,                 -- row `bin` of a series covers bin * bin_s to (bin + 1) * bin_s
    bins INTEGER,
    complete INTEGER            -- no data is missing or cut short
);

CREATE TABLE node (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,       -- measured; unused (no step ran); partial or missing (one did)
    cpus INTEGER,               -- the job's, as Slurm counts them
    gpus INTEGER,
    memory_limit_bytes INTEGER,
    cpu_method TEXT,            -- cgroup or task-clock (exact); processes (a lower bound)
    memory_method TEXT          -- cgroup; processes (does not see files in tmpfs)
);

CREATE TABLE hardware (
    node_id INTEGER PRIMARY KEY REFERENCES node,
    cpu_model TEXT,
    sockets INTEGER,
    numa_nodes INTEGER,
    cores INTEGER,
    threads INTEGER,
    l3_bytes INTEGER,
    memory_bytes INTEGER,
    swap_bytes INTEGER,
    vector_bits INTEGER,        -- the widest floating-point vectors that the CPU offers
    job_cpus TEXT,              -- the hardware threads that the job may use, like 0-3,64-67
    job_cores INTEGER,          -- the cores that they lie on
    topology TEXT               -- JSON: [cpu, core, NUMA node, socket] for each hardware thread
);

CREATE TABLE step (
    id INTEGER PRIMARY KEY,     -- in order of start
    name TEXT NOT NULL UNIQUE,  -- batch, 0, 1, ...
    start_s REAL,
    end_s REAL,
    launch_s REAL,              -- from srun's start until its tasks ran
    nodes INTEGER,
    tasks INTEGER,
    exit_code INTEGER,
    signal INTEGER
);

-- Totals of a step on a node. Columns from cpu_user_s on mean what they do in the table sample.
CREATE TABLE step_node (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    status TEXT NOT NULL,       -- closed, open (no end mark) or missing
    start_s REAL,
    end_s REAL,
    tasks INTEGER,
    cpu_user_s REAL,
    cpu_system_s REAL,
    io_wait_s REAL,
    run_wait_s REAL,
    memory_bytes_max INTEGER,   -- the step's own peak
    oom_kills INTEGER,
    read_bytes INTEGER,
    write_bytes INTEGER,
    read_calls INTEGER,
    write_calls INTEGER,
    PRIMARY KEY (step_id, node_id)
) WITHOUT ROWID;

-- Stretches begun by `profit mark`. A label may recur.
CREATE TABLE phase (
    label TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL
);

-- Why figures are missing or only bounds.
CREATE TABLE note (
    node_id INTEGER REFERENCES node,
    source TEXT NOT NULL,       -- cpu, memory, parts, hotspots, counters, gpu, lustre, ...
    kind TEXT NOT NULL,         -- absent, forbidden, failed, bound or missing
    text TEXT NOT NULL
);
