/* A failure's one-line message. The caller owns it, and it is printed once, by main. */
#pragma once

struct error {
    char text[512];
};

/* Both return -1. The arguments may include error->text itself, to add context. */
int error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds ": " and the meaning of errno, which is left unchanged. */
int error_errno(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
