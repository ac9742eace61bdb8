/* The syntax of the files in etc/. inih splits the lines; it is handed each one tidied, so that
 * stray spaces never turn a key into a continuation and no line is cut unnoticed. */
#include "common/config.h"

#include "common/array.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 20,
    MAX_HEADING_BYTES = 49 /* inih would drop the rest */
};

#define SPACES " \t"
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

struct config {
    char *file;
    struct setting *settings;
    size_t count;
};

struct reading {
    struct config *config;
    char *rest; /* of the file's text, NULL at its end */
    int line;
    bool in_value, continues;
    struct error fault;
};

static bool is_key_line(const char *text)
{
    size_t length = strspn(text, KEY_CHARACTERS);
    return isalpha((unsigned char)*text) && text[length + strspn(text + length, SPACES)] == '=';
}

static bool is_heading(const char *text)
{
    return *text == '[' && text[strlen(text) - 1] == ']';
}

/* "#SBATCH" is text, as advice needs it: within a line, '#' starts a comment only before a space.
 */
static void comment_cut(char *line)
{
    char *start = line + strspn(line, SPACES), *end = start;
    bool whole =
        *start == ';' || (*start == '#' && (start == line || strncmp(start, "#SBATCH", 7)));
    for (char *c = start; *c && !whole; c++) {
        bool mark = *c == ';' || (*c == '#' && (!c[1] || strchr(SPACES, c[1])));
        if (mark && c > start && strchr(SPACES, c[-1]))
            break;
        if (!strchr(SPACES, *c))
            end = c + 1;
    }
    *end = '\0';
}

static char *line_next(char *out, int size, void *data)
{
    struct reading *reading = data;
    if (reading->fault.text[0] || !reading->rest)
        return NULL;
    char *line = reading->rest, *end = line + strcspn(line, "\r\n");
    reading->rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    reading->line++;
    /* Text copied from a web page brings no-break spaces. */
    for (char *space = line; (space = strstr(space, "\u00a0"));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 1));
    }
    comment_cut(line);
    const char *text = line + strspn(line, SPACES);
    reading->continues =
        *text && text > line && reading->in_value && !is_key_line(text) && !is_heading(text);
    if (*text && !reading->continues)
        reading->in_value = *text != '[';
    /* inih takes a continuation by its indentation, and must not take it for a comment. */
    if (snprintf(out, (size_t)size, "%s%s", reading->continues ? " +" : "", text) > size - 3)
        error_set(&reading->fault,
                  "the line is longer than %d bytes; "
                  "go on with the value on an indented line",
                  size - 5);
    else if (*out == '[' && !is_heading(out))
        error_set(&reading->fault, "expected [section] alone on its line");
    else if (*out == '[' && strlen(out) > MAX_HEADING_BYTES + 2)
        error_set(&reading->fault, "the heading is longer than %d bytes", MAX_HEADING_BYTES);
    return reading->fault.text[0] ? NULL : out;
}

static char *lower_copy(const char *text, size_t length)
{
    char *copy = strndup(text, length);
    for (char *c = copy; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return copy;
}

static bool setting_add(struct reading *reading, const char *heading, const char *key,
                        const char *value)
{
    struct config *config = reading->config;
    struct setting *setting = ARRAY_APPEND(config->settings, config->count);
    if (!setting)
        return false;
    heading += strspn(heading, SPACES);
    size_t length = strcspn(heading, SPACES);
    const char *name = heading + length + strspn(heading + length, SPACES);
    size_t name_length = strlen(name);
    while (name_length && strchr(SPACES, name[name_length - 1]))
        name_length--;
    /* As in slurm.conf, a value may stand in double quotes. */
    size_t value_length = strlen(value);
    bool quoted = *value == '"' && strchr(value + 1, '"') == value + value_length - 1;
    *setting = (struct setting){.section = lower_copy(heading, length),
                                .name = strndup(name, name_length),
                                .key = lower_copy(key, strlen(key)),
                                .value = strndup(value + quoted, value_length - 2 * quoted),
                                .file = config->file,
                                .line = reading->line};
    return setting->section && setting->name && setting->key && setting->value;
}

static bool setting_extend(struct setting *setting, const char *more)
{
    char *joined;
    if (asprintf(&joined, "%s%s%s", setting->value, *setting->value ? " " : "", more) < 0)
        return false;
    free((char *)setting->value);
    setting->value = joined;
    return true;
}

static int pair_take(void *data, const char *heading, const char *key, const char *value)
{
    struct reading *reading = data;
    struct config *config = reading->config;
    if (!*key || (reading->continues && !config->count))
        return 0;
    if (!*heading)
        error_set(&reading->fault, "'%s' stands before any [section]", key);
    else if (!(reading->continues ? setting_extend(&config->settings[config->count - 1], value + 1)
                                  : setting_add(reading, heading, key, value)))
        error_set(&reading->fault, "out of memory");
    return 1;
}

static char *file_load(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    char *text = file ? malloc(MAX_FILE_BYTES + 1) : NULL;
    size_t length = text ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    int status = 0;
    if (!text || ferror(file))
        status = error_errno(error, "%s", path);
    else if (length > MAX_FILE_BYTES)
        status = error_set(error, "%s: larger than 1 MiB", path);
    else if (memchr(text, '\0', length))
        status = error_set(error, "%s:1: not plain text; save the file as UTF-8", path);
    else
        text[length] = '\0';
    if (file)
        fclose(file);
    if (status == 0)
        return text;
    free(text);
    return NULL;
}

struct config *config_read(const char *path, struct error *error)
{
    char *text = file_load(path, error);
    if (!text)
        return NULL;
    struct config *config = calloc(1, sizeof *config);
    struct reading reading = {.config = config,
                              .rest = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3)};
    int bad_line = -1;
    if (config && (config->file = strdup(path)))
        bad_line = ini_parse_stream(line_next, &reading, pair_take, &reading);
    free(text);
    if (bad_line < 0)
        error_set(error, "%s: out of memory", path);
    else if (bad_line)
        error_set(error, "%s:%d: expected `key = value` or [section]", path, bad_line);
    else if (reading.fault.text[0])
        error_set(error, "%s:%d: %s", path, reading.line, reading.fault.text);
    else
        return config;
    config_close(config);
    return NULL;
}

void config_close(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->count; i++) {
        free((char *)config->settings[i].section);
        free((char *)config->settings[i].name);
        free((char *)config->settings[i].key);
        free((char *)config->settings[i].value);
    }
    free(config->settings);
    free(config->file);
    free(config);
}

const struct setting *config_settings(const struct config *config, size_t *count)
{
    *count = config ? config->count : 0;
    return config ? config->settings : NULL;
}
