-- What ran, for each step and node. These come from looking at processes now and then, so one
-- that lived between two looks is counted with its parent.

CREATE TABLE task (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    task INTEGER NOT NULL,      -- Slurm's task id; its descendants are included
    program TEXT,               -- the one that used the most CPU time
    cpu_user_s REAL,
    cpu_system_s REAL,
    io_wait_s REAL,
    memory_bytes_max INTEGER,   -- resident, so pages shared between processes count for each
    swap_bytes_max INTEGER,
    read_bytes INTEGER,
    write_bytes INTEGER,
    read_calls INTEGER,
    write_calls INTEGER,
    exit_code INTEGER,
    signal INTEGER
);

CREATE TABLE program (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    name TEXT NOT NULL,         -- never its arguments
    processes INTEGER,
    cpu_s REAL,
    memory_bytes_max INTEGER,   -- of its largest process
    read_bytes INTEGER,
    write_bytes INTEGER,
    mpi INTEGER,                -- it had an MPI library loaded
    openmp INTEGER,             -- ... or an OpenMP runtime
    variables TEXT              -- its threading variables: "OMP_NUM_THREADS=4 OMP_PROC_BIND=close"
);

-- The busiest threads: up to four for each of the job's CPUs on the node, and at least 32.
-- A job of over 64 nodes leaves out those that hardly ran, unless first in their process.
CREATE TABLE thread (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    pid INTEGER NOT NULL,
    tid INTEGER NOT NULL,
    task INTEGER,
    rank INTEGER,               -- as its MPI launcher numbered it, if one did
    program TEXT,
    start_s REAL,
    end_s REAL,                 -- when it was last seen
    cpu_s REAL,
    run_wait_s REAL,
    cpu INTEGER,                -- the hardware thread on which it was seen running most ...
    cpu_share REAL,             -- ... and in what share of the looks
    cpus_seen TEXT,             -- all on which it was seen, like 0-3,8
    cpus_allowed TEXT,
    cpus_allowed_count INTEGER,
    remote_memory_share REAL    -- of its process's memory, on NUMA nodes where none of it ran
);

CREATE TABLE counter (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    event TEXT NOT NULL,        -- PAPI's name
    value REAL,                 -- scaled up if multiplexed
    multiplexed INTEGER,
    covered_cpu_s REAL          -- the CPU time during which the counters were attached
);
