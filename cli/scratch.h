/* Temporary files that go when a signal ends the command. */
#pragma once

/* As mkostemp(), with which `pattern` becomes the path. From now on SIGINT, SIGTERM and their like
 * call scratch_abandon() before they end the process. */
int scratch_open(char *pattern);

void scratch_remove(const char *path);

/* For a file that has been renamed. */
void scratch_forget(const char *path);

/* For a signal handler: removes them all, and the file that deliver() is filling. */
void scratch_abandon(void);
