/* Inserts packed rows. Their names come from files, so each is looked up in the schema before it
 * becomes part of a statement. */
#include "common/array.h"
#include "store/merge/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHAPES_MOST 256
#define NAME_SIZE 48

/* One table with one list of columns. Parameters 1 and 2 are the node and the step. */
struct writer_shape {
    char *table, *columns;
    struct query *query; /* NULL if the schema has no such shape */
    uint64_t times;      /* a bit for each column that is on the node's clock */
    int pid, tid, cpu_s; /* the places of these columns in a row of the table thread, or -1 */
};

struct names {
    char name[ROWS_COLUMNS_MAX][NAME_SIZE];
    size_t count;
};

struct insertion {
    struct writer *writer;
    int node_id, step_id; /* 0 for the job's own row */
    double shift_s;
    const char *last_columns;
    size_t last_shape;
    bool sound;
};

/* Tables whose rows several steps may give. What the first said stays, and later ones fill gaps. */
static const struct {
    const char *table, *key;
} shared_tables[] = {{"hardware", "node_id"}, {"device", "node_id, kind, name"}};

static bool split_names(struct writer *writer, const struct row *row, struct names *names)
{
    const char *at = row->columns;
    for (names->count = 0; names->count < row->count; names->count++) {
        char *name = names->name[names->count];
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        snprintf(name, NAME_SIZE, "%.*s", (int)length, at);
        at += length + 1;
        bool key = strcasecmp(name, "node_id") == 0 || strcasecmp(name, "step_id") == 0 ||
                   strcasestr(name, "rowid") || strcasecmp(name, "oid") == 0 ||
                   (strcasecmp(name, "id") == 0 && strcmp(row->table, "job") != 0);
        if (key || writer_column_type(writer, row->table, name) == COLUMN_NONE)
            return false;
    }
    return true;
}

static void print_update(FILE *sql, const struct names *names)
{
    fputs("UPDATE OR IGNORE job SET ", sql);
    for (size_t i = 0; i < names->count; i++)
        fprintf(sql, "%s\"%s\" = ?%zu", i ? ", " : "", names->name[i], i + 3);
}

static void print_insert(FILE *sql, const char *table, const struct names *names, const char *key)
{
    fprintf(sql, "INSERT OR IGNORE INTO %s (node_id%s", table, key ? "" : ", step_id");
    for (size_t i = 0; i < names->count; i++)
        fprintf(sql, ", \"%s\"", names->name[i]);
    fprintf(sql, ") VALUES (?1%s", key ? "" : ", ?2");
    for (size_t i = 0; i < names->count; i++)
        fprintf(sql, ", ?%zu", i + 3);
    fputs(")", sql);
    if (!key)
        return;
    fprintf(sql, " ON CONFLICT (%s) DO UPDATE SET ", key);
    for (size_t i = 0; i < names->count; i++)
        fprintf(sql, "%s\"%s\" = coalesce(\"%s\", ?%zu)", i ? ", " : "", names->name[i],
                names->name[i], i + 3);
}

static int find_name(const struct names *names, const char *name)
{
    int place = (int)names->count - 1;
    while (place >= 0 && strcmp(names->name[place], name) != 0)
        place--;
    return place;
}

