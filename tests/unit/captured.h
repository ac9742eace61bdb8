/* Catches what a test writes to a stream, and looks into it. */
#pragma once

#include "tests/unit/unit.h"

#include <stdio.h>

struct cJSON;

/* The text lasts until the next capture begins. */
FILE *capture_begin(void);
const char *capture_end(void);

/* Some line matches the extended regular expression. */
void assert_line(const char *text, const char *pattern);

/* No line is over 80 columns wide, ends in a space or holds a control character. */
void assert_page(const char *text);

/* The item at a path such as "nodes/0/name", or NULL. */
struct cJSON *json_at(struct cJSON *root, const char *path);
