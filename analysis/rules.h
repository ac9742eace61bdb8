/* The rules of rules.conf with the site's changes, checked and ready to run. docs/rules.md gives
 * their syntax. Strings belong to the two configurations. */
#pragma once

#include "analysis/template.h"

enum rule_key {
    /* Templates */
    RULE_TITLE,
    RULE_TEXT,
    RULE_ADVICE,
    RULE_COST,
    /* Expressions */
    RULE_CONDITION,
    RULE_CORE_HOURS,
    RULE_CHANGE_IF,
    /* Words */
    RULE_SEVERITY,
    RULE_SUPERSEDES,
    RULE_CHANGE,
    RULE_SHORT_JOBS,
    RULE_ENABLED,
    RULE_ABOUT,
    RULE_GUIDANCE,
    RULE_KEY_COUNT
};

/* What a finding asks of the suggested options. */
enum change {
    CHANGE_MORE_MEMORY = 1,
    CHANGE_LESS_MEMORY = 2,
    CHANGE_MORE_TIME = 4,
    CHANGE_LESS_TIME = 8,
    CHANGE_FEWER_CPUS = 16,
    CHANGE_FEWER_NODES = 32,
    CHANGE_PARTITION = 64
};

struct rule {
    const char *id;
    const struct setting *first;                    /* where it is first named */
    const struct setting *settings[RULE_KEY_COUNT]; /* NULL where not given */
    struct template *templates[RULE_KEY_COUNT];
    struct query *expressions[RULE_KEY_COUNT];
    int severity; /* 0 is the gravest */
    unsigned change;
    bool enabled, short_jobs;
};

/* A threshold, a price, or a setting of a partition or a calibration, with its value as a number.
 */
struct site_fact {
    const struct setting *setting;
    double number;
    int variable; /* a threshold's, or -1 */
};

struct rules {
    struct catalog catalog;
    struct config *shipped;
    struct database *database; /* empty; expressions run on it */
    struct rule *items;
    size_t count;
    struct site_fact *facts; /* each section, name and key once */
    size_t fact_count;
    struct template *verdict;
};

const struct rule *rules_find(const struct rules *rules, const char *id);
bool rule_supersedes(const struct rule *rule, const struct rule *other);

/* Whether any of its keys names this figure or threshold. */
bool rule_uses(const struct rule *rule, const char *variable);

/* "" where the key is not given. */
const char *rule_text(const struct rule *rule, enum rule_key key);
const char *rule_severity(const struct rule *rule);

/* Puts the setting's file, line and key before the message, and returns -1. */
int setting_blame(const struct setting *setting, struct error *error);

/* site.c: takes in a setting of any section but [rule] and [verdict]. A threshold must have been
 * named in [thresholds] before a partition can change it. */
int site_add(struct rules *rules, const struct setting *setting, struct error *error);

/* Fails for a threshold of the site's that neither rules.conf defines nor a rule uses. */
int site_check(const struct rules *rules, struct error *error);

/* Sets the thresholds among `variables` to those for `partition`, which may be NULL. */
void site_thresholds(const struct rules *rules, const char *partition, struct figure *variables);
