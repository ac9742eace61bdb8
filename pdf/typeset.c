#include "pdf/typeset.h"

#include "pdf/glyphs.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#define ELLIPSIS "…"
/* Lets a text fit the box that was measured for it. */
#define SLACK 0.01

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

double typeset_leading(struct style style)
{
    return style.size * 1.36;
}

static size_t character_start(const char *text, size_t offset)
{
    while (offset > 0 && (text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

static struct phrase prefix(const char *text, size_t length, const char *ending)
{
    struct phrase result;
    memcpy(result.text, text, length);
    memcpy(result.text + length, ending, strlen(ending) + 1);
    return result;
}

/* The most bytes of `text`, in whole characters, that fit `width` with `ending` after them. */
static size_t prefix_fit(struct canvas *canvas, double width, struct style style, const char *text,
                         const char *ending)
{
    size_t low = 0, high = strnlen(text, LINE_BYTES - sizeof ELLIPSIS);
    for (size_t probe = high; low < high; probe = (low + high + 1) / 2) {
        struct phrase line = prefix(text, character_start(text, probe), ending);
        if (canvas_text_width(canvas, style, line.text) <= width + SLACK)
            low = probe;
        else
            high = probe - 1;
    }
    return character_start(text, low);
}

double typeset_line(struct canvas *canvas, struct box box, struct style style, enum align align,
                    const char *text)
{
    struct phrase shortened;
    double width = canvas_text_width(canvas, style, text);
    if (width > box.width + SLACK) {
        shortened = prefix(text, prefix_fit(canvas, box.width, style, text, ELLIPSIS), ELLIPSIS);
        text = shortened.text;
        width = canvas_text_width(canvas, style, text);
    }
    struct point at = {box.x + (box.width - width) * align / RIGHT,
                       box.y + box.height / 2 + style.size * 0.35};
    canvas_text(canvas, at, style, text);
    return width;
}

/* Breaks at a space; in a long word, after a separator; failing that, anywhere. */
static size_t line_length(struct canvas *canvas, double width, struct style style, const char *text)
{
    size_t fit = prefix_fit(canvas, width, style, text, "");
    if (!text[fit])
        return fit;
    size_t word_end = fit + strcspn(text + fit, " ");
    for (size_t end = fit; end > 0; end--)
        if (text[end] == ' ' && (word_end - end < 30 || end > fit / 2))
            return end;
    for (size_t end = fit; end > fit / 2; end--)
        if (strchr(",/_-", text[end - 1]))
            return end;
    return fit > 0 ? fit : 1;
}

static double block_set(struct canvas *canvas, struct box box, struct style style, enum align align,
                        const char *text, bool draw)
{
    struct box line = {box.x, box.y, box.width, typeset_leading(style)};
    for (bool last = false; *text && !last;) {
        size_t length = line_length(canvas, box.width, style, text);
        last = line.y + 2 * line.height > box.y + box.height + SLACK;
        if (draw)
            typeset_line(canvas, line, style, align, last ? text : prefix(text, length, "").text);
        text += length + strspn(text + length, " ");
        line.y += line.height;
    }
    return line.y - box.y;
}

double typeset_block(struct canvas *canvas, struct box box, struct style style, enum align align,
                     const char *text)
{
    return block_set(canvas, box, style, align, text, true);
}

double typeset_height(struct canvas *canvas, double width, struct style style, const char *text)
{
    return block_set(canvas, (struct box){0, 0, width, INFINITY}, style, LEFT, text, false);
}

double typeset_run_in(struct canvas *canvas, struct box box, struct style label_style,
                      const char *label, struct style style, const char *text)
{
    double indent =
        fmin(box.width, canvas_text_width(canvas, label_style, label)) + style.size * 0.6;
    struct box line = {box.x + indent, box.y, box.width - indent, typeset_leading(style)};
    size_t length = line.width > box.width / 4 ? line_length(canvas, line.width, style, text) : 0;
    if (box.height > 0) {
        typeset_line(canvas, (struct box){box.x, box.y, box.width, line.height}, label_style, LEFT,
                     label);
        if (length > 0)
            typeset_line(canvas, line, style, LEFT, prefix(text, length, "").text);
    }
    struct box rest = {box.x + style.size, box.y + line.height, box.width - style.size, INFINITY};
    return line.height + block_set(canvas, rest, style, LEFT,
                                   text + length + strspn(text + length, " "), box.height > 0);
}

double typeset_word_width(struct canvas *canvas, struct style style, const char *text)
{
    double widest = 0;
    for (size_t length; *text; text += length + strspn(text + length, " ")) {
        length = strcspn(text, " ");
        widest =
            fmax(widest, canvas_text_width(canvas, style, phrase("%.*s", (int)length, text).text));
    }
    return widest;
}
