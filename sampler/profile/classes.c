#include "sampler/profile/classes.h"

#include "common/array.h"
#include "common/config.h"
#include "launch/paths.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct pattern {
    char *text;
    size_t literal; /* bytes before the first wildcard, which rule out most names at once */
    enum code_class class;
    bool whole_path;
};

struct patterns {
    struct pattern *items;
    size_t count;
};

struct classes {
    struct patterns libraries, functions, texts;
};

static const char *const names[CLASS_COUNT] = {
    [CLASS_OWN] = "own",
    [CLASS_NUMERICAL] = "numerical",
    [CLASS_REFERENCE_BLAS] = "reference-blas",
    [CLASS_INTERPRETER] = "interpreter",
    [CLASS_GPU_RUNTIME] = "gpu-runtime",
    [CLASS_MPI] = "mpi",
    [CLASS_OPENMP] = "openmp",
    [CLASS_CALLER] = "caller",
    [CLASS_WITH_MPI] = "with-mpi",
};

const char *class_name(enum code_class class)
{
    return names[class];
}

static int patterns_add(struct patterns *patterns, const char *words, enum code_class class)
{
    for (;;) {
        words += strspn(words, " \t");
        size_t length = strcspn(words, " \t");
        if (length == 0)
            return 0;
        char *text = strndup(words, length);
        struct pattern *pattern = text ? ARRAY_APPEND(patterns->items, patterns->count) : NULL;
        if (!pattern) {
            free(text);
            return -1;
        }
        *pattern = (struct pattern){text, strcspn(text, "*?[\\"), class, strchr(text, '/') != NULL};
        words += length;
    }
}

static int setting_add(struct classes *classes, const struct setting *setting, struct error *error)
{
    enum code_class class = 0;
    while (class < CLASS_COUNT && strcmp(setting->name, names[class]) != 0)
        class += 1;
    if (strcmp(setting->section, "class") != 0 || class == CLASS_COUNT)
        return error_set(error, "%s:%d: there is no section [%s %s]", setting->file, setting->line,
                         setting->section, setting->name);
    struct patterns *patterns = strcmp(setting->key, "libraries") == 0   ? &classes->libraries
                                : strcmp(setting->key, "functions") == 0 ? &classes->functions
                                : strcmp(setting->key, "texts") == 0     ? &classes->texts
                                                                         : NULL;
    if (!patterns)
        return error_set(error, "%s:%d: '%s' is not 'libraries', 'functions' or 'texts'",
                         setting->file, setting->line, setting->key);
    if (patterns_add(patterns, setting->value, class))
        return error_set(error, "out of memory");
    return 0;
}

struct classes *classes_open(const char *path, struct error *error)
{
    struct path installed = path_installed(PROFIT_ETCDIR, "classes.conf");
    struct config *config = config_read(path ? path : installed.text, error);
    if (!config)
        return NULL;
    struct classes *classes = calloc(1, sizeof *classes);
    if (!classes)
        error_set(error, "out of memory");
    size_t count;
    const struct setting *settings = config_settings(config, &count);
    for (size_t i = 0; classes && i < count; i++) {
        if (setting_add(classes, &settings[i], error) != 0) {
            classes_close(classes);
            classes = NULL;
        }
    }
    config_close(config);
    return classes;
}

static void patterns_free(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        free(patterns->items[i].text);
    free(patterns->items);
}

void classes_close(struct classes *classes)
{
    if (!classes)
        return;
    patterns_free(&classes->libraries);
    patterns_free(&classes->functions);
    patterns_free(&classes->texts);
    free(classes);
}

static enum code_class patterns_match(const struct patterns *patterns, const char *name,
                                      const char *path)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const struct pattern *pattern = &patterns->items[i];
        const char *text = pattern->whole_path ? path : name;
        if (pattern->literal &&
            (*text != *pattern->text || strncmp(text, pattern->text, pattern->literal) != 0))
            continue;
        if (fnmatch(pattern->text, text, 0) == 0)
            return pattern->class;
    }
    return CLASS_OWN;
}

enum code_class classes_of_library(const struct classes *classes, const char *path)
{
    return patterns_match(&classes->libraries, basename(path), path);
}

enum code_class classes_of_function(const struct classes *classes, const char *symbol)
{
    return patterns_match(&classes->functions, symbol, symbol);
}

enum code_class classes_of_constants(const struct classes *classes, const void *bytes, size_t size)
{
    for (size_t i = 0; size && i < classes->texts.count; i++) {
        const struct pattern *pattern = &classes->texts.items[i];
        if (memmem(bytes, size, pattern->text, strlen(pattern->text)))
            return pattern->class;
    }
    return CLASS_OWN;
}
