/* Which folders count as spools that were left behind. */
#include "cli/job/leftovers.h"
#include "cli/job/spool.h"
#include "common/array.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define KEY "0123456789abcdef"

static struct error error;

static void age(const char *path)
{
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{1e9, 0}, {1e9, 0}}, 0), 0);
}

static struct facts facts_make(void)
{
    struct facts facts = {0};
    fact_set(&facts, FACT_KEY, KEY);
    fact_set(&facts, FACT_KIND, "batch");
    fact_set(&facts, FACT_HOST, "n1");
    fact_set(&facts, FACT_FOLDER, unit_folder());
    fact_set(&facts, FACT_END_STEADY, "1");
    return facts;
}

static bool count_one(const struct leftover *leftover, void *count)
{
    ck_assert_int_eq(leftover->state, LEFTOVER_ENDED);
    ++*(int *)count;
    return true;
}

static int visits(double idle_s)
{
    int count = 0;
    leftovers_visit(unit_folder(), true, idle_s, count_one, &count);
    return count;
}

static const struct {
    const char *path;
    bool is_ours;
} entries[] = {
    {KEY "/n1.part", true},    {KEY "/n1.launches", true}, {KEY "/id.12_3", true},
    {KEY "/job.aB3xYz", true}, {KEY "/model.bin", false},  {KEY "/.hidden", false},
    {KEY "/id.txt", false},
};

START_TEST(without_its_facts_a_spool_holds_only_our_files)
{
    age(unit_write(KEY "/n2.part", ""));
    age(unit_write(entries[_i].path, ""));
    ck_assert_int_eq(visits(-INFINITY), entries[_i].is_ours);
}
END_TEST

START_TEST(a_file_named_job_must_hold_the_folders_key)
{
    age(unit_write(KEY "/notes", ""));
    age(unit_write(KEY "/job", "#!/bin/sh\n"));
    ck_assert_int_eq(visits(-INFINITY), 0);
    struct facts facts = facts_make();
    ck_assert_int_eq(facts_save(&facts, unit_path(KEY), &error), 0);
    facts_free(&facts);
    age(unit_path(KEY "/job"));
    ck_assert_int_eq(visits(-INFINITY), 1);
}
END_TEST

START_TEST(one_that_was_due_is_put_off_whatever_becomes_of_the_visit)
{
    age(unit_write(KEY "/n1.part", ""));
    age(unit_path(KEY));
    ck_assert_int_eq(visits(-INFINITY), 1);
    ck_assert_int_eq(visits(86400), 1);
    ck_assert_int_eq(visits(86400), 0);
}
END_TEST

START_TEST(a_spool_on_the_nodes_own_disk_is_found)
{
    char text[PATH_MAX], made[PATH_MAX], found[PATH_MAX];
    snprintf(text, sizeof text, "[output]\nspool = %s/spool\n", unit_write("file", ""));
    struct config *config = config_open(unit_write("profit.conf", text), &error);
    struct facts facts = facts_make();
    fact_set(&facts, FACT_ID, basename(unit_folder()));
    fact_set(&facts, FACT_UNASKED, "1");
    fact_set(&facts, FACT_NODE_LIST, "n1");
    ck_assert_int_eq(spool_create(made, &facts, config, &error), 0);
    bool is_found = spool_find(found, facts.of[FACT_ID], config);
    spool_remove(made);
    ck_assert(is_found);
    ck_assert_str_eq(basename(found), basename(made));
    facts_free(&facts);
    config_close(config);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, without_its_facts_a_spool_holds_only_our_files, 0, COUNT(entries));
    tcase_add_test(tests, a_file_named_job_must_hold_the_folders_key);
    tcase_add_test(tests, one_that_was_due_is_put_off_whatever_becomes_of_the_visit);
    tcase_add_test(tests, a_spool_on_the_nodes_own_disk_is_found);
}
