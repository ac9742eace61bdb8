#include "pdf/fonts.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *font_setting(const struct config *config, const char *key, const char *built_in)
{
    const char *path = config_text(config, "pdf", key);
    return path && *path ? path : built_in;
}

/* Families name their files like DejaVuSans-Bold.ttf, beside DejaVuSans[-Regular].ttf. */
static void sibling_find(char *path, const char *regular, const char *suffix)
{
    const char *end = strstr(regular, "-Regular.");
    end = end ? end : strrchr(regular, '.');
    snprintf(path, PATH_MAX, "%.*s%s.ttf", end ? (int)(end - regular) : 0, regular, suffix);
    if (!end || access(path, R_OK) != 0)
        path[0] = '\0';
}

int fonts_find(struct fonts *fonts, const struct config *config, struct error *error)
{
    const char *regular = font_setting(config, "font", PROFIT_FONT);
    if (access(regular, R_OK) != 0) {
        error_errno(error, "cannot read the font %s", regular);
        return error_set(error, "%s; install DejaVu Sans, or set [pdf] font to a TrueType file",
                         error->text);
    }
    snprintf(fonts->paths[FACE_REGULAR], PATH_MAX, "%s", regular);
    sibling_find(fonts->paths[FACE_BOLD], regular, "-Bold");
    sibling_find(fonts->paths[FACE_MONO], regular, "Mono");
    snprintf(fonts->paths[FACE_FALLBACK], PATH_MAX, "%s",
             font_setting(config, "fallback_font", PROFIT_FALLBACK_FONT));
    return 0;
}
