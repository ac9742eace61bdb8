#include "analysis/template.h"

#include "common/array.h"
#include "common/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_MOST = 8
};

enum piece_kind {
    PIECE_TEXT,
    PIECE_VALUE,
    PIECE_IF,
    PIECE_ELIF,
    PIECE_ELSE,
    PIECE_END
};

struct piece {
    enum piece_kind kind;
    const char *text;         /* as it stands, or a value's unit */
    struct query *expression; /* NULL for a plain variable */
    int variable;
};

struct template
{
    char *text;
    struct piece *pieces;
    size_t piece_count;
};

struct query *expression_prepare(const struct catalog *catalog, struct database *database,
                                 const char *text, struct error *error)
{
    char *sql;
    if (asprintf(&sql, "SELECT (%s\n)", text) < 0) {
        error_errno(error, "cannot hold a rule");
        return NULL;
    }
    struct query *query = catalog_prepare(catalog, database, sql, error);
    free(sql);
    const char *missing = "no such column: ";
    if (!query && strstr(error->text, missing))
        error_set(error, "unknown figure or threshold %s",
                  strstr(error->text, missing) + strlen(missing));
    return query;
}

int expression_number(struct query *expression, const struct figure *variables, double *number,
                      struct error *error)
{
    catalog_bind(expression, variables);
    int status = query_step(expression, error);
    *number = status > 0 ? query_number(expression, 0) : NAN;
    query_reset(expression);
    return status < 0 ? -1 : 0;
}

/* Fills `piece` from what stood between braces. */
static int piece_parse(const struct catalog *catalog, struct database *database, char *text,
                       struct piece *piece, struct error *error)
{
    if (!strcmp(text, "else") || !strcmp(text, "end")) {
        piece->kind = !strcmp(text, "else") ? PIECE_ELSE : PIECE_END;
        return 0;
    }
    if (!strncmp(text, "if ", 3) || !strncmp(text, "elif ", 5)) {
        piece->kind = *text == 'i' ? PIECE_IF : PIECE_ELIF;
        text = strchr(text, ' ');
    } else {
        char *bar = strstr(text, " | ");
        if (bar)
            *bar = '\0';
        piece->kind = PIECE_VALUE;
        piece->variable = catalog_variable(catalog, text, strlen(text));
        piece->text = piece->variable < 0 ? "ratio" : catalog->variables[piece->variable].unit;
        if (bar)
            piece->text = bar + 3;
        if (piece->variable >= 0)
            return 0;
    }
    return (piece->expression = expression_prepare(catalog, database, text, error)) ? 0 : -1;
}

static int pieces_parse(const struct catalog *catalog, struct database *database,
                        struct template *template, struct error *error)
{
    int depth = 0;
    bool braced = false;
    for (char *rest = template->text; rest; braced = !braced) {
        struct piece *piece = ARRAY_APPEND(template->pieces, template->piece_count);
        if (!piece)
            return error_errno(error, "cannot hold a rule");
        char *text = strsep(&rest, braced ? "}" : "{");
        piece->text = text;
        if (braced && !rest)
            return error_set(error, "a '{' has no '}'");
        if (braced && piece_parse(catalog, database, text, piece, error) < 0)
            return -1;
        if (piece->kind > PIECE_IF && depth == 0)
            return error_set(error, "{%s} has no {if}", text);
        depth += (piece->kind == PIECE_IF) - (piece->kind == PIECE_END);
        if (depth > DEPTH_MOST)
            return error_set(error, "{if} is nested more than %d deep", DEPTH_MOST);
    }
    return depth ? error_set(error, "an {if} has no {end}") : 0;
}

struct template *template_parse(const struct catalog *catalog, struct database *database,
                                const char *text, struct error *error)
{
    struct template *template = calloc(1, sizeof *template);
    if (!template || !(template->text = strdup(text)))
        error_errno(error, "cannot hold a rule");
    else if (pieces_parse(catalog, database, template, error) == 0)
        return template;
    template_free(template);
    return NULL;
}

void template_free(struct template *template)
{
    if (!template)
        return;
    for (size_t i = 0; i < template->piece_count; i++)
        query_close(template->pieces[i].expression);
    free(template->pieces);
    free(template->text);
    free(template);
}

static int value_write(const struct piece *piece, const struct figure *variables, FILE *out,
                       struct error *error)
{
    struct value value = {NAN, NULL};
    if (piece->expression) {
        catalog_bind(piece->expression, variables);
        if (query_step(piece->expression, error) < 0)
            return -1;
        value.number = query_number(piece->expression, 0);
        if (isnan(value.number))
            value.text = query_text(piece->expression, 0);
    } else {
        value = variables[piece->variable].value;
    }
    fputs(value.text ? value.text : units_format(value.number, piece->text).text, out);
    if (piece->expression)
        query_reset(piece->expression);
    return 0;
}

static int pieces_write(const struct template *template, const struct figure *variables, FILE *out,
                        struct error *error)
{
    /* For each open {if}: whether this branch is written, and whether the later ones are not. */
    struct {
        bool writing, settled;
    } levels[DEPTH_MOST + 1] = {{true, true}}, *level = levels;
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->kind == PIECE_END) {
            level--;
        } else if (piece->kind >= PIECE_IF) {
            if (piece->kind == PIECE_IF) {
                level++;
                level->settled = !level[-1].writing;
            }
            double truth = !level->settled;
            if (!level->settled && piece->expression &&
                expression_number(piece->expression, variables, &truth, error) < 0)
                return -1;
            level->writing = fabs(truth) > 0;
            level->settled |= level->writing;
        } else if (level->writing && piece->kind == PIECE_TEXT) {
            fputs(piece->text, out);
        } else if (level->writing && value_write(piece, variables, out, error) < 0) {
            return -1;
        }
    }
    return 0;
}

static void spaces_squeeze(char *text)
{
    char *end = text;
    for (const char *next = text + strspn(text, " "); *next; next++)
        if (*next != ' ' || (next[1] && next[1] != ' '))
            *end++ = *next;
    *end = '\0';
}

char *template_render(const struct template *template, const struct figure *variables,
                      struct error *error)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    int status = out ? pieces_write(template, variables, out, error) : 0;
    if (!out || fclose(out) != 0)
        status = error_errno(error, "cannot hold a finding");
    if (status < 0) {
        free(text);
        return NULL;
    }
    spaces_squeeze(text);
    return text;
}
