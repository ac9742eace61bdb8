/* The site's configuration, and the reader for every other file of that syntax in etc/. */
#pragma once

#include "common/error.h"

#include <stdbool.h>
#include <stddef.h>

/* `[section name]` `key = value`. Section and key are in lower case; `name` is "" where the
 * heading has none. An indented line continues the value, after a space, unless it is itself a
 * heading or starts with `word =`. Of two settings of a key, the later holds. */
struct setting {
    const char *section, *name, *key, *value;
    const char *file;
    int line;
};

struct config;

/* Reads the site's file and checks its keys and values. With `path` NULL that is $PROFIT_CONFIG,
 * or else the installed profit.conf, which need not exist. Errors read "FILE:LINE: cause". */
struct config *config_open(const char *path, struct error *error);

/* Reads any file of this syntax, and leaves checking its keys to the caller. */
struct config *config_read(const char *path, struct error *error);

/* The same for the installed file `name`, which lies beside profit.conf. */
struct config *config_read_installed(const char *name, struct error *error);
void config_close(struct config *config);

/* All settings in the file's order, owned by `config`. Every getter takes a NULL `config` as an
 * empty file. */
const struct setting *config_settings(const struct config *config, size_t *count);

/* Settings of a section with no name: the file's value, else the default in the table of keys,
 * else NULL or NAN. Sizes come in bytes and times in seconds. */
const char *config_text(const struct config *config, const char *section, const char *key);
double config_number(const struct config *config, const char *section, const char *key);
bool config_flag(const struct config *config, const char *section, const char *key);

/* The file's own value, or NULL. */
const char *config_given(const struct config *config, const char *section, const char *key);

/* Whether `word` is in a list such as "pdf, txt". */
bool config_lists(const struct config *config, const char *section, const char *key,
                  const char *word);

/* Takes yes, true, on or 1, and no, false, off or 0, in either case. */
int config_parse_flag(const char *text, bool *flag, struct error *error);
