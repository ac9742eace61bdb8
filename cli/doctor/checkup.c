#include "cli/doctor/checkup.h"

#include "common/plain.h"

#include <stdarg.h>
#include <string.h>

enum {
    GRADE_COLUMNS = 8,
    TOPIC_COLUMNS = 14,
    TEXT_BYTES = 2 * PATH_MAX
};

#define TEXT_FORMAT(text, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(text, sizeof(text), format, arguments);                                          \
        va_end(arguments);                                                                         \
    } while (0)

/* A path or a message stays on one line, where it can be copied and searched for. */
static void line_write(const struct checkup *checkup, enum style style, const char *text)
{
    char plain[TEXT_BYTES];
    page_styled(&checkup->page, style, plain_copy(plain, sizeof plain, text));
    fputc('\n', checkup->page.out);
}

void checkup_say(struct checkup *checkup, enum grade grade, const char *topic, const char *format,
                 ...)
{
    static const struct {
        const char *word;
        enum style style;
    } grades[] = {[GRADE_OK] = {"ok", STYLE_GREEN},
                  [GRADE_NOTE] = {"note", STYLE_DIM},
                  [GRADE_WARNING] = {"WARNING", STYLE_YELLOW},
                  [GRADE_FAILED] = {"FAILED", STYLE_RED}};
    char text[TEXT_BYTES];
    TEXT_FORMAT(text, format);
    checkup->counts[grade]++;
    page_styled(&checkup->page, grades[grade].style, grades[grade].word);
    fprintf(checkup->page.out, "%*s%-*s", GRADE_COLUMNS - (int)strlen(grades[grade].word), "",
            TOPIC_COLUMNS, topic);
    line_write(checkup, STYLE_PLAIN, text);
}

void checkup_mend(const struct checkup *checkup, const char *format, ...)
{
    char text[TEXT_BYTES], lead[GRADE_COLUMNS + TOPIC_COLUMNS + 1];
    TEXT_FORMAT(text, format);
    snprintf(lead, sizeof lead, "%*s", GRADE_COLUMNS + TOPIC_COLUMNS, "");
    page_wrap(&checkup->page, STYLE_PLAIN, lead, text);
}

void checkup_paste(const struct checkup *checkup, const char *format, ...)
{
    char text[TEXT_BYTES];
    TEXT_FORMAT(text, format);
    fprintf(checkup->page.out, "%*s", GRADE_COLUMNS + TOPIC_COLUMNS + 2, "");
    line_write(checkup, STYLE_GREEN, text);
}

void checkup_slurm_setting(const struct checkup *checkup, const char *key, char value[PATH_MAX])
{
    char start[64];
    int length = snprintf(start, sizeof start, "\n%s ", key);
    const char *found = checkup->slurm_config ? strstr(checkup->slurm_config, start) : NULL;
    const char *text = found ? found + length + strspn(found + length, " =") : "";
    snprintf(value, PATH_MAX, "%.*s", (int)strcspn(text, "\n"), text);
    if (strcmp(value, "(null)") == 0)
        value[0] = '\0';
}
