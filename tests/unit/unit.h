/* What the unit tests share. Each test file defines unit_add(); tests run from the source root. */
#pragma once

#include <check.h>

/* Adds the file's tests to the case that main() runs. */
void unit_add(TCase *tests);

/* A folder of this test's own, removed afterwards. */
const char *unit_folder(void);

/* The path of `name` in that folder, valid until the test ends. */
const char *unit_path(const char *name);

/* Writes `text` to `name` in that folder, making the folders between, and returns its path. */
const char *unit_write(const char *name, const char *text);
