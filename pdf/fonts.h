/* Finds the font files that a document is set in. */
#pragma once

#include "common/config.h"

#include <limits.h>

/* FACE_FALLBACK lends the characters that the others lack. */
enum face {
    FACE_REGULAR,
    FACE_BOLD,
    FACE_MONO,
    FACE_FALLBACK,
    FACE_COUNT
};

/* A path is empty where there is no such file. The regular face then stands in. */
struct fonts {
    char paths[FACE_COUNT][PATH_MAX];
};

/* Whether `path` can be read, and begins as a TrueType file does. */
int font_check(const char *path, struct error *error);

/* Fails, saying how to mend it, unless the regular face can be read. */
int fonts_find(struct fonts *fonts, const struct config *config, struct error *error);
