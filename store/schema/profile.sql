-- Where CPU time went, from samples of the instruction pointer.

-- A thread's CPU time by class. Threads beyond the busiest are added up under pid 0.
CREATE TABLE thread_time (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    phase TEXT NOT NULL,        -- a label of the table phase, or '' before the first
    task INTEGER,
    pid INTEGER NOT NULL,
    tid INTEGER NOT NULL,
    own_s REAL,                 -- this and the next three are compute
    numerical_s REAL,
    interpreter_s REAL,
    gpu_runtime_s REAL,
    mpi_s REAL,
    openmp_s REAL,
    system_s REAL
);

-- The hottest functions, and a row with no function for the rest of each library.
CREATE TABLE hotspot (
    step_id INTEGER NOT NULL REFERENCES step,
    node_id INTEGER NOT NULL REFERENCES node,
    library TEXT NOT NULL,
    function TEXT,
    class TEXT NOT NULL,        -- own, numerical, reference-blas, interpreter, gpu-runtime, mpi, openmp
    location TEXT,              -- its hottest source line, like heat.c:42
    cpu_s REAL NOT NULL,
    scalar_share REAL,          -- of its floating-point instructions, weighted by samples
    vector_bits INTEGER,        -- the usual width of the others
    float_share REAL            -- floating-point arithmetic among its hot instructions
);
