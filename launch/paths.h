/* Where the other installed files are. A whole installation may lie beneath another root, as in
 * the build folder or under DESTDIR. */
#pragma once

#include <limits.h>

struct path {
    char text[PATH_MAX];
};

/* `folder` is PROFIT_BINDIR, PROFIT_LIBEXECDIR, PROFIT_PLUGINDIR or PROFIT_ETCDIR. */
struct path path_installed(const char *folder, const char *name);
