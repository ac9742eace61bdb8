/* The folder of plain files that stands for a simulated node's /proc and /sys. */
#pragma once

/* Makes it, and removes it at exit. */
const char *tree_open(void);

/* The last path that tree_at() was given is the folder of the `name`s that follow. */
void tree_at(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Replaces a file's text in place, so that a reader that keeps it open sees the change. */
void tree_put(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tree_link(const char *name, const char *target);

/* Removes the folder. */
void tree_remove(void);
