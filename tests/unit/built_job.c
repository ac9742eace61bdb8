#include "tests/unit/built_job.h"

#include "common/embed.h"
#include "store/database.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

EMBED(healthy_job, "tests/unit/built_job.sql");

static struct config *config;
static struct rules *rules;
static struct report *last;

struct rules *built_rules(const char *site, struct error *error)
{
    report_close(last);
    last = NULL;
    rules_close(rules);
    config_close(config);
    config = config_open(unit_write("profit.conf", site ? site : ""), error);
    return rules = config ? rules_load("etc/rules.conf", config, error) : NULL;
}

const char *built_file(const char *changes)
{
    struct error error;
    const char *path = unit_path("job.sqlite");
    unlink(path);
    struct database *database = database_create(path, &error);
    ck_assert_msg(database && database_exec(database, healthy_job, &error) == 0 &&
                      database_exec(database, changes, &error) == 0,
                  "%s", error.text);
    database_close(database);
    return path;
}

struct report *built_report(const char *changes, const char *site)
{
    struct error error;
    ck_assert_msg(built_rules(site, &error), "%s", error.text);
    last = report_open(built_file(changes), rules, &error);
    ck_assert_msg(last, "%s", error.text);
    return last;
}

static void word_append(char *text, size_t size, const char *word)
{
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s", used ? " " : "", word);
}

const char *built_findings(const struct report *report)
{
    static char text[512];
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    *text = '\0';
    for (size_t i = 0; i < count; i++)
        word_append(text, sizeof text, findings[i].id);
    return text;
}

const char *built_options(const struct report *report)
{
    static char text[512];
    size_t count;
    const char *const *options = report_suggestions(report, &count);
    *text = '\0';
    for (size_t i = 0; i < count; i++)
        word_append(text, sizeof text, options[i]);
    return text;
}
