#include "analysis/rules.h"

#include "common/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ", \t"

static const char *const key_names[] = {
    "title",      "text",      "advice",   "cost",       "condition",
    "core_hours", "change_if", "severity", "supersedes", "change",
    "short_jobs", "enabled",   "about",    "guidance",   NULL,
};
static const char *const severities[] = {"critical", "warning", "hint", NULL};
static const char *const changes[] = {"more-memory", "less-memory", "more-time", "less-time",
                                      "fewer-cpus",  "fewer-nodes", "partition", NULL};

/* What the wording may use besides figures and thresholds. */
static const struct {
    const char *group, *name, *unit;
} results[] = {
    {"suggest", "cpus", "text"},       {"suggest", "memory", "text"},
    {"suggest", "time", "text"},       {"suggest", "partition", "text"},
    {"findings", "problems", "count"}, {"findings", "hints", "count"},
    {"findings", "critical", "count"}, {"findings", "first", "text"},
};

static int word_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(words[i], word))
            return i;
    return -1;
}

int setting_blame(const struct setting *setting, struct error *error)
{
    return error_set(error, "%s:%d: %s: %s", setting->file, setting->line, setting->key,
                     error->text);
}

const struct rule *rules_find(const struct rules *rules, const char *id)
{
    for (size_t i = 0; i < rules->count; i++)
        if (!strcasecmp(rules->items[i].id, id))
            return &rules->items[i];
    return NULL;
}

const char *rule_text(const struct rule *rule, enum rule_key key)
{
    return rule->settings[key] ? rule->settings[key]->value : "";
}

const char *rule_severity(const struct rule *rule)
{
    return severities[rule->severity];
}

/* Whether `word` stands in `text` with none of `letters` on either side. */
static bool word_within(const char *text, const char *word, const char *letters)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = strcasestr(at, word)); at++)
        if ((at == text || !strchr(letters, at[-1])) && !strspn(at + length, letters))
            return true;
    return false;
}

bool rule_supersedes(const struct rule *rule, const struct rule *other)
{
    return word_within(rule_text(rule, RULE_SUPERSEDES), other->id, "abcdefghijklmnopqrstuvwxyz-_");
}

bool rule_uses(const struct rule *rule, const char *variable)
{
    for (int key = 0; key < RULE_SEVERITY; key++)
        if (word_within(rule_text(rule, key), variable, "abcdefghijklmnopqrstuvwxyz0123456789_"))
            return true;
    return false;
}

static int rule_add(struct rules *rules, const struct setting *setting, struct error *error)
{
    int key = word_find(key_names, setting->key);
    if (key < 0)
        return error_set(error, "not a key of [rule]");
    struct rule *rule = (struct rule *)rules_find(rules, setting->name);
    if (!rule) {
        if (!(rule = ARRAY_APPEND(rules->items, rules->count)))
            return error_errno(error, "cannot hold it");
        *rule =
            (struct rule){.id = setting->name, .first = setting, .severity = 1, .enabled = true};
    }
    rule->settings[key] = *setting->value ? setting : NULL;
    return 0;
}

static int supersedes_check(const struct rules *rules, const struct rule *rule, struct error *error)
{
    for (const char *at = rule_text(rule, RULE_SUPERSEDES); *(at += strspn(at, SEPARATORS));
         at += strcspn(at, SEPARATORS)) {
        char id[128];
        snprintf(id, sizeof id, "%.*s", (int)strcspn(at, SEPARATORS), at);
        const struct rule *other = rules_find(rules, id);
        if (!other)
            return error_set(error, "there is no rule '%s'", id);
        if (rule_supersedes(other, rule))
            return error_set(error, "%s and %s would hide each other", rule->id, id);
    }
    return 0;
}

static int key_compile(const struct rules *rules, struct rule *rule, enum rule_key key,
                       struct error *error)
{
    const char *text = rule_text(rule, key);
    if (key < RULE_CONDITION)
        return (rule->templates[key] =
                    template_parse(&rules->catalog, rules->database, text, error))
                   ? 0
                   : -1;
    if (key < RULE_SEVERITY)
        return (rule->expressions[key] =
                    expression_prepare(&rules->catalog, rules->database, text, error))
                   ? 0
                   : -1;
    switch (key) {
    case RULE_SEVERITY:
        rule->severity = word_find(severities, text);
        return rule->severity < 0 ? error_set(error, "'%s' is not critical, warning or hint", text)
                                  : 0;
    case RULE_CHANGE:
        if (word_find(changes, text) < 0)
            return error_set(error, "'%s' is not a change that profit can suggest", text);
        rule->change = 1U << word_find(changes, text);
        return 0;
    case RULE_SUPERSEDES:
        return supersedes_check(rules, rule, error);
    case RULE_SHORT_JOBS:
        return config_parse_flag(text, &rule->short_jobs, error);
    case RULE_ENABLED:
        return config_parse_flag(text, &rule->enabled, error);
    default:
        return 0;
    }
}

