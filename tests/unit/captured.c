#include "tests/unit/captured.h"

#include "text/width.h"

#include <cJSON.h>
#include <regex.h>
#include <stdlib.h>

static FILE *stream;
static char *captured;
static size_t captured_size;

FILE *capture_begin(void)
{
    free(captured);
    return stream = open_memstream(&captured, &captured_size);
}

const char *capture_end(void)
{
    fclose(stream);
    return captured;
}

void assert_line(const char *text, const char *pattern)
{
    regex_t expression;
    ck_assert_int_eq(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    int status = regexec(&expression, text, 0, NULL, 0);
    regfree(&expression);
    if (status != 0)
        fputs(text, stderr);
    ck_assert_msg(status == 0, "no line matches %s", pattern);
}

void assert_page(const char *text)
{
    char *copy = strdup(text), *rest = copy;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        ck_assert_msg(width_of(line) <= 80, "too wide: %.200s", line);
        for (const char *c = line; *c; c++)
            if ((unsigned char)*c < ' ' || (*c == ' ' && !c[1]))
                ck_abort_msg("not plain: %.200s", line);
    }
    free(copy);
}

cJSON *json_at(cJSON *root, const char *path)
{
    char *copy = strdup(path), *rest = copy;
    for (const char *key; root && (key = strsep(&rest, "/"));)
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, key);
    free(copy);
    return root;
}
