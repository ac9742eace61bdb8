-- Counts a node's GPUs where Slurm did not say how the job's were spread and the parts name them all,
-- and where they came with a whole node unasked.
UPDATE node SET gpus = (SELECT count(*) FROM device WHERE node_id = node.id AND kind = ?1)
WHERE gpus = 0
    OR gpus IS NULL AND (SELECT gpus FROM job) = (SELECT count(*) FROM device WHERE kind = ?1)
