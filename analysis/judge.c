/* Applies the rules to a report's figures. */
#include "analysis/report_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct outcome {
    const struct rule *rule;
    double core_hours;
};

/* Leaves `*number` as it is where the rule lacks the key. */
static int rule_number(const struct report *report, const struct rule *rule, enum rule_key key,
                       double *number, struct error *error)
{
    if (rule->expressions[key] &&
        expression_number(rule->expressions[key], report->variables, number, error) < 0)
        return setting_blame(rule->settings[key], error);
    return 0;
}

/* Leaves `*text` as it is where there is no template, or it says nothing. */
static int words_render(struct report *report, const struct template *template, const char **text,
                        struct error *error)
{
    if (!template)
        return 0;
    char *rendered = template_render(template, report->variables, error);
    if (!rendered)
        return -1;
    if (*rendered)
        *text = report_keep(report, rendered);
    free(rendered);
    return report_check(report, error);
}

void report_set(struct report *report, const char *name, struct value value)
{
    report->variables[catalog_variable(report->catalog, name, strlen(name))].value = value;
}

static int outcome_compare(const void *a, const void *b)
{
    const struct outcome *x = a, *y = b;
    double x_cost = fmax(x->core_hours, -1), y_cost = fmax(y->core_hours, -1);
    if (x->rule->severity != y->rule->severity)
        return x->rule->severity - y->rule->severity;
    if (x_cost != y_cost)
        return x_cost < y_cost ? 1 : -1;
    return (x->rule > y->rule) - (x->rule < y->rule);
}

/* Returns how many rules fire. */
static int rules_fire(const struct report *report, struct outcome *fired, struct error *error)
{
    bool brief =
        !(report_number(report, "job.elapsed_s") >= report_number(report, "threshold.min_job_s"));
    int count = 0;
    for (size_t i = 0; i < report->rules->count; i++) {
        const struct rule *rule = &report->rules->items[i];
        double truth = 0;
        if (rule->enabled && (rule->short_jobs || !brief) &&
            rule_number(report, rule, RULE_CONDITION, &truth, error) < 0)
            return -1;
        if (!(fabs(truth) > 0))
            continue;
        fired[count] = (struct outcome){rule, NAN};
        if (rule_number(report, rule, RULE_CORE_HOURS, &fired[count++].core_hours, error) < 0)
            return -1;
    }
    return count;
}

/* Copies the outcomes that no other supersedes, the costliest first, and returns their number. */
static size_t causes_keep(const struct outcome *fired, size_t count, struct outcome *kept)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool hidden = false;
        for (size_t j = 0; j < count; j++)
            hidden |= rule_supersedes(fired[j].rule, fired[i].rule);
        if (!hidden)
            kept[kept_count++] = fired[i];
    }
    qsort(kept, kept_count, sizeof *kept, outcome_compare);
    return kept_count;
}

static int finding_render(struct report *report, const struct outcome *outcome,
                          struct finding *finding, struct error *error)
{
    const struct rule *rule = outcome->rule;
    *finding = (struct finding){rule->id, rule_severity(rule), rule->id, "", "",
                                NULL,     outcome->core_hours};
    const char **texts[] = {[RULE_TITLE] = &finding->title,
                            [RULE_TEXT] = &finding->text,
                            [RULE_ADVICE] = &finding->advice,
                            [RULE_COST] = &finding->cost};
    for (int key = 0; key < RULE_CONDITION; key++)
        if (words_render(report, rule->templates[key], texts[key], error) < 0)
            return setting_blame(rule->settings[key], error);
    return 0;
}

static int findings_make(struct report *report, const struct outcome *kept, size_t count,
                         struct error *error)
{
    unsigned changes = 0;
    double by_severity[3] = {0};
    for (size_t i = 0; i < count; i++) {
        double wanted = 1;
        if (rule_number(report, kept[i].rule, RULE_CHANGE_IF, &wanted, error) < 0)
            return -1;
        changes |= fabs(wanted) > 0 ? kept[i].rule->change : 0;
        by_severity[kept[i].rule->severity]++;
    }
    options_suggest(report, changes);
    for (size_t i = 0; i < count; i++)
        if (finding_render(report, &kept[i], &report->findings[report->finding_count++], error) < 0)
            return -1;
    report_set(report, "findings.critical", (struct value){by_severity[0], NULL});
    report_set(report, "findings.problems", (struct value){by_severity[0] + by_severity[1], NULL});
    report_set(report, "findings.hints", (struct value){by_severity[2], NULL});
    report_set(report, "findings.first",
               (struct value){NAN, count ? report->findings->title : NULL});
    report->verdict = "";
    return words_render(report, report->rules->verdict, &report->verdict, error);
}

int report_judge(struct report *report, struct error *error)
{
    size_t most = report->rules->count + 1;
    struct outcome *fired = report_own(report, calloc(2 * most, sizeof *fired));
    if (!fired || !(report->findings = calloc(most, sizeof *report->findings)))
        return error_errno(error, "cannot hold the findings");
    site_thresholds(report->rules, report_text(report, "job.partition"), report->variables);
    int count = rules_fire(report, fired, error);
    if (count < 0)
        return -1;
    return findings_make(report, fired + most, causes_keep(fired, count, fired + most), error);
}
