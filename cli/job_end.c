/* `profit job-end`, for the plugin: makes the report of a job that has just ended. The plugin kills
 * it at its deadline, and tells the user unless it has answered. */
#include "cli/cli.h"
#include "cli/job/draft.h"
#include "cli/job/leftovers.h"
#include "cli/job/moved.h"
#include "cli/job/publish.h"
#include "cli/job/slurm.h"
#include "cli/job/spool.h"
#include "cli/scratch.h"
#include "launch/clock.h"
#include "launch/options.h"
#include "launch/spawn.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    ARG_CONFIG = 1,
    ARG_ASKED,
    ARG_SPOOL,
    ARG_ID,
    ARG_FAULT,
    ARG_NUMBERS,
    ARG_ERRORS, /* the path of standard error; a plugin from before an upgrade gives none */
    ARGS
};

static const double LIMIT_MARGIN_S = 0.3, CLEANING_S = 0.1;
/* The controller looks at time limits this often. A job that is still running after that has been
 * allowed to run over. */
static const double LIMIT_CHECK_S = 35;

/* As long as the plugin gives a sampler. */
static const double STEPS_PATIENCE_S = 4;
static const double CONTROLLER_PATIENCE_S = 4;

struct ending {
    char spool[PATH_MAX];
    const char *id, *fault, *errors;
    bool is_batch;
    int status;
    double start_s, end_s, deadline_s;
    struct facts facts;
    struct slurm_view view;
};

static void drafts_abandon(int number)
{
    (void)number;
    scratch_abandon();
    _exit(EXIT_FAILURE);
}

/* Leaves by then without an answer. The plugin's kill would leave unfinished files behind. */
static void deadline_set(struct ending *ending, double deadline_s)
{
    /* Enough to save what is known, for `profit report` to go on from. */
    double left_s = fmax(deadline_s - clock_steady_s(), 0.02);
    ending->deadline_s = clock_steady_s() + left_s;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = drafts_abandon}, NULL);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    struct timeval left = {(time_t)left_s, (suseconds_t)(fmod(left_s, 1) * 1e6)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = left}, NULL);
}

/* Time spent here counts towards the limit, and must not turn COMPLETED into TIMEOUT. */
static void deadline_tighten(struct ending *ending)
{
    double left_s = ending->view.end_time - clock_wall_s();
    if (!ending->is_batch || !fact_is(&ending->view.facts, FACT_STATE, "RUNNING") ||
        !(left_s > -LIMIT_CHECK_S) ||
        clock_steady_s() + left_s - LIMIT_MARGIN_S > ending->deadline_s)
        return;
    deadline_set(ending, clock_steady_s() + left_s - LIMIT_MARGIN_S);
}

static void facts_complete(struct ending *ending)
{
    struct facts *facts = &ending->facts;
    if (!fact_is(facts, FACT_KIND, "batch"))
        slurm_read_environment(facts);
    facts_move_start(facts, ending->start_s - fact_number(facts, FACT_START_STEADY));
    fact_set_number(facts, FACT_END_STEADY, ending->end_s);
    slurm_apply(facts, &ending->view, ending->status);
    const char *step = getenv("SLURM_STEP_ID");
    if (fact_is(facts, FACT_KIND, "step") && step) {
        /* Several sruns of one job may each ask for a report. */
        char id[128];
        snprintf(id, sizeof id, "%s.%s", facts->of[FACT_ID], step);
        fact_set(facts, FACT_ID, id);
        fact_clear(facts, FACT_NODES);
    }
    char folder[PATH_MAX];
    if (facts->of[FACT_FOLDER_INODE] &&
        moved_find(folder, facts->of[FACT_FOLDER], facts->of[FACT_FOLDER_INODE], ending->errors))
        fact_set(facts, FACT_FOLDER, folder);
    struct error ignored;
    facts_save(facts, ending->spool, &ignored);
}

static double patience_s(const struct ending *ending, double most_s)
{
    return fmin((ending->deadline_s - clock_steady_s()) / 2, most_s);
}

