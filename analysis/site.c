/* Thresholds, and what a site says about its partitions, processors and prices. */
#include "analysis/rules.h"

#include "common/array.h"
#include "common/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef int parser(const char *text, double *number, struct error *error);

static int flag_parse(const char *text, double *number, struct error *error)
{
    bool flag = false;
    int status = config_parse_flag(text, &flag, error);
    *number = flag;
    return status;
}

static int share_parse(const char *text, double *number, struct error *error)
{
    if (units_parse_number(text, number, error) < 0)
        return -1;
    return *number <= 1 ? 0 : error_set(error, "%s is not a share from 0 to 1", text);
}

/* A bare number is in seconds, as the name says; Slurm's forms with ':' or '-' work too. */
static int seconds_parse(const char *text, double *number, struct error *error)
{
    return (strpbrk(text, ":-") ? units_parse_time : units_parse_number)(text, number, error);
}

/* A bare number is in bytes, as the name says; Slurm's forms with a letter work too. */
static int bytes_parse(const char *text, double *number, struct error *error)
{
    return (strpbrk(text, "KMGTkmgt") ? units_parse_size : units_parse_number)(text, number, error);
}

/* A threshold's name ends with its unit. */
static const struct suffix {
    const char *text, *unit;
    parser *parse;
} suffixes[] = {
    {"_bytes_per_s", "bytes/s", bytes_parse}, {"_per_s", "count/s", units_parse_number},
    {"_bytes", "bytes", bytes_parse},         {"_s", "s", seconds_parse},
    {"_share", "share", share_parse},         {"", "ratio", units_parse_number},
};

static const struct {
    const char *section, *key;
    parser *parse; /* NULL for text */
} keys[] = {
    {"partition", "memory", units_parse_size},
    {"partition", "gpu_only", flag_parse},
    {"roofline", "cpu_model", NULL},
    {"roofline", "cores", units_parse_number},
    {"roofline", "flops", units_parse_number},
    {"roofline", "l1_bytes_per_s", units_parse_number},
    {"roofline", "l2_bytes_per_s", units_parse_number},
    {"roofline", "l3_bytes_per_s", units_parse_number},
    {"roofline", "memory_bytes_per_s", units_parse_number},
    {"energy", "price_per_kwh", units_parse_number},
    {"energy", "co2_kg_per_kwh", units_parse_number},
    {"energy", "currency", NULL},
};

static const struct suffix *suffix_find(const char *name)
{
    const struct suffix *suffix = suffixes;
    size_t length = strlen(name);
    while (strlen(suffix->text) > length ||
           strcmp(name + length - strlen(suffix->text), suffix->text))
        suffix++;
    return suffix;
}

static int threshold_read(struct rules *rules, struct site_fact *fact, struct error *error)
{
    const struct setting *setting = fact->setting;
    const struct suffix *suffix = suffix_find(setting->key);
    char name[256];
    snprintf(name, sizeof name, "threshold.%s", setting->key);
    fact->variable = catalog_variable(&rules->catalog, name, strlen(name));
    if (fact->variable < 0 && *setting->name)
        return error_set(error, "not a key of [%s]", setting->section);
    if (fact->variable < 0)
        fact->variable =
            catalog_add(&rules->catalog, "threshold",
                        (struct term){setting->key, "", suffix->unit, "", false}, error);
    return fact->variable < 0 ? -1 : suffix->parse(setting->value, &fact->number, error);
}

static int fact_read(struct rules *rules, struct site_fact *fact, struct error *error)
{
    const struct setting *setting = fact->setting;
    for (size_t i = 0; i < COUNT(keys); i++)
        if (!strcmp(keys[i].section, setting->section) && !strcmp(keys[i].key, setting->key))
            return keys[i].parse ? keys[i].parse(setting->value, &fact->number, error) : 0;
    if (!strcmp(setting->section, "roofline"))
        return error_set(error, "not a key of [roofline]");
    return threshold_read(rules, fact, error);
}

int site_add(struct rules *rules, const struct setting *setting, struct error *error)
{
    struct site_fact fact = {setting, NAN, -1};
    if (!*setting->value)
        return 0;
    if (fact_read(rules, &fact, error) < 0)
        return -1;
    if (fact.number < 0)
        return error_set(error, "%s is below 0", setting->value);
    struct site_fact *slot = NULL;
    for (size_t i = 0; i < rules->fact_count; i++) {
        const struct setting *earlier = rules->facts[i].setting;
        if (!strcmp(earlier->key, setting->key) && !strcmp(earlier->name, setting->name) &&
            !strcmp(earlier->section, setting->section))
            slot = &rules->facts[i];
    }
    if (!slot && !(slot = ARRAY_APPEND(rules->facts, rules->fact_count)))
        return error_errno(error, "cannot hold it");
    *slot = fact;
    return 0;
}

static bool threshold_known(const struct rules *rules, const struct site_fact *fact)
{
    size_t count;
    const struct setting *shipped = config_settings(rules->shipped, &count);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(shipped[i].section, "thresholds") &&
            !strcmp(shipped[i].key, fact->setting->key))
            return true;
    for (size_t i = 0; i < rules->count; i++)
        if (rule_uses(&rules->items[i], rules->catalog.variables[fact->variable].name))
            return true;
    return false;
}

int site_check(const struct rules *rules, struct error *error)
{
    for (const struct site_fact *fact = rules->facts; fact < rules->facts + rules->fact_count;
         fact++)
        if (fact->variable >= 0 && !threshold_known(rules, fact))
            return error_set(error, "%s:%d: no rule uses the threshold '%s'", fact->setting->file,
                             fact->setting->line, fact->setting->key);
    return 0;
}

void site_thresholds(const struct rules *rules, const char *partition, struct figure *variables)
{
    const char *const names[] = {"", partition};
    for (size_t i = 0; i < COUNT(names) && names[i]; i++)
        for (size_t j = 0; j < rules->fact_count; j++)
            if (rules->facts[j].variable >= 0 && !strcmp(rules->facts[j].setting->name, names[i]))
                variables[rules->facts[j].variable].value.number = rules->facts[j].number;
}
