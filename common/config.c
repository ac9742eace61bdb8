/* The keys of profit.conf: their types, their defaults and their checks. */
#include "common/config.h"

#include "common/array.h"
#include "common/units.h"
#include "launch/paths.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LIST_SEPARATORS ", \t"

enum type {
    TEXT,
    PATH,   /* absolute, or beneath ~ */
    NUMBER, /* from `least` to `most` */
    TIME,
    FLAG,
    CHOICE, /* one of `words` */
    LIST,   /* some of `words`, or any words where that is NULL */
    EVENTS, /* one of `words`, or other text as it stands */
    OTHERS  /* checked by the module that reads it */
};

/* A NULL key stands for any. etc/profit.conf shows the same keys and defaults. */
static const struct key {
    const char *section, *key;
    enum type type;
    const char *fallback, *words;
    double least, most;
    bool named;
} keys[] = {
    {"site", "name", .type = TEXT},
    {"site", "help", .type = TEXT},
    {"output", "formats", LIST, "pdf, txt, sqlite", .words = "pdf, txt, sqlite"},
    {"output", "array_formats", LIST, "pdf, txt, sqlite", .words = "pdf, txt, sqlite"},
    {"output", "spool", PATH, .fallback = "~/.cache/profit"},
    {"output", "spool_expiry", TIME, .fallback = "7-00:00:00"},
    {"output", "archive", .type = PATH},
    {"output", "min_length", TIME, .fallback = "00:05:00"},
    {"sampler", "interval", NUMBER, "1", .least = 0.1, .most = 3600},
    {"sampler", "events", EVENTS, "default", .words = "default, none"},
    {"sampler", "hotspots", FLAG, .fallback = "yes"},
    {"filesystems", NULL, .type = PATH},
    {"energy", "price_per_kwh", NUMBER, .most = 1e6},
    {"energy", "currency", .type = TEXT},
    {"energy", "co2_kg_per_kwh", NUMBER, .most = 10},
    {"pdf", "paper", CHOICE, "a4", .words = "a4, letter"},
    {"pdf", "font", .type = PATH},
    {"pdf", "fallback_font", .type = PATH},
    {"pdf", "plots", LIST,
     .words = "overview, cpu_use, memory, cpu, mpi, openmp, system, io_wait, run_wait, threads, "
              "load, cache, swap, read, write, read_calls, write_calls, net_rx, net_tx, fs_read, "
              "fs_write, fs_metadata, power, gpu_use, gpu_memory, gpu_memory_access, gpu_power, "
              "gpu_temperature"},
    {"thresholds", NULL, .type = OTHERS},
    {"partition", NULL, OTHERS, .named = true},
    {"rule", NULL, OTHERS, .named = true},
    {"roofline", NULL, OTHERS, .named = true},
};

/* With `name` NULL, the section's first key. */
static const struct key *key_find(const char *section, const char *name)
{
    for (const struct key *key = keys; key < keys + COUNT(keys); key++)
        if (!strcmp(key->section, section) && (!name || !key->key || !strcmp(key->key, name)))
            return key;
    return NULL;
}

static bool list_has(const char *list, const char *word, size_t length)
{
    while (*(list += strspn(list, LIST_SEPARATORS))) {
        size_t item_length = strcspn(list, LIST_SEPARATORS);
        if (item_length == length && !strncasecmp(list, word, length))
            return true;
        list += item_length;
    }
    return false;
}

int config_parse_flag(const char *text, bool *flag, struct error *error)
{
    if (!list_has("yes no true false on off 1 0", text, strlen(text)))
        return error_set(error, "'%s' is neither yes nor no", text);
    *flag = list_has("yes true on 1", text, strlen(text));
    return 0;
}

static int words_check(const struct key *key, const char *value, struct error *error)
{
    const char *separators = key->type == LIST ? LIST_SEPARATORS : "";
    while (key->words && *(value += strspn(value, separators))) {
        size_t length = strcspn(value, separators);
        if (!list_has(key->words, value, length))
            return error_set(error, "'%.*s' is not one of %s", (int)length, value, key->words);
        value += length;
    }
    return 0;
}

