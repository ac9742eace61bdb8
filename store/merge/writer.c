#include "store/merge/writer.h"

#include "common/array.h"

#include <stdlib.h>
#include <string.h>

struct writer_statement {
    const char *constant_sql; /* by which writer_run() finds it again, or NULL */
    struct query *query;
};

void writer_open(struct writer *writer, const char *path, struct error *error)
{
    *writer = (struct writer){.database = database_create(path, error), .error = error};
    writer->failed = !writer->database || database_exec(writer->database, "BEGIN", error) < 0;
}

int writer_commit(struct writer *writer)
{
    return writer->failed ? -1 : database_exec(writer->database, "COMMIT", writer->error);
}

void writer_close(struct writer *writer)
{
    for (size_t i = 0; i < writer->statement_count; i++)
        query_close(writer->statements[i].query);
    free(writer->statements);
    writer_free_shapes(writer);
    database_close(writer->database);
}

void writer_lack_memory(struct writer *writer)
{
    if (!writer->failed)
        error_set(writer->error, "out of memory");
    writer->failed = true;
}

struct query *writer_prepare(struct writer *writer, const char *sql)
{
    if (writer->failed)
        return NULL;
    struct writer_statement *statement = ARRAY_APPEND(writer->statements, writer->statement_count);
    if (!statement) {
        writer_lack_memory(writer);
        return NULL;
    }
    statement->query = query_prepare(writer->database, sql, writer->error);
    writer->failed = !statement->query;
    return statement->query;
}

double writer_step(struct writer *writer, struct query *query)
{
    int status = writer->failed ? -1 : query_step(query, writer->error);
    writer->failed = status < 0;
    if (status <= 0)
        return NAN;
    double result = query_number(query, 0);
    query_reset(query);
    return result;
}

double writer_run(struct writer *writer, const char *sql, const struct row_value *values)
{
    struct query *query = NULL;
    for (size_t i = 0; i < writer->statement_count && !query; i++)
        if (writer->statements[i].constant_sql == sql)
            query = writer->statements[i].query;
    if (!query && (query = writer_prepare(writer, sql)))
        writer->statements[writer->statement_count - 1].constant_sql = sql;
    if (!query)
        return NAN;
    for (int i = 0; i < query_parameters(query); i++)
        query_bind(query, i + 1, values[i]);
    return writer_step(writer, query);
}

enum column_type writer_column_type(struct writer *writer, const char *table, const char *column)
{
    if (writer->failed)
        return COLUMN_NONE;
    const char *type = database_column_type(writer->database, table, column);
    return !type ? COLUMN_NONE : strcmp(type, "INTEGER") == 0 ? COLUMN_INTEGER : COLUMN_OTHER;
}
