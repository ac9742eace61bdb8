#include "tests/unit/unit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct path {
    struct path *next;
    char text[512];
};

static char top[] = "/tmp/profit-unit-XXXXXX";
static char folder[64];
static struct path *paths;

const char *unit_folder(void)
{
    if (!folder[0]) {
        snprintf(folder, sizeof folder, "%s/XXXXXX", top);
        ck_assert_ptr_nonnull(mkdtemp(folder));
    }
    return folder;
}

const char *unit_path(const char *name)
{
    struct path *path = malloc(sizeof *path);
    if (!path)
        abort();
    snprintf(path->text, sizeof path->text, "%s/%s", unit_folder(), name);
    path->next = paths;
    paths = path;
    return path->text;
}

const char *unit_write(const char *name, const char *text)
{
    char *path = (char *)unit_path(name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    if (!mkdtemp(top))
        return EXIT_FAILURE;
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, 120);
    unit_add(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(top, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
