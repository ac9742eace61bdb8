/* Runs a command beside a sampler, and reaps it and its orphans. */
#pragma once

#include "common/error.h"
#include "launch/step.h"

/* As for env and timeout, so that they are told from the command's own. */
enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_NOT_RUNNABLE,
    EXIT_NOT_FOUND
};

struct supervision {
    int status;           /* the command's wait status */
    int exit_code;        /* as a shell would give it, also when it could not be run */
    bool was_interrupted; /* it died of a signal that this process got too */
    double start_s, end_s;
    char fault[256]; /* of the sampler, or empty */
};

/* Returns -1 if the command could not be run. Signals sent to this process are passed on. */
int supervise(char **command, const struct step_options *options, struct supervision *outcome,
              struct error *error);

/* If a signal killed the command, raises it here, so that the caller sees the same ending. */
void supervise_pass_signal(const struct supervision *outcome);
