#include "analysis/catalog.h"

#include "analysis/distributions.h"
#include "common/array.h"
#include "common/embed.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

EMBED(nodes_sql, "analysis/sql/nodes.sql");
EMBED(devices_sql, "analysis/sql/devices.sql");
EMBED(programs_sql, "analysis/sql/programs.sql");
EMBED(balance_sql, "analysis/sql/balance.sql");
EMBED(symptoms_sql, "analysis/sql/symptoms.sql");
EMBED(plots_sql, "analysis/sql/series.sql");

struct variable_name {
    int index;
    UT_hash_handle hh;
    char text[];
};

static const char *const kind_names[] = {
    [BLOCK_FIGURES] = "figures",     [BLOCK_TABLE] = "table", [BLOCK_WORK] = "work",
    [BLOCK_SHORTHAND] = "shorthand", [BLOCK_RUN] = "run",     [BLOCK_LINES] = "lines",
    [BLOCK_SERIES] = "series",
};

bool term_is_text(const struct term *term)
{
    return !strcmp(term->unit, "text");
}

int catalog_variable(const struct catalog *catalog, const char *name, size_t length)
{
    struct variable_name *found;
    HASH_FIND(hh, catalog->names, name, length, found);
    return found ? found->index : -1;
}

int catalog_add(struct catalog *catalog, const char *group, struct term term, struct error *error)
{
    size_t length = strlen(group) + 1 + strlen(term.name);
    struct variable_name *name = calloc(1, sizeof *name + length + 1);
    struct term *added = name ? ARRAY_APPEND(catalog->variables, catalog->variable_count) : NULL;
    if (!added) {
        free(name);
        return error_errno(error, "cannot hold the figures");
    }
    snprintf(name->text, length + 1, "%s.%s", group, term.name);
    name->index = (int)catalog->variable_count - 1;
    HASH_ADD_KEYPTR(hh, catalog->names, name->text, length, name);
    *added = term;
    added->name = name->text;
    return name->index;
}

const struct block *catalog_block(const struct catalog *catalog, enum block_kind kind,
                                  const char *name)
{
    for (size_t i = 0; i < catalog->block_count; i++) {
        const struct block *block = &catalog->blocks[i];
        if (block->kind == kind &&
            !strcmp(kind == BLOCK_SERIES ? block->terms->name : block->name, name))
            return block;
    }
    return NULL;
}

/* Cuts the next field off `*rest`. */
static char *field_take(char **rest, const char *separator)
{
    char *field = *rest, *end = strstr(field, separator);
    *rest = end ? end + strlen(separator) : field + strlen(field);
    if (end)
        *end = '\0';
    return field;
}

/* Fills `term` from the definition that `name`, like nodes.cpu_s, points to. */
static int term_repeat(const struct catalog *catalog, struct term *term, char *name,
                       struct error *error)
{
    const char *source = field_take(&name, ".");
    for (const struct block *block = catalog->blocks;
         block < catalog->blocks + catalog->block_count; block++) {
        for (size_t i = 0; !strcmp(block->name, source) && i < block->term_count; i++) {
            if (block->terms[i].label && !strcmp(block->terms[i].name, name)) {
                *term = block->terms[i];
                return 0;
            }
        }
    }
    return error_set(error, "the column %s.%s is not defined", source, name);
}

static int term_parse(struct catalog *catalog, struct block *block, char *text, struct error *error)
{
    struct term *term = ARRAY_APPEND(block->terms, block->term_count);
    if (!term)
        return error_errno(error, "cannot hold the figures");
    char *name = field_take(&text, " | ");
    if (*text) {
        term->name = name;
        term->label = field_take(&text, " | ");
        char *unit = field_take(&text, " | ");
        term->unit = field_take(&unit, ", ");
        term->node_wide = *unit != '\0';
        term->meaning = text;
    } else if (term_repeat(catalog, term, name, error) < 0) {
        return -1;
    }
    return block->kind == BLOCK_FIGURES ? catalog_add(catalog, block->name, *term, error) : 0;
}

