#include "pdf/fonts.h"

#include <stdio.h>
#include <string.h>

static const char *font_setting(const struct config *config, const char *key, const char *built_in)
{
    const char *path = config_text(config, "pdf", key);
    return path && *path ? path : built_in;
}

/* libharu crashes on some files that are not fonts, and cannot embed the other kinds of font. */
int font_check(const char *path, struct error *error)
{
    char magic[4] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(error, "cannot read the font %s", path);
    size_t length = fread(magic, 1, sizeof magic, file);
    fclose(file);
    if (length == 4 && (memcmp(magic, "\0\1\0\0", 4) == 0 || memcmp(magic, "true", 4) == 0))
        return 0;
    return error_set(error, "%s is not a TrueType font", path);
}

static void unusable_forget(char *path)
{
    struct error ignored;
    if (font_check(path, &ignored) != 0)
        path[0] = '\0';
}

/* Families name their files like DejaVuSans-Bold.ttf, beside DejaVuSans[-Regular].ttf. */
static void sibling_find(char *path, const char *regular, const char *suffix)
{
    const char *end = strstr(regular, "-Regular.");
    end = end ? end : strrchr(regular, '.');
    snprintf(path, PATH_MAX, "%.*s%s.ttf", end ? (int)(end - regular) : PATH_MAX / 2, regular,
             suffix);
    unusable_forget(path);
}

int fonts_find(struct fonts *fonts, const struct config *config, struct error *error)
{
    const char *regular = font_setting(config, "font", PROFIT_FONT);
    if (font_check(regular, error) != 0)
        return error_set(error, "%s; install DejaVu Sans, or set [pdf] font to a .ttf file",
                         error->text);
    snprintf(fonts->paths[FACE_REGULAR], PATH_MAX, "%s", regular);
    sibling_find(fonts->paths[FACE_BOLD], regular, "-Bold");
    sibling_find(fonts->paths[FACE_MONO], regular, "Mono");
    snprintf(fonts->paths[FACE_FALLBACK], PATH_MAX, "%s",
             font_setting(config, "fallback_font", PROFIT_FALLBACK_FONT));
    unusable_forget(fonts->paths[FACE_FALLBACK]);
    return 0;
}
