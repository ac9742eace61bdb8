/* Places every node's steady clock on the job's time. Launches tie clocks together whatever the
 * wall clocks say, so those serve only for nodes to which no known launch went. */
#include "store/merge/survey.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

struct extent {
    double from_s, to_s; /* NAN while empty */
};

static void extend(struct extent *extent, double from_s, double to_s)
{
    extent->from_s = fmin(extent->from_s, from_s);
    extent->to_s = fmax(extent->to_s, to_s);
}

static struct extent node_extent(const struct node *node)
{
    struct extent extent = {NAN, NAN};
    for (size_t i = 0; i < node->visit_count; i++)
        extend(&extent, node->visits[i].start_s, node->visits[i].end_s);
    return extent;
}

/* No step starts before its launch, so the one that started soonest after it is the best guide. */
static double shift_by_launches(const struct node *node)
{
    double shift_s = NAN;
    for (size_t i = 0; i < node->visit_count; i++) {
        const struct step *step = node->visits[i].step;
        if (step->launcher)
            shift_s =
                fmax(shift_s, step->launched_s + step->launcher->shift_s - node->visits[i].start_s);
    }
    return shift_s;
}

/* A node that is placed may have launched steps on others in turn. */
static void place_by_launches(struct survey *survey)
{
    for (bool progress = true; progress;) {
        progress = false;
        for (struct node *node = survey->nodes; node; node = node->hh.next) {
            if (isnan(node->shift_s)) {
                node->shift_s = shift_by_launches(node);
                progress |= !isnan(node->shift_s);
            }
        }
    }
}

/* How far the wall clock is ahead of the time on which the nodes are being placed. */
static double reference_wall_ahead_s(const struct survey *survey)
{
    double ahead_s = survey->job->start_wall_s - survey->job->start_steady_s;
    if (isnan(ahead_s))
        ahead_s = survey->host->wall_ahead_s;
    for (const struct node *node = survey->nodes; node && isnan(ahead_s); node = node->hh.next)
        ahead_s = node->wall_ahead_s - node->shift_s;
    for (const struct node *node = survey->nodes; node && isnan(ahead_s); node = node->hh.next)
        ahead_s = node->wall_ahead_s;
    return ahead_s;
}

/* A wall clock may be anywhere, but the node's steps lay within the job. */
static void place_by_wall(struct node *node, double wall_ahead_s, struct extent job)
{
    struct extent own = node_extent(node);
    double shift_s = fmin(node->wall_ahead_s - wall_ahead_s, job.to_s - own.to_s);
    shift_s = fmax(shift_s, job.from_s - own.from_s);
    node->shift_s = isnan(shift_s) ? 0 : shift_s;
}

static struct extent placed_extent(const struct survey *survey)
{
    struct extent extent = {survey->job->start_steady_s, survey->job->end_steady_s};
    for (const struct node *node = survey->nodes; node; node = node->hh.next) {
        struct extent own = node_extent(node);
        extend(&extent, own.from_s + node->shift_s, own.to_s + node->shift_s);
    }
    if (!isnan(survey->job->start_steady_s))
        return extent;
    for (const struct step *step = survey->steps; step; step = step->hh.next)
        if (step->launcher)
            extend(&extent, step->launched_s + step->launcher->shift_s, NAN);
    return extent;
}

/* A signal is worse than any exit code, but for those with which Slurm ends the other tasks. */
static int badness(int status)
{
    if (status < 0)
        return -1;
    if (!WIFSIGNALED(status))
        return 3 * WEXITSTATUS(status);
    int signal = WTERMSIG(status);
    return signal == SIGTERM ? 1 : signal == SIGKILL ? 2 : 1024 + signal;
}

static int compare_starts(const struct step *a, const struct step *b)
{
    if (a->start_s < b->start_s || a->start_s > b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    if (!isnan(a->start_s) != !isnan(b->start_s))
        return isnan(a->start_s) ? 1 : -1;
    return strverscmp(a->name, b->name);
}

static void place_steps(struct survey *survey)
{
    for (struct step *step = survey->steps; step; step = step->hh.next) {
        step->start_s = step->end_s = NAN;
        step->status = -1;
        if (step->nodes_found == 0 && step->launcher)
            step->start_s = step->launched_s + step->launcher->shift_s;
        else if (step->nodes_found == 0 && step->only_node)
            step->start_s = 0;
    }
    for (const struct node *node = survey->nodes; node; node = node->hh.next) {
        for (size_t i = 0; i < node->visit_count; i++) {
            const struct visit *visit = &node->visits[i];
            struct step *step = visit->step;
            step->start_s = fmin(step->start_s, fmax(visit->start_s + node->shift_s, 0));
            step->end_s = fmax(step->end_s, visit->end_s + node->shift_s);
            step->tasks_found += visit->tasks;
            if (badness(visit->status) > badness(step->status))
                step->status = visit->status;
        }
    }
    HASH_SORT(survey->steps, compare_starts);
    int id = 0;
    for (struct step *step = survey->steps; step; step = step->hh.next)
        step->id = ++id;
}

void survey_place(struct survey *survey)
{
    const struct merge_job *job = survey->job;
    survey->host->shift_s = 0;
    place_by_launches(survey);
    double wall_ahead_s = reference_wall_ahead_s(survey);
    struct extent known = placed_extent(survey);
    /* Without a known end, the batch step's last record is at most a minute behind the others. */
    if (isnan(job->end_steady_s))
        known.to_s = survey->host->visit_count ? known.to_s + 60 : NAN;
    for (struct node *node = survey->nodes; node; node = node->hh.next)
        if (isnan(node->shift_s) && node->visit_count > 0)
            place_by_wall(node, wall_ahead_s, known);

    /* The span grows to hold all data, rather than crowd some into its first or last bin. */
    struct extent all = placed_extent(survey);
    survey->span_s = all.to_s < all.from_s ? 0 : all.to_s - all.from_s;
    survey->start_time = all.from_s + wall_ahead_s;
    for (struct node *node = survey->nodes; node; node = node->hh.next)
        node->shift_s -= all.from_s;
    place_steps(survey);
}
