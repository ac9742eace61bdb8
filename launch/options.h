/* The syntax of the options that the plugin and `profit run` share. Each check returns NULL for a
 * good value, and otherwise what a good one is. */
#pragma once

/* Names the job's spool folder in the job's environment. Empty where the job has none. */
#define SPOOL_VARIABLE "SLURM_PROFIT_SPOOL"
/* The same under `profit run`. Inside a job, the sruns of its command stay the job's. */
#define RUN_SPOOL_VARIABLE "PROFIT_RUN_SPOOL"
/* Names the node of the batch step, whose sampler reads what is node-wide there for all steps. */
#define BATCH_NODE_VARIABLE "SLURM_PROFIT_BATCH_NODE"
/* Set for the step of an srun that made the allocation, which ends with it. */
#define WHOLE_JOB_VARIABLE "SLURM_PROFIT_WHOLE_JOB"
/* Set by an srun with --wait-for-children. Slurm then takes a child of slurmstepd that is no task
 * for an error, and ends the step only after the sampler has left by itself. */
#define AWAITED_VARIABLE "SLURM_PROFIT_AWAITED"

const char *option_check_interval(const char *value);
const char *option_check_events(const char *value);
const char *option_check_folder(const char *value);
const char *option_check_formats(const char *value);

/* Makes this process and its children read the configuration that plugstack.conf names, or with
 * an empty `path` the installed one, whatever the job's environment says. */
void option_use_config(const char *path);
