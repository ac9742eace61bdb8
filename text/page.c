#include "text/page.h"

#include "common/plain.h"
#include "text/width.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {

    BAR_COLUMNS = 20
};

static void span_write(const struct page *page, enum style style, const char *text, size_t length)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",      [STYLE_RED] = "1;31",
        [STYLE_YELLOW] = "1;33", [STYLE_GREEN] = "1;32", [STYLE_CYAN] = "36"};
    if (page->colour && codes[style])
        fprintf(page->out, "\033[%sm%.*s\033[0m", codes[style], (int)length, text);
    else
        fwrite(text, 1, length, page->out);
}

void page_styled(const struct page *page, enum style style, const char *text)
{
    span_write(page, style, text, strlen(text));
}

void page_heading(const struct page *page, const char *title)
{
    struct fitted shown = width_fit(title, PAGE_COLUMNS - 4);
    fputc('\n', page->out);
    page_styled(page, STYLE_BOLD, shown.text);
    char rule[PAGE_COLUMNS] = " ";
    memset(rule + 1, '-', sizeof rule - 1);
    span_write(page, STYLE_DIM, rule, (size_t)(PAGE_COLUMNS - width_of(shown.text)));
    fputc('\n', page->out);
}

/* The bytes of the next line: up to a space, else past a comma of a list, else all that fits. */
static size_t line_length(const char *text, int columns)
{
    size_t length = width_prefix(text, columns);
    if (!text[length])
        return length;
    const char *space = memrchr(text, ' ', length + 1), *comma = memrchr(text, ',', length);
    if (space)
        return (size_t)(space - text);
    return comma ? (size_t)(comma - text) + 1 : length;
}

/* Goes on from a line that already holds `indent` columns. */
static void lines_write(const struct page *page, enum style style, int indent, const char *text)
{
    size_t size = strlen(text) + 1;
    char *plain = malloc(size);
    const char *rest = plain ? plain_copy(plain, size, text) : "";
    do {
        size_t length = line_length(rest, PAGE_COLUMNS - indent);
        span_write(page, style, rest, length);
        rest += length + strspn(rest + length, " ");
        fprintf(page->out, "\n%*s", *rest ? indent : 0, "");
    } while (*rest);
    free(plain);
}

void page_wrap(const struct page *page, enum style style, const char *lead, const char *text)
{
    fputs(lead, page->out);
    lines_write(page, style, width_of(lead), text);
}

void page_wrapf(const struct page *page, enum style style, const char *lead, const char *format,
                ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0) {
        page_wrap(page, style, lead, text);
        free(text);
    }
    va_end(arguments);
}

/* A label too long for its column gets a line of its own. */
static void label_write(const struct page *page, const char *label)
{
    struct fitted shown = width_fit(label, PAGE_COLUMNS - 2);
    int room = LABEL_COLUMNS - width_of(shown.text);
    fprintf(page->out, "  %s%s%*s", shown.text, room < 0 ? "\n" : "",
            room < 0 ? LABEL_COLUMNS + 3 : room + 1, "");
}

void page_pair(const struct page *page, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    label_write(page, label);
    lines_write(page, STYLE_PLAIN, LABEL_COLUMNS + 3, text);
}

void page_figure(const struct page *page, const struct figure *figure)
{
    struct formatted room;
    const char *shown = figure ? value_show(figure->value, figure->term.unit, &room) : NULL;
    char text[sizeof room.text + 16];
    if (!shown)
        return;
    snprintf(text, sizeof text, "%s (node-wide)", shown);
    page_pair(page, figure->term.label, figure->term.node_wide ? text : shown);
}

void page_bar(const struct page *page, const char *label, double share, const char *remark)
{
    if (!isfinite(share)) {
        page_pair(page, label, remark);
        return;
    }
    label_write(page, label);
    size_t filled = (size_t)lround(fmin(fmax(share, 0), 1) * BAR_COLUMNS);
    char bar[BAR_COLUMNS];
    memset(bar, '.', sizeof bar);
    memset(bar, '#', filled);
    span_write(page, STYLE_CYAN, bar, filled);
    span_write(page, STYLE_DIM, bar + filled, sizeof bar - filled);
    int used =
        fprintf(page->out, " %5.9s%s", units_format(share, "share").text, *remark ? "  " : "");
    lines_write(page, STYLE_PLAIN, LABEL_COLUMNS + 3 + BAR_COLUMNS + used, remark);
}

void page_options(const struct page *page, const char *const *options, size_t count)
{
    /* From the first column, the only place where sbatch reads them. */
    for (size_t i = 0; i < count; i++)
        page_wrapf(page, STYLE_GREEN, "", "#SBATCH %s", options[i]);
}

const char *value_show(struct value value, const char *unit, struct formatted *room)
{
    if (value.text || !isfinite(value.number))
        return value.text;
    *room = units_format(value.number, unit);
    return room->text;
}
