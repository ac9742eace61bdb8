-- Time series, on one grid of job.bins equal bins. An amount (seconds, bytes moved, calls) is what
-- fell within the bin, so its sum is the exact total. A level has its mean, and its maximum in
-- *_max. While no step ran on a node, the job's own CPU time, I/O and memory there are 0.

CREATE TABLE sample (
    node_id INTEGER NOT NULL REFERENCES node,
    bin INTEGER NOT NULL,
    cpu_user_s REAL,
    cpu_system_s REAL,
    suspended_s REAL,
    io_wait_s REAL,             -- threads' time blocked on storage, estimated from their states
    run_wait_s REAL,            -- threads' time ready to run but waiting for a core
    threads REAL,
    memory_bytes INTEGER,       -- needed: anonymous, shared and tmpfs, unreclaimable kernel memory
    memory_bytes_max INTEGER,
    shared_bytes INTEGER,       -- the shared and tmpfs part of that
    shared_bytes_max INTEGER,
    cache_bytes INTEGER,        -- page cache, which the kernel takes back when it must
    cache_bytes_max INTEGER,
    mapped_bytes INTEGER,       -- files mapped into memory
    mapped_bytes_max INTEGER,
    huge_bytes INTEGER,         -- reserved huge pages
    huge_bytes_max INTEGER,
    swap_bytes INTEGER,
    swap_bytes_max INTEGER,
    oom_kills INTEGER,
    read_bytes INTEGER,         -- through read and write calls, pipes and cache hits included
    write_bytes INTEGER,
    read_calls INTEGER,
    write_calls INTEGER,
    storage_read_bytes INTEGER, -- what reached storage
    storage_write_bytes INTEGER,
    minor_faults INTEGER,
    major_faults INTEGER,
    context_switches INTEGER,
    cpu_pressure_s REAL,        -- time during which some thread of the job was stalled on it
    memory_pressure_s REAL,
    io_pressure_s REAL,
    overhead_cpu_s REAL,        -- profit's own, left out of all the above
    overhead_rss_bytes INTEGER,
    overhead_rss_bytes_max INTEGER,
    mpi_s REAL,                 -- CPU time inside MPI and the OpenMP runtime, by sampling
    openmp_s REAL,
    -- Node-wide: other jobs are in these too
    node_load REAL,
    node_busy_s REAL,
    node_idle_s REAL,
    node_io_wait_s REAL,
    node_memory_bytes INTEGER,
    node_shared_bytes INTEGER,
    node_shared_bytes_max INTEGER,
    PRIMARY KEY (node_id, bin)
) WITHOUT ROWID;

CREATE TABLE device (
    id INTEGER PRIMARY KEY,
    node_id INTEGER NOT NULL REFERENCES node,
    kind TEXT NOT NULL,         -- net, fs, gpu or energy
    name TEXT NOT NULL,         -- eth0, mlx5_0/1, a mount point, a GPU's UUID, package-0
    type TEXT,                  -- infiniband, ethernet...; lustre, nfs, disk...; nvidia, mig, amd;
                                -- package, dram, or node (which includes everything else)
    label TEXT,                 -- the site's name for a file system; a GPU's model
    address TEXT,               -- a GPU's PCI address
    capacity_bytes INTEGER,     -- a GPU's memory
    UNIQUE (node_id, kind, name)
);

-- Node-wide.
CREATE TABLE net_sample (
    device_id INTEGER NOT NULL REFERENCES device,
    bin INTEGER NOT NULL,
    rx_bytes INTEGER,
    tx_bytes INTEGER,
    rx_packets INTEGER,
    tx_packets INTEGER,
    PRIMARY KEY (device_id, bin)
) WITHOUT ROWID;

-- Node-wide, but for the last two.
CREATE TABLE fs_sample (
    device_id INTEGER NOT NULL REFERENCES device,
    bin INTEGER NOT NULL,
    read_bytes INTEGER,
    write_bytes INTEGER,
    read_ops INTEGER,
    write_ops INTEGER,
    metadata_ops INTEGER,
    job_read_bytes INTEGER,     -- the job's own, estimated from its open files
    job_write_bytes INTEGER,
    PRIMARY KEY (device_id, bin)
) WITHOUT ROWID;

CREATE TABLE gpu_sample (
    device_id INTEGER NOT NULL REFERENCES device,
    bin INTEGER NOT NULL,
    use REAL,                   -- share of the time in which a kernel ran
    use_max REAL,
    memory_bytes INTEGER,
    memory_bytes_max INTEGER,
    memory_access REAL,         -- share of the time in which memory was read or written
    power_w REAL,
    energy_j REAL,
    temperature_c REAL,
    temperature_c_max REAL,
    throttled_s REAL,
    PRIMARY KEY (device_id, bin)
) WITHOUT ROWID;

-- Node-wide.
CREATE TABLE energy_sample (
    device_id INTEGER NOT NULL REFERENCES device,
    bin INTEGER NOT NULL,
    energy_j REAL,
    PRIMARY KEY (device_id, bin)
) WITHOUT ROWID;
