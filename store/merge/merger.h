/* What the merge of the job (merge.c) shares with that of each node (node.c). */
#pragma once

#include "store/merge/survey.h"
#include "store/merge/writer.h"

struct merger {
    struct survey survey;
    struct writer writer;
    int bins;
    double bin_s;
    bool running;        /* open steps are then no fault */
    double *suspended_s; /* in each bin, the most of any node */
    /* Steps that some nodes did not record */
    struct step **short_steps;
    size_t short_step_count;
    struct merge_result *result;
    int problem_count;
};

/* Makes the job incomplete, and says why in a note. `node` may be NULL. */
void merger_complain(struct merger *merger, const struct node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a file that is there, and so must be kept. `cause` is an errno. */
void merger_cannot_read(struct merger *merger, const struct node *node, const char *what,
                        const char *name, int cause);

void merger_merge_node(struct merger *merger, struct node *node);
void merger_leave_out_node(struct merger *merger, struct node *node);
