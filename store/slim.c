#include "store/slim.h"

#include "common/embed.h"
#include "store/database.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

EMBED(slim_sql, "store/slim.sql");

#define ROUND_MARK "\n--- "

int slim_file(const char *path, double most_bytes, struct error *error)
{
    struct database *database = database_edit(path, error);
    int status = database ? 0 : -1;
    for (const char *round = slim_sql; status == 0 && (round = strstr(round, ROUND_MARK));) {
        const char *next = strstr(++round, ROUND_MARK);
        char *sql = strndup(round, next ? (size_t)(next - round) : strlen(round));
        struct stat file;
        if (!sql || database_exec(database, sql, error) != 0 ||
            database_exec(database, "VACUUM", error) != 0)
            status = error_set(error, "cannot write %s: %s", path, sql ? error->text : "no memory");
        free(sql);
        if (stat(path, &file) == 0 && (double)file.st_size < most_bytes)
            break;
    }
    database_close(database);
    return status;
}
