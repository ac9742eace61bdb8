#include "common/array.h"
#include "common/embed.h"
#include "store/connection.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EMBED(schema_job, "store/schema/job.sql");
EMBED(schema_series, "store/schema/series.sql");
EMBED(schema_processes, "store/schema/processes.sql");
EMBED(schema_profile, "store/schema/profile.sql");
EMBED(schema_report, "store/schema/report.sql");

static const char *const schema[] = {schema_job, schema_series, schema_processes, schema_profile,
                                     schema_report};

struct query {
    struct database *database;
    sqlite3_stmt *statement;
    int bind_status; /* the first failure to bind, which the next step reports */
};

struct definition {
    database_function *function;
    void *user;
};

/* Where each table's statement goes on after CREATE_TABLE. Every file that is opened asks. */
static const char *tables[64];

static void find_tables(void)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT(schema); i++)
        for (const char *at = schema[i]; count < COUNT(tables) && (at = strstr(at, CREATE_TABLE));)
            tables[count++] = at += strlen(CREATE_TABLE);
}

const char *connection_table_sql(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_tables);
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT(tables) && tables[i]; i++)
        if (strncasecmp(tables[i], name, length) == 0 && tables[i][length] == ' ')
            return tables[i] - strlen(CREATE_TABLE);
    return NULL;
}

int connection_fail(const struct database *database, struct error *error)
{
    switch (sqlite3_errcode(database->sqlite)) {
    case SQLITE_INTERRUPT:
        return error_set(error, "reading the file takes over the %.0f s allowed for its size",
                         database->limit_s);
    case SQLITE_NOMEM:
        return error_set(error, "the file needs more memory than is allowed or free");
    case SQLITE_TOOBIG:
        return error_set(error, "the file holds a value that is too long");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return error_set(error, "the file is damaged");
    default:
        return error_set(error, "%s", sqlite3_errmsg(database->sqlite));
    }
}

struct database *connection_open(const char *name, int flags, struct error *error)
{
    struct database *database = calloc(1, sizeof *database);
    if (!database) {
        error_errno(error, "cannot open a database");
        return NULL;
    }
    connection_limit_heap();
    /* No file is shared while it is written, and shared file systems may have no locks. */
    if (sqlite3_open_v2(name, &database->sqlite, flags | SQLITE_OPEN_NOMUTEX, "unix-none") ==
        SQLITE_OK)
        return database;
    int cause = sqlite3_system_errno(database->sqlite);
    error_set(error, "%s", cause ? strerror(cause) : sqlite3_errmsg(database->sqlite));
    database_close(database);
    return NULL;
}

static struct database *open_writable(const char *path, int flags, struct error *error)
{
    struct database *database = connection_open(path, SQLITE_OPEN_READWRITE | flags, error);
    if (database &&
        database_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", error) == 0)
        return database;
    error_set(error, "cannot write %s: %s", path, error->text);
    database_close(database);
    return NULL;
}

struct database *database_edit(const char *path, struct error *error)
{
    return open_writable(path, 0, error);
}

struct database *database_create(const char *path, struct error *error)
{
    struct database *database = open_writable(path, SQLITE_OPEN_CREATE, error);
    if (!database)
        return NULL;
    char begin[128];
    snprintf(begin, sizeof begin, "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
             DATABASE_APPLICATION_ID, DATABASE_VERSION);
    int status = database_exec(database, begin, error);
    for (size_t i = 0; i < COUNT(schema) && status == 0; i++)
        status = database_exec(database, schema[i], error);
    if (status == 0 && database_exec(database, "COMMIT", error) == 0)
        return database;
    error_set(error, "cannot write %s: %s", path, error->text);
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (database)
        sqlite3_close_v2(database->sqlite);
    free(database);
}

int database_exec(struct database *database, const char *sql, struct error *error)
{
    database->checked_s = 0;
    if (sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        return connection_fail(database, error);
    return 0;
}

const char *database_column_type(struct database *database, const char *table, const char *column)
{
    const char *type = NULL;
    sqlite3_table_column_metadata(database->sqlite, "main", table, column, &type, NULL, NULL, NULL,
                                  NULL);
    return type;
}

static struct row_value convert(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT)
        return (struct row_value){NAN, (const char *)sqlite3_value_text(value)};
    double number =
        type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : NAN;
    return (struct row_value){isfinite(number) ? number : NAN, NULL};
}

static void call_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct definition *definition = sqlite3_user_data(context);
    struct row_value arguments[ROWS_COLUMNS_MAX];
    if (count > ROWS_COLUMNS_MAX) {
        sqlite3_result_error(context, "too many arguments", -1);
        return;
    }
    for (int i = 0; i < count; i++)
        arguments[i] = convert(values[i]);
    struct row_value result = definition->function(arguments, count, definition->user);
    if (result.text)
        sqlite3_result_text(context, result.text, -1, SQLITE_TRANSIENT);
    else if (isfinite(result.number))
        sqlite3_result_double(context, result.number);
}