static int value_check(const struct key *key, const char *value, struct error *error)
{
    double number;
    switch (key->type) {
    case PATH:
        return strchr("/~", *value) ? 0 : error_set(error, "'%s' is not an absolute path", value);
    case NUMBER:
        if (units_parse_number(value, &number, error) < 0)
            return -1;
        if (number < key->least || number > key->most)
            return error_set(error, "%s is not from %g to %g", value, key->least, key->most);
        return 0;
    case TIME:
        return units_parse_time(value, &number, error);
    case FLAG:
        return config_parse_flag(value, &(bool){false}, error);
    case CHOICE:
    case LIST:
        return words_check(key, value, error);
    default:
        return 0;
    }
}

/* Also puts a value made of our own words into lower case, so that its readers need not. */
static int setting_check(const struct setting *setting, struct error *error)
{
    const struct key *key = key_find(setting->section, setting->key);
    if (!key_find(setting->section, NULL))
        return error_set(error, "'%s' is in the unknown section [%s]", setting->key,
                         setting->section);
    if (!key)
        return error_set(error, "unknown key '%s' in [%s]", setting->key, setting->section);
    if (key->named != (*setting->name != '\0'))
        return error_set(error, "the heading above must read [%s%s]", setting->section,
                         key->named ? " NAME" : "");
    if (*setting->value && value_check(key, setting->value, error) < 0)
        return error_set(error, "%s: %s", setting->key, error->text);
    if (key->type == CHOICE || key->type == LIST ||
        (key->type == EVENTS && list_has(key->words, setting->value, strlen(setting->value))))
        for (char *c = (char *)setting->value; *c; c++)
            *c = (char)tolower((unsigned char)*c);
    return 0;
}

struct config *config_read_installed(const char *name, struct error *error)
{
    return config_read(path_installed(PROFIT_ETCDIR, name).text, error);
}

struct config *config_open(const char *path, struct error *error)
{
    struct path installed;
    if (!path)
        path = getenv("PROFIT_CONFIG");
    if (!path || !*path) {
        installed = path_installed(PROFIT_ETCDIR, "profit.conf");
        path = access(installed.text, F_OK) < 0 && errno == ENOENT ? "/dev/null" : installed.text;
    }
    struct config *config = config_read(path, error);
    size_t count;
    const struct setting *settings = config_settings(config, &count);
    for (size_t i = 0; i < count; i++) {
        if (setting_check(&settings[i], error) < 0) {
            error_set(error, "%s:%d: %s", path, settings[i].line, error->text);
            config_close(config);
            return NULL;
        }
    }
    return config;
}

const char *config_given(const struct config *config, const char *section, const char *key)
{
    size_t count;
    const struct setting *settings = config_settings(config, &count);
    while (count--) {
        const struct setting *setting = &settings[count];
        if (*setting->name || strcmp(setting->section, section) || strcmp(setting->key, key))
            continue;
        return *setting->value ? setting->value : NULL;
    }
    return NULL;
}

const char *config_text(const struct config *config, const char *section, const char *key)
{
    const char *given = config_given(config, section, key);
    const struct key *known = given ? NULL : key_find(section, key);
    return known ? known->fallback : given;
}

double config_number(const struct config *config, const char *section, const char *key)
{
    const char *text = config_text(config, section, key);
    const struct key *known = key_find(section, key);
    double number = NAN;
    struct error ignored;
    if (text)
        (known && known->type == TIME ? units_parse_time : units_parse_number)(text, &number,
                                                                               &ignored);
    return number;
}

bool config_flag(const struct config *config, const char *section, const char *key)
{
    const char *text = config_text(config, section, key);
    bool flag = false;
    struct error ignored;
    if (text)
        config_parse_flag(text, &flag, &ignored);
    return flag;
}

bool config_lists(const struct config *config, const char *section, const char *key,
                  const char *word)
{
    const char *list = config_text(config, section, key);
    return list && list_has(list, word, strlen(word));
}
