#include "launch/paths.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const own_folders[] = {PROFIT_LIBEXECDIR, PROFIT_PLUGINDIR, PROFIT_BINDIR};

/* The root is what precedes the configured folder in the path of the file that holds this code. */
static void root_find(char root[PATH_MAX])
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(own_folders, &info, (void **)&object, RTLD_DL_LINKMAP);
    const char *own = object && object->l_name[0] ? object->l_name : "/proc/self/exe";
    if (realpath(own, root)) {
        size_t length = (size_t)(strrchr(root, '/') - root);
        for (size_t i = 0; i < sizeof own_folders / sizeof *own_folders; i++) {
            size_t tail = strlen(own_folders[i]);
            if (tail <= length && memcmp(root + length - tail, own_folders[i], tail) == 0) {
                root[length - tail] = '\0';
                return;
            }
        }
    }
    root[0] = '\0';
}

struct path path_installed(const char *folder, const char *name)
{
    char root[PATH_MAX];
    struct path path;
    root_find(root);
    snprintf(path.text, sizeof path.text, "%s%s/%s", root, folder, name);
    return path;
}