static void steps_ask(void *user)
{
    const struct ending *ending = user;
    slurm_continue_steps(ending->id, patience_s(ending, STEPS_PATIENCE_S / 2));
}

/* One that was hidden among the job's files may have moved with them. */
static void spool_follow(struct ending *ending)
{
    char found[PATH_MAX];
    if (moved_find(found, ending->spool, NULL, ending->errors))
        memcpy(ending->spool, found, sizeof found);
}

static int ending_report(struct ending *ending, struct publication *publication,
                         struct error *error)
{
    struct error unanswered;
    slurm_ask(&ending->view, ending->id, spool_job_id(ending->spool), false,
              patience_s(ending, CONTROLLER_PATIENCE_S), &unanswered);
    deadline_tighten(ending);
    spool_follow(ending);
    if (facts_load(&ending->facts, ending->spool, error) != 0)
        return error_set(error, "no report was written: %s; `profit report %s` tries again",
                         error->text, ending->id);
    facts_complete(ending);

    /* Steps may still be ending: Slurm has signalled them, or mpirun did not wait for its srun. */
    publication->merging = (struct merge_job){
        .wait_s = patience_s(ending, STEPS_PATIENCE_S),
        .deadline_s = ending->deadline_s,
        .lost_step = ending->fault[0] ? "batch" : NULL,
        .user = ending,
    };
    /* Those that a script leaves in the background are not signalled until this has ended. */
    if (ending->is_batch && fact_is(&ending->view.facts, FACT_STATE, "RUNNING"))
        publication->merging.steps_ask = steps_ask;
    if (ending->fault[0] && !publication->problem.text[0])
        error_set(&publication->problem, "%s", ending->fault);
    publish(publication);
    publication_tell(publication, stderr);
    return 0;
}

int job_end_command(int argc, char **argv, struct error *error)
{
    if (argc != ARGS && argc != ARG_ERRORS) {
        error_set(error, "job-end is for the Slurm plugin");
        return EXIT_USAGE;
    }
    fcntl(SPAWN_LIFELINE_FD, F_SETFD, FD_CLOEXEC);
    char *numbers = argv[ARG_NUMBERS];
    struct ending ending = {.id = argv[ARG_ID],
                            .fault = argv[ARG_FAULT],
                            .errors = argc > ARG_ERRORS ? argv[ARG_ERRORS] : ""};
    snprintf(ending.spool, sizeof ending.spool, "%s", argv[ARG_SPOOL]);
    ending.is_batch = strtol(numbers, &numbers, 10);
    ending.status = (int)strtol(numbers, &numbers, 10);
    ending.start_s = strtod(numbers, &numbers);
    ending.end_s = strtod(numbers, &numbers);

    struct publication publication = {
        .spool = ending.spool, .facts = &ending.facts, .summary = stderr};
    deadline_set(&ending, strtod(numbers, NULL) - CLEANING_S);
    option_use_config(argv[ARG_CONFIG]);
    struct config *config = config_open(NULL, &publication.problem);
    publication.config = config;
    bool is_wanted = !strcmp(argv[ARG_ASKED], "asked") ||
                     ending.end_s - ending.start_s >= config_number(config, "output", "min_length");
    int status = 0;
    if (ending.id[0] && is_wanted)
        status = ending_report(&ending, &publication, error);
    else
        spool_remove(ending.spool);
    /* salloc --no-shell leaves at once, and nothing of ours is there when its job ends. */
    if (!ending.id[0] && ending.status == 0)
        status = error_set(error, "no report, as the job outlives this command; give "
                                  "--profit-report to its sruns");
    scratch_remove(publication.draft);
    dprintf(SPAWN_LIFELINE_FD, "done");
    /* A job whose report was not wanted has not asked how near its time limit is. */
    if (status == 0 && ending.view.facts.of[FACT_STATE]) {
        deadline_set(&ending, fmin(ending.deadline_s, clock_steady_s() + LEFTOVERS_PATIENCE_S));
        leftovers_expire(ending.spool, config);
    }
    alarm(0);
    facts_free(&ending.facts);
    facts_free(&ending.view.facts);
    config_close(config);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