static int block_parse(struct catalog *catalog, char *text, struct error *error)
{
    struct block *block = ARRAY_APPEND(catalog->blocks, catalog->block_count);
    if (!block || !(block->sql = malloc(strlen(text) + 1)))
        return error_errno(error, "cannot hold the figures");
    char *heading = field_take(&text, "\n"), *end = block->sql;
    const char *kind = field_take(&heading, " ");
    while (strcmp(kind_names[block->kind], kind))
        if (++block->kind == COUNT(kind_names))
            return error_set(error, "unknown kind of block: %s", kind);
    block->name = field_take(&heading, " ");
    block->option = field_take(&heading, " ");
    block->lazy = *heading != '\0';
    block->first_variable = catalog->variable_count;
    while (*text) {
        char *comment = field_take(&text, "\n");
        const char *code = field_take(&comment, "--");
        code += strspn(code, " ");
        size_t length = strlen(code);
        while (length && strchr(" ;", code[length - 1]))
            length--;
        end = mempcpy(end, code, length);
        if (length)
            *end++ = '\n';
        if (*comment == ':' && term_parse(catalog, block, comment + 2, error) < 0)
            return -1;
    }
    *end = '\0';
    return 0;
}

static int name_add(const char **names, const char *name, struct error *error)
{
    for (size_t i = 0; i < CATALOG_NAMES_MOST; i++) {
        if (!names[i]) {
            names[i] = name;
            return 0;
        }
    }
    return error_set(error, "%s is one table or series too many", name);
}

int catalog_read(struct catalog *catalog, struct error *error)
{
    if (asprintf(&catalog->text, "%s%s%s%s%s%s", nodes_sql, devices_sql, programs_sql, balance_sql,
                 symptoms_sql, plots_sql) < 0) {
        catalog->text = NULL;
        return error_errno(error, "cannot hold the figures");
    }
    char *rest = catalog->text;
    field_take(&rest, "\n--- ");
    while (*rest)
        if (block_parse(catalog, field_take(&rest, "\n--- "), error) < 0)
            return -1;
    catalog->figure_count = catalog->variable_count;
    for (size_t i = 0; i < catalog->block_count; i++) {
        const struct block *block = &catalog->blocks[i];
        if ((block->kind == BLOCK_TABLE &&
             name_add(catalog->table_names, block->name, error) < 0) ||
            (block->kind == BLOCK_SERIES &&
             name_add(catalog->series_names, block->terms->name, error) < 0))
            return -1;
    }
    return name_add(catalog->table_names, DISTRIBUTIONS, error);
}

void catalog_free(struct catalog *catalog)
{
    struct variable_name *name = catalog->names;
    HASH_CLEAR(hh, catalog->names);
    while (name) {
        struct variable_name *next = name->hh.next;
        free(name);
        name = next;
    }
    for (size_t i = 0; i < catalog->block_count; i++) {
        free(catalog->blocks[i].sql);
        free(catalog->blocks[i].terms);
    }
    free(catalog->blocks);
    free(catalog->variables);
    free(catalog->text);
}

/* The length of the quoted text, dotted name or single character at `sql`. */
static size_t token_length(const char *sql)
{
    if (*sql == '\'')
        return 1 + strcspn(sql + 1, "'") + (strchr(sql + 1, '\'') != NULL);
    size_t length = 0;
    while (isalnum((unsigned char)sql[length]) || sql[length] == '_' || sql[length] == '.')
        length++;
    return length ? length : 1;
}

/* A variable becomes the parameter "@vINDEX". */
struct query *catalog_prepare(const struct catalog *catalog, struct database *database,
                              const char *sql, struct error *error)
{
    char *text = malloc(3 * strlen(sql) + 1), *end = text;
    if (!text) {
        error_errno(error, "cannot hold a query");
        return NULL;
    }
    for (size_t length; *sql; sql += length) {
        length = token_length(sql);
        int index = memchr(sql, '.', length) ? catalog_variable(catalog, sql, length) : -1;
        end = index < 0 ? mempcpy(end, sql, length) : end + sprintf(end, "@v%d", index);
        if (length == 1 && strchr("@:?$", *sql)) {
            error_set(error, "unexpected '%c'", *sql);
            free(text);
            return NULL;
        }
    }
    *end = '\0';
    struct query *query = query_prepare(database, text, error);
    free(text);
    return query;
}

void catalog_bind(struct query *query, const struct figure *variables)
{
    for (int i = query_parameters(query); i > 0; i--) {
        const char *name = query_parameter_name(query, i);
        if (!name || name[0] != '@')
            continue;
        const struct value *value = &variables[strtol(name + 2, NULL, 10)].value;
        if (value->text)
            query_bind_text(query, i, value->text);
        else
            query_bind_number(query, i, value->number);
    }
}
