#include "common/array.h"
#include "store/database.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error error;

static const char *make_file(const char *name, const char *sql)
{
    const char *path = unit_path(name);
    struct database *database = database_create(path, &error);
    ck_assert_msg(database && database_exec(database, sql, &error) == 0, "%s", error.text);
    database_close(database);
    return path;
}

static struct database *open_file(const char *path)
{
    struct database *database = database_open(path, &error);
    ck_assert_msg(database, "%s", error.text);
    return database;
}

static void assert_refused(const char *path, const char *cause)
{
    ck_assert_ptr_null(database_open(path, &error));
    ck_assert_msg(strstr(error.text, cause) && strstr(error.text, path), "%s", error.text);
}

static struct row_value twice(const struct row_value *arguments, int count, void *user)
{
    (void)count, (void)user;
    return (struct row_value){2 * arguments[0].number, NULL};
}

START_TEST(own_temporary_views_and_functions_work_on_a_read_only_file)
{
    struct database *database =
        open_file(make_file("odd?%#.sqlite", "INSERT INTO job (id, cpus) VALUES ('7', 4);"
                                             "CREATE VIEW mine AS SELECT 'theirs', 0, 0"));
    ck_assert_int_eq(database_define(database, "twice", 1, twice, NULL, &error), 0);
    ck_assert_int_eq(database_exec(database,
                                   "CREATE TEMP TABLE copy AS SELECT * FROM job; CREATE TEMP VIEW "
                                   "mine AS SELECT id, twice(cpus), gpus FROM copy",
                                   &error),
                     0);
    struct query *query = query_prepare(database, "SELECT * FROM mine; -- all", &error);
    ck_assert_int_eq(query_step(query, &error), 1);
    ck_assert_str_eq(query_text(query, 0), "7");
    ck_assert_double_eq(query_number(query, 1), 8);
    ck_assert_double_nan(query_number(query, 2));
    ck_assert_int_eq(query_step(query, &error), 0);
    query_close(query);
    ck_assert_int_eq(database_exec(database, "DELETE FROM job", &error), -1);
    ck_assert_ptr_null(query_prepare(database, "SELECT * FROM main.mine", &error));
    ck_assert_ptr_null(query_prepare(database, "SELECT 1; SELECT 2", &error));
    database_close(database);
}

START_TEST(what_is_no_profit_file_is_refused_with_the_cause)
{
    assert_refused(unit_path("none"), "No such file");
    assert_refused(unit_folder(), "folder");
    assert_refused(unit_write("empty", ""), "empty");
    assert_refused(unit_write("text", "hello\n"), "no SQLite database");
    ck_assert_int_eq(mkfifo(unit_path("fifo"), 0600), 0);
    assert_refused(unit_path("fifo"), "not a regular file");
    assert_refused(make_file("a", "PRAGMA application_id = 5"), "another program");
    assert_refused(make_file("b", "PRAGMA user_version = 2"), "newer profit");
    ck_assert_int_eq(truncate(make_file("c", ""), 9000), 0);
    assert_refused(unit_path("c"), "cut short");
    ck_assert_int_eq(truncate(make_file("d", ""), 5LL << 30), 0);
    assert_refused(unit_path("d"), "limit of 4 GiB");
    assert_refused(make_file("e", "PRAGMA writable_schema = ON;"
                                  "UPDATE sqlite_master SET sql = 'CREATE ?' WHERE name = 'job'"),
                   "damaged");
}

static const char *const code[] = {
    "DROP TABLE phase; CREATE VIEW PHASE AS SELECT 1",
    "DROP TABLE phase; CREATE VIRTUAL TABLE phase USING fts5(label)",
    "ALTER TABLE phase ADD COLUMN x AS (zeroblob(1000000))",
    "CREATE VIRTUAL TABLE json_each USING fts5(key, value)",
    "CREATE VIRTUAL TABLE pragma_table_xinfo USING fts5(hidden)",
    ("CREATE TABLE x (a); PRAGMA writable_schema = ON; UPDATE sqlite_master"
     " SET sql = 'create /* TABLE */virtual table x using fts5(a)' WHERE name = 'x'"),
};

START_TEST(code_in_place_of_a_table_is_refused)
{
    assert_refused(make_file("file", code[_i]), "code in place of the table");
}

START_TEST(columns_and_tables_that_a_later_release_adds_are_accepted)
{
    database_close(open_file(make_file("file", "ALTER TABLE job ADD x; CREATE TABLE later (x)")));
}

START_TEST(an_endless_query_is_stopped)
{
    struct database *database = open_file(make_file("file", ""));
    const char *sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
                      "SELECT count(*) FROM n";
    ck_assert_int_eq(database_exec(database, sql, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.text, "over the 5 s allowed"));
    database_close(database);
}

START_TEST(a_query_that_needs_too_much_memory_fails_and_gives_it_back)
{
    struct database *database = open_file(make_file("file", ""));
    /* Each value is within the limit, and all stay alive until the row is whole. */
    char sql[4096];
    char *end = stpcpy(sql, "SELECT 0");
    for (int i = 0; i < 80; i++)
        end = stpcpy(end, ", zeroblob(15e6) || random()");
    ck_assert_int_eq(database_exec(database, sql, &error), -1);
    ck_assert_msg(strstr(error.text, "more memory"), "%s", error.text);
    ck_assert_int_eq(database_exec(database, "SELECT zeroblob(15e6) || 1", &error), 0);
    database_close(database);
}

void unit_add(TCase *tests)
{
    tcase_add_test(tests, own_temporary_views_and_functions_work_on_a_read_only_file);
    tcase_add_test(tests, what_is_no_profit_file_is_refused_with_the_cause);
    tcase_add_loop_test(tests, code_in_place_of_a_table_is_refused, 0, COUNT(code));
    tcase_add_test(tests, columns_and_tables_that_a_later_release_adds_are_accepted);
    tcase_add_test(tests, a_query_that_needs_too_much_memory_fails_and_gives_it_back);
    tcase_add_test(tests, an_endless_query_is_stopped);
}
