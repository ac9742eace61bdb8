/* What the files behind store/database.h share. They alone speak to SQLite. */
#pragma once

#include "store/database.h"

#include <sqlite3.h>

struct database {
    sqlite3 *sqlite;
    /* CPU time of queries on an untrusted file */
    double limit_s, spent_s;
    double checked_s; /* the thread's CPU time at the last check within this call, or 0 */
};

/* Words SQLite's last failure for a user. Returns -1. */
int connection_fail(const struct database *database, struct error *error);

struct database *connection_open(const char *name, int flags, struct error *error);

/* Call before any other use of SQLite. */
void connection_limit_heap(void);

#define CREATE_TABLE "CREATE TABLE "

/* The text of store/schema/ from that table's statement on, or NULL. */
const char *connection_table_sql(const char *name);
