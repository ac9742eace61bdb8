-- The columns of the table job that the merge works out.
UPDATE job SET
    start_time = coalesce(start_time, ?1),
    end_time = coalesce(start_time, ?1) + ?2,
    span_s = ?2,
    suspended_s = ?3,
    elapsed_s = ?2 - ?3,
    bin_s = ?4,
    bins = ?5,
    complete = ?6,
    state = CASE
        WHEN state IN ('COMPLETED', 'FAILED') AND EXISTS (
            SELECT 1 FROM step_node JOIN step ON step.id = step_id
            WHERE oom_kills > 0 AND (step.name = 'batch' OR kind IN ('srun', 'step', 'run')))
        THEN 'OUT_OF_MEMORY'
        ELSE state
    END
