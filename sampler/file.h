/* Small text files of /proc and /sys, read relative to a folder's descriptor so that a captured
 * tree serves as well. A number that is absent or malformed is NAN. */
#pragma once

#include <dirent.h>
#include <sched.h>
#include <stddef.h>
#include <sys/types.h>

/* Both read as much as fits, end it with a zero and return its length; or -1 with errno set and
 * `text` empty. file_reread() starts again at the beginning of a file that is kept open. */
ssize_t file_read(int folder, const char *path, char *text, size_t size);
ssize_t file_reread(int fd, char *text, size_t size);

/* A whole file of up to 16 MiB, which the caller frees; or NULL with errno set. `length` may be
 * NULL. */
char *file_load(int folder, const char *path, size_t *length);

/* For readdir(); the caller closes it. NULL with errno set on failure. */
DIR *folder_open(int folder, const char *path);

/* The decimal integer at the start of a file, or of `text`, after any blanks. */
double file_number(int folder, const char *path);
double text_number(const char *text);

/* What follows `key` and a colon or blank at the start of a line; NULL if no line has it. */
const char *text_after(const char *text, const char *key);

/* The integer there. One that is followed by "kB" comes in bytes. */
double text_keyed(const char *text, const char *key);

/* Lists of CPUs, like "0-3,8". */
void cpus_parse(const char *text, cpu_set_t *cpus);
char *cpus_format(const cpu_set_t *cpus, char *text, size_t size);
