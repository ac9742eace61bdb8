/* Learns about a job from its environment and from scontrol, without linking Slurm. */
#pragma once

#include "cli/job/facts.h"

void slurm_read_environment(struct facts *facts);

/* NAN for a year or more, which is what Slurm puts for a job that has no time limit. */
double slurm_limit_s(double seconds);

/* What the controller says of a job. Starts zeroed; the caller frees its facts. */
struct slurm_view {
    struct facts facts; /* its state is the controller's word, such as COMPLETING */
    char reason[64];
    double end_time;
    bool preempted;
    bool forgotten; /* the controller answered, and no longer knows the job */
    double allocated_cpus, gpus_per_node;
    bool has_gpus_otherwise; /* asked for by the job, socket or task */
};

/* `id` is like 1234, 1234_7 or 1234.r1, and `own_id` is an array task's own job id, or NAN. This is
 * mostly one request, for one job. With --details the controller also sends its whole table of
 * nodes, so that is only for a caller that `lacks_nodes`, and for a second call where the first
 * leaves too much open. */
int slurm_ask(struct slurm_view *view, const char *id, double own_id, bool lacks_nodes,
              double patience_s, struct error *error);

/* Sends SIGCONT to the job's steps, at which their samplers write all that they have. */
void slurm_continue_steps(const char *id, double patience_s);

/* Whether the controller that answers here is that of the cluster `name`. */
bool slurm_is_cluster(const char *name, double patience_s);

/* The same from the text of `scontrol show job`, which is overwritten. */
void slurm_parse(struct slurm_view *view, char *text);

/* Adds to `facts` what `view` says, if that is of the same job, with the state in which the job
 * ended or is. `status` is the wait status of its script or command, or -1 if that is not known. */
void slurm_apply(struct facts *facts, const struct slurm_view *view, int status);
