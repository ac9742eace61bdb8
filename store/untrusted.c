/* Opens files that others made, as https://sqlite.org/security.html advises. */
#include "common/array.h"
#include "store/connection.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FILE_GIB_MAX 4
#define VALUE_BYTES_MAX (16 << 20)
#define SCHEMA_OBJECTS_MAX 1000
#define BASE_LIMIT_S 5.0
#define LIMIT_S_PER_MIB 0.5
#define STEPS_PER_CHECK 10000

/* The first 100 bytes of an SQLite file. Numbers are big-endian. */
struct header {
    char magic[16];
    uint16_t page_bytes;
    char other[10];
    uint32_t pages, other_counts[7], user_version, vacuum, application_id, rest[7];
};

static int check_header(const struct header *header, off_t size, struct error *error)
{
    if (size == 0)
        return error_set(error, "the file is empty");
    if (memcmp(header->magic, "SQLite format 3", sizeof header->magic) != 0)
        return error_set(error, "not a profit file (it is no SQLite database)");
    if (size < (off_t)sizeof *header)
        return error_set(error, "the file is damaged: it was cut short");
    if (ntohl(header->application_id) != DATABASE_APPLICATION_ID || !header->user_version)
        return error_set(error, "not a profit file (it is another program's SQLite database)");
    if (ntohl(header->user_version) > DATABASE_VERSION)
        return error_set(error, "written by a newer profit (format %u; this one reads up to %d)",
                         ntohl(header->user_version), DATABASE_VERSION);
    if (size > (off_t)FILE_GIB_MAX << 30)
        return error_set(error, "the file is larger than the limit of %d GiB", FILE_GIB_MAX);
    if (size < (off_t)ntohs(header->page_bytes) * ntohl(header->pages))
        return error_set(error, "the file is damaged: it was cut short");
    return 0;
}

/* Returns the file's size, or -1. */
static off_t check_file(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_errno(error, "cannot open");
    if (!S_ISREG(status.st_mode))
        return error_set(error, S_ISDIR(status.st_mode) ? "a folder, not a profit file"
                                                        : "not a regular file");
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    /* On an NFS server, a client may first have to give the file back. */
    if (fd < 0 && errno == EWOULDBLOCK)
        fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot open");
    struct header header = {0};
    int result = read(fd, &header, sizeof header) < 0
                     ? error_errno(error, "cannot read")
                     : check_header(&header, status.st_size, error);
    close(fd);
    return result < 0 ? -1 : status.st_size;
}

/* Counts CPU time, so that a busy machine or a slow disk refuses no good file. */
static int check_time(void *user)
{
    struct database *database = user;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    database->spent_s +=
        database->checked_s > 0 ? now_s - database->checked_s : STEPS_PER_CHECK * 2e-8;
    database->checked_s = now_s;
    return database->spent_s > database->limit_s;
}

static void restrict_connection(struct database *database, off_t size)
{
    sqlite3 *sqlite = database->sqlite;
    sqlite3_db_config(sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    /* Before 3.35 this would also switch off our own TEMP views, which hide the file's. */
    sqlite3_db_config(sqlite, SQLITE_DBCONFIG_ENABLE_VIEW, sqlite3_libversion_number() < 3035000,
                      NULL);
    sqlite3_limit(sqlite, SQLITE_LIMIT_LENGTH, VALUE_BYTES_MAX);
    sqlite3_limit(sqlite, SQLITE_LIMIT_ATTACHED, 0);
    database->limit_s = BASE_LIMIT_S + LIMIT_S_PER_MIB * (double)size / (1 << 20);
    sqlite3_progress_handler(sqlite, STEPS_PER_CHECK, check_time, database);
}

/* Returns 1 if reading the table would run expressions from the file. */
static int computes_columns(struct database *database, const char *table, struct error *error)
{
    struct query *query =
        query_prepare(database, "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden", error);
    if (!query)
        return -1;
    query_bind_text(query, 1, table);
    int found = query_step(query, error);
    query_close(query);
    return found;
}

/* What bears the name of one of our tables must be a plain table. The rest is never read. */
static int check_object(struct database *database, const struct query *object, struct error *error)
{
    const char *name = query_text(object, 0);
    const char *sql = query_text(object, 1);
    const char *ours = name && sql ? connection_table_sql(name) : NULL;
    if (!ours || strncmp(ours, sql, strlen(sql)) == 0)
        return 0;
    bool plain = strncmp(sql, CREATE_TABLE, strlen(CREATE_TABLE)) == 0;
    int code = plain ? computes_columns(database, name, error) : 1;
    return code > 0 ? error_set(error, "refused: the file has code in place of the table %s", name)
                    : code;
}

/* A virtual table of any name can stand in for a built-in one, such as json_each. SQLite stores the
 * first words of each statement in these forms, so another spelling was written by hand. */
static int check_kind(struct database *database, const struct query *object, struct error *error)
{
    static const char *const starts[] = {CREATE_TABLE, "CREATE VIEW ", "CREATE INDEX ",
                                         "CREATE UNIQUE INDEX ", "CREATE TRIGGER "};
    const char *name = query_text(object, 0), *sql = query_text(object, 1);
    (void)database;
    for (size_t i = 0; i < COUNT(starts); i++)
        if (!sql || strncmp(sql, starts[i], strlen(starts[i])) == 0)
            return 0;
    return error_set(error, "refused: the file has code in place of the table %s",
                     name ? name : "?");
}

static int check_objects(struct database *database,
                         int (*check)(struct database *, const struct query *, struct error *),
                         struct error *error)
{
    struct query *objects = query_prepare(database, "SELECT name, sql FROM sqlite_master", error);
    if (!objects)
        return -1;
    int status;
    for (int count = 1; (status = query_step(objects, error)) > 0; count++) {
        status = count > SCHEMA_OBJECTS_MAX
                     ? error_set(error, "refused: over %d tables and views", SCHEMA_OBJECTS_MAX)
                     : check(database, objects, error);
        if (status < 0)
            break;
    }
    query_close(objects);
    return status;
}

/* The second pass itself reads a built-in virtual table. */
static int check_schema(struct database *database, struct error *error)
{
    if (database_exec(database, "PRAGMA cell_size_check = ON", error) < 0 ||
        check_objects(database, check_kind, error) < 0)
        return -1;
    return check_objects(database, check_object, error);
}

/* `immutable` keeps SQLite from looking at journals that lie beside the file. */
static struct database *open_immutable(const char *path, struct error *error)
{
    char uri[3 * PATH_MAX + 32];
    char *end = stpcpy(uri, path[0] == '/' ? "file://" : "file:./");
    for (; *path; path++) {
        if (strchr("%?#", *path))
            end += snprintf(end, 4, "%%%02X", *path);
        else
            *end++ = *path;
    }
    stpcpy(end, "?immutable=1");
    return connection_open(uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
}

struct database *database_open(const char *path, struct error *error)
{
    off_t size = check_file(path, error);
    struct database *database = size < 0 ? NULL : open_immutable(path, error);
    if (database) {
        restrict_connection(database, size);
        if (check_schema(database, error) == 0)
            return database;
    }
    error_set(error, "%s: %s", path, error->text);
    database_close(database);
    return NULL;
}
