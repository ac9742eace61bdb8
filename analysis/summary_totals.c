/* A summary's totals by user, account, state and finding. */
#include "analysis/summary_parts.h"
#include "common/array.h"

#include <stdlib.h>

/* What one job adds to the group `key`, and later the group's sum. */
struct part {
    struct value key;
    double jobs, core_hours, wasted;
};

static const struct grouping {
    const char *name, *title, *key, *label;
    int column;
} groupings[] = {
    {"users", "By user", "user", "User", JOB_USER},
    {"accounts", "By account", "account", "Account", JOB_ACCOUNT},
    {"states", "By state", "state", "State", JOB_STATE},
    {"findings", "By finding", "id", "Finding", JOB_FINDINGS},
};

static int key_order(const void *a, const void *b)
{
    return value_order(((const struct part *)a)->key, ((const struct part *)b)->key);
}

static int weight_order(const void *first, const void *second)
{
    const struct part *a = first, *b = second;
    int order = value_order(NUMBER(-a->wasted), NUMBER(-b->wasted));
    if (!order)
        order = value_order(NUMBER(-a->jobs), NUMBER(-b->jobs));
    return order ? order : key_order(a, b);
}

/* Leaves one part for each key, the most wasteful first, and returns how many. */
static size_t parts_merge(struct part *parts, size_t count)
{
    size_t groups = 0;
    qsort(parts, count, sizeof *parts, key_order);
    for (size_t i = 0; i < count; i++) {
        if (!groups || key_order(&parts[groups - 1], &parts[i])) {
            parts[groups++] = parts[i];
            continue;
        }
        struct part *group = &parts[groups - 1];
        group->jobs++;
        group->core_hours = sum_known(group->core_hours, parts[i].core_hours);
        group->wasted = sum_known(group->wasted, parts[i].wasted);
    }
    qsort(parts, groups, sizeof *parts, weight_order);
    return groups;
}

static size_t parts_gather(int column, const struct summary_job *job, struct part *parts)
{
    double core_hours = job->cells[JOB_CORE_HOURS].number;
    if (column != JOB_FINDINGS) {
        *parts = (struct part){job->cells[column], 1, core_hours, job->cells[JOB_WASTED].number};
        return 1;
    }
    for (size_t i = 0; i < job->finding_count; i++)
        parts[i] = (struct part){TEXT(job->finding_ids[i]), 1, core_hours, job->finding_costs[i]};
    return job->finding_count;
}

static void groups_add(struct draft *draft, const struct grouping *grouping,
                       const struct part *groups, size_t count)
{
    const struct term terms[] = {
        TERM(grouping->key, grouping->label, "text"),
        TERM("jobs", "Jobs", "count"),
        TERM("core_hours", "Core-hours", "core-hours"),
        TERM("wasted_core_hours", "Wasted core-hours", "core-hours"),
        TERM("wasted_share", "Wasted", "share"),
    };
    /* A site without accounts gets no table of them. */
    if (count == 1 && !groups->key.text)
        count = 0;
    struct value *cell =
        draft_table(draft, (struct digest_table){grouping->title,
                                                 {grouping->name, terms, COUNT(terms), count, NULL},
                                                 COUNT(terms)});
    for (const struct part *group = groups; cell && group < groups + count; group++) {
        *cell++ = group->key;
        *cell++ = NUMBER(group->jobs);
        *cell++ = NUMBER(group->core_hours);
        *cell++ = NUMBER(group->wasted);
        *cell++ = NUMBER(group->wasted / group->core_hours);
    }
}

void totals_add(struct draft *draft, struct summary_job *const *jobs, size_t count)
{
    size_t room = count;
    for (size_t i = 0; i < count; i++)
        room += jobs[i]->finding_count;
    struct part *parts = draft_allocate(draft, room, sizeof *parts);
    for (size_t g = 0; parts && g < COUNT(groupings); g++) {
        size_t used = 0;
        for (size_t i = 0; i < count; i++)
            used += parts_gather(groupings[g].column, jobs[i], parts + used);
        groups_add(draft, &groupings[g], parts, parts_merge(parts, used));
    }
}