static void prepare_shape(struct writer *writer, const struct row *row, struct writer_shape *shape)
{
    const char *key = NULL;
    for (size_t i = 0; i < COUNT(shared_tables); i++)
        if (strcmp(row->table, shared_tables[i].table) == 0)
            key = shared_tables[i].key;
    bool job = strcmp(row->table, "job") == 0;
    bool of_step = writer_column_type(writer, row->table, "step_id") != COLUMN_NONE &&
                   strcasecmp(row->table, "step_node") != 0;
    struct names names;
    if (!(key || job || of_step) || !split_names(writer, row, &names))
        return;
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.name[i], "start_s") == 0 || strcmp(names.name[i], "end_s") == 0)
            shape->times |= UINT64_C(1) << i;
    shape->pid = find_name(&names, "pid");
    shape->tid = find_name(&names, "tid");
    shape->cpu_s = strcmp(row->table, "thread") == 0 ? find_name(&names, "cpu_s") : -1;
    char text[ROWS_COLUMNS_MAX * 4 * NAME_SIZE];
    FILE *sql = fmemopen(text, sizeof text, "w");
    if (!sql) {
        writer_lack_memory(writer);
        return;
    }
    if (job)
        print_update(sql, &names);
    else
        print_insert(sql, row->table, &names, key);
    fclose(sql);
    shape->query = writer_prepare(writer, text);
}

static struct writer_shape *find_shape(struct insertion *insertion, const struct row *row)
{
    struct writer *writer = insertion->writer;
    if (row->columns == insertion->last_columns)
        return &writer->shapes[insertion->last_shape];
    size_t index = 0;
    while (index < writer->shape_count &&
           (strcmp(writer->shapes[index].table, row->table) != 0 ||
            strcmp(writer->shapes[index].columns, row->columns) != 0))
        index++;
    if (index == SHAPES_MOST)
        return NULL;
    if (index == writer->shape_count) {
        struct writer_shape *shape = ARRAY_APPEND(writer->shapes, writer->shape_count);
        if (!shape || !(shape->table = strdup(row->table)) ||
            !(shape->columns = strdup(row->columns))) {
            writer_lack_memory(writer);
            return NULL;
        }
        prepare_shape(writer, row, shape);
    }
    insertion->last_columns = row->columns;
    insertion->last_shape = index;
    return &writer->shapes[index];
}

/* MPI libraries give each rank threads that only sleep. */
static bool is_idle_thread(const struct writer *writer, const struct writer_shape *shape,
                           const struct row *row)
{
    return shape->cpu_s >= 0 && shape->pid >= 0 && shape->tid >= 0 &&
           row->values[shape->cpu_s].number < writer->thread_cpu_s_least &&
           row->values[shape->pid].number != row->values[shape->tid].number;
}

static int insert_row(const struct row *row, void *user)
{
    struct insertion *insertion = user;
    struct writer *writer = insertion->writer;
    bool allowed = (strcmp(row->table, "job") == 0) == (insertion->node_id == 0);
    const struct writer_shape *shape = allowed ? find_shape(insertion, row) : NULL;
    if (!shape || !shape->query) {
        insertion->sound = false;
        return writer->failed;
    }
    if (is_idle_thread(writer, shape, row))
        return 0;
    query_bind_number(shape->query, 1, insertion->node_id);
    query_bind_number(shape->query, 2, insertion->step_id);
    for (size_t i = 0; i < row->count; i++) {
        struct row_value value = row->values[i];
        if (shape->times >> i & 1)
            value.number += insertion->shift_s;
        query_bind(shape->query, (int)i + 3, value);
    }
    writer_step(writer, shape->query);
    return writer->failed;
}

bool writer_snapshot(struct writer *writer, struct part_bytes rows, int node_id, int step_id,
                     double shift_s)
{
    struct insertion insertion = {writer, node_id, step_id, shift_s, .sound = true};
    return !writer->failed && rows_visit(rows.data, rows.size, insert_row, &insertion) == 0 &&
           insertion.sound;
}

bool writer_facts(struct writer *writer, const struct rows *facts)
{
    WRITE(writer, "INSERT INTO job (id) VALUES (?)", TEXT(""));
    return !facts->failed &&
           writer_snapshot(writer, (struct part_bytes){facts->data, facts->size}, 0, 0, 0);
}

void writer_free_shapes(struct writer *writer)
{
    for (size_t i = 0; i < writer->shape_count; i++) {
        free(writer->shapes[i].table);
        free(writer->shapes[i].columns);
    }
    free(writer->shapes);
}