int database_define(struct database *database, const char *name, int count,
                    database_function *function, void *user, struct error *error)
{
    struct definition *definition = malloc(sizeof *definition);
    if (!definition)
        return error_errno(error, "cannot define %s()", name);
    *definition = (struct definition){function, user};
    if (sqlite3_create_function_v2(database->sqlite, name, count,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC, definition, call_function,
                                   NULL, NULL, free) != SQLITE_OK)
        return connection_fail(database, error);
    return 0;
}

/* Whether `sql` holds anything but space and comments. */
static bool has_statement(sqlite3 *sqlite, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    bool found = *sql && (sqlite3_prepare_v2(sqlite, sql, -1, &statement, NULL) || statement);
    sqlite3_finalize(statement);
    return found;
}

struct query *query_prepare(struct database *database, const char *sql, struct error *error)
{
    struct query *query = calloc(1, sizeof *query);
    if (!query) {
        error_errno(error, "cannot prepare a query");
        return NULL;
    }
    query->database = database;
    database->checked_s = 0;
    const char *rest = "";
    if (sqlite3_prepare_v2(database->sqlite, sql, -1, &query->statement, &rest) != SQLITE_OK)
        connection_fail(database, error);
    else if (!query->statement || has_statement(database->sqlite, rest))
        error_set(error, "expected one SQL statement");
    else
        return query;
    query_close(query);
    return NULL;
}

void query_close(struct query *query)
{
    if (query)
        sqlite3_finalize(query->statement);
    free(query);
}

void query_bind(struct query *query, int index, struct row_value value)
{
    sqlite3_stmt *statement = query->statement;
    int status;
    if (value.text)
        status = sqlite3_bind_text(statement, index, value.text, -1, SQLITE_TRANSIENT);
    else if (!isfinite(value.number))
        status = sqlite3_bind_null(statement, index);
    else
        status = sqlite3_bind_double(statement, index, value.number);
    if (query->bind_status == SQLITE_OK)
        query->bind_status = status;
}

void query_bind_number(struct query *query, int index, double value)
{
    query_bind(query, index, (struct row_value){value, NULL});
}

void query_bind_text(struct query *query, int index, const char *text)
{
    query_bind(query, index, (struct row_value){NAN, text});
}

int query_parameters(const struct query *query)
{
    return sqlite3_bind_parameter_count(query->statement);
}

const char *query_parameter_name(const struct query *query, int index)
{
    return sqlite3_bind_parameter_name(query->statement, index);
}

int query_step(struct query *query, struct error *error)
{
    int unbound = query->bind_status;
    query->bind_status = SQLITE_OK;
    if (unbound != SQLITE_OK)
        return error_set(error, "cannot give a query its values: %s", sqlite3_errstr(unbound));
    query->database->checked_s = 0;
    int status = sqlite3_step(query->statement);
    if (status == SQLITE_ROW)
        return 1;
    int result = status == SQLITE_DONE ? 0 : connection_fail(query->database, error);
    query_reset(query);
    return result;
}

void query_reset(struct query *query)
{
    sqlite3_reset(query->statement);
}

int query_columns(const struct query *query)
{
    return sqlite3_column_count(query->statement);
}

const char *query_name(const struct query *query, int column)
{
    return sqlite3_column_name(query->statement, column);
}

struct row_value query_value(const struct query *query, int column)
{
    return convert(sqlite3_column_value(query->statement, column));
}

double query_number(const struct query *query, int column)
{
    return query_value(query, column).number;
}

const char *query_text(const struct query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}