static int rule_compile(const struct rules *rules, struct rule *rule, struct error *error)
{
    static const enum rule_key needed[] = {RULE_CONDITION, RULE_TEXT};
    for (int key = 0; key < RULE_KEY_COUNT; key++)
        if (rule->settings[key] && key_compile(rules, rule, key, error) < 0)
            return setting_blame(rule->settings[key], error);
    for (size_t i = 0; i < COUNT(needed); i++)
        if (!rule->settings[needed[i]])
            return error_set(error, "%s:%d: the rule %s is not one of ours, and has no %s",
                             rule->first->file, rule->first->line, rule->id, key_names[needed[i]]);
    return 0;
}

static int verdict_add(struct rules *rules, const struct setting *setting, struct error *error)
{
    if (strcmp(setting->key, "text"))
        return error_set(error, "not a key of [verdict]");
    template_free(rules->verdict);
    rules->verdict = template_parse(&rules->catalog, rules->database, setting->value, error);
    return rules->verdict ? 0 : -1;
}

/* In this order, since later sections use the thresholds. */
static const struct {
    const char *name;
    int (*add)(struct rules *rules, const struct setting *setting, struct error *error);
} sections[] = {
    {"thresholds", site_add}, {"partition", site_add}, {"roofline", site_add},
    {"energy", site_add},     {"rule", rule_add},      {"verdict", verdict_add},
};

static int sections_read(struct rules *rules, const struct config *site, struct error *error)
{
    const struct config *const configs[] = {rules->shipped, site};
    for (size_t i = 0; i < COUNT(sections) * COUNT(configs); i++) {
        size_t count, section = i / COUNT(configs);
        const struct setting *settings = config_settings(configs[i % COUNT(configs)], &count);
        for (size_t j = 0; j < count; j++)
            if (!strcmp(settings[j].section, sections[section].name) &&
                sections[section].add(rules, &settings[j], error) < 0)
                return setting_blame(&settings[j], error);
    }
    return 0;
}

static int rules_read(struct rules *rules, const char *path, const struct config *config,
                      struct error *error)
{
    rules->shipped = path ? config_read(path, error) : config_read_installed("rules.conf", error);
    if (!rules->shipped || catalog_read(&rules->catalog, error) < 0 ||
        !(rules->database = database_edit(":memory:", error)))
        return -1;
    for (size_t i = 0; i < COUNT(results); i++)
        if (catalog_add(&rules->catalog, results[i].group,
                        (struct term){results[i].name, "", results[i].unit, "", false}, error) < 0)
            return -1;
    if (sections_read(rules, config, error) < 0)
        return -1;
    for (size_t i = 0; i < rules->count; i++)
        if (rule_compile(rules, &rules->items[i], error) < 0)
            return -1;
    return rules->verdict ? site_check(rules, error)
                          : error_set(error, "rules.conf has no [verdict]");
}

struct rules *rules_load(const char *path, const struct config *config, struct error *error)
{
    struct rules *rules = calloc(1, sizeof *rules);
    if (!rules)
        error_errno(error, "cannot hold the rules");
    else if (rules_read(rules, path, config, error) == 0)
        return rules;
    rules_close(rules);
    return NULL;
}

struct rules *rules_open(const struct config *config, struct error *error)
{
    return rules_load(NULL, config, error);
}

void rules_close(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->count; i++) {
        for (int key = 0; key < RULE_KEY_COUNT; key++) {
            template_free(rules->items[i].templates[key]);
            query_close(rules->items[i].expressions[key]);
        }
    }
    template_free(rules->verdict);
    database_close(rules->database);
    config_close(rules->shipped);
    catalog_free(&rules->catalog);
    free(rules->items);
    free(rules->facts);
    free(rules);
}
