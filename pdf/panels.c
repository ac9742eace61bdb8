#include "pdf/panels.h"

#include "pdf/plot.h"

#include <math.h>
#include <string.h>

#define PADDING 9.0
#define CODE_LINE 12.5
#define OPTIONS_NOTE_WIDTH 215.0
#define STYLE_VERDICT ((struct style){FACE_BOLD, 11, INK})

unsigned tone_colour(enum tone tone)
{
    static const unsigned colours[] = {VERMILION, ORANGE, BLUE, GREEN, MUTED};
    return colours[tone];
}

enum tone tone_of_severity(const char *severity)
{
    if (strcmp(severity, "critical") == 0)
        return TONE_CRITICAL;
    return strcmp(severity, "warning") == 0 ? TONE_WARNING : TONE_HINT;
}

static unsigned tone_ink(enum tone tone)
{
    return tone == TONE_WARNING ? INK : WHITE;
}

void badge_draw(struct canvas *canvas, struct point centre, enum tone tone, const char *text)
{
    canvas_dot(canvas, centre, 6.2, tone_colour(tone));
    typeset_line(canvas, (struct box){centre.x - 8, centre.y - 6, 16, 12},
                 (struct style){FACE_BOLD, 7, tone_ink(tone)}, CENTRE, text);
}

static void sign_draw(struct canvas *canvas, struct point at, enum tone tone)
{
    canvas_dot(canvas, at, 10, tone_colour(tone));
    if (tone == TONE_GOOD) {
        struct point tick[] = {{at.x - 5, at.y}, {at.x - 1.5, at.y + 4}, {at.x + 5, at.y - 4}};
        canvas_polyline(canvas, tick, 3, (struct pen){WHITE, 2.2, SOLID});
        return;
    }
    const char *sign = tone == TONE_CRITICAL ? "×" : tone == TONE_WARNING ? "!" : "i";
    typeset_line(canvas, (struct box){at.x - 10, at.y - 10.2, 20, 20},
                 (struct style){FACE_BOLD, 14, tone_ink(tone)}, CENTRE, sign);
}

void verdict_draw(struct document *document, enum tone tone, const char *text)
{
    struct canvas *canvas = document->canvas;
    double indent = 40, width = document->body.width - indent - PADDING;
    double height = fmin(typeset_height(canvas, width, STYLE_VERDICT, text),
                         5 * typeset_leading(STYLE_VERDICT));
    struct box box = document_take(document, fmax(20, height) + 2 * PADDING);
    double middle = box.y + box.height / 2;
    canvas_fill(canvas, box, colour_tint(tone_colour(tone), 0.13));
    sign_draw(canvas, (struct point){box.x + indent / 2, middle}, tone);
    typeset_block(canvas, (struct box){box.x + indent, middle - height / 2, width, height},
                  STYLE_VERDICT, LEFT, text);
}

double options_height(size_t count)
{
    return count > 0 ? 8 + 2 * PADDING + CODE_LINE * fmax(count, 2.7) : 0;
}

void options_draw(struct document *document, const char *const *options, size_t count,
                  double array_id)
{
    if (count == 0)
        return;
    struct canvas *canvas = document->canvas;
    struct box box = document_take(document, options_height(count));
    box.y += 8;
    box.height -= 8;
    canvas_fill(canvas, box, NAVY);

    struct phrase how =
        isnan(array_id)
            ? phrase("Paste it below your job script’s #SBATCH lines, or give sbatch the options.")
            : phrase("Others may need more. For a request that fits all, run: profit summary %.0f",
                     array_id);
    struct box note = {box.x + PADDING + 2, box.y + PADDING, OPTIONS_NOTE_WIDTH - 2 * PADDING, 13};
    typeset_line(canvas, note, (struct style){FACE_BOLD, 10, WHITE}, LEFT,
                 isnan(array_id) ? "Next time, ask for this" : "This fits only this array task");
    note = (struct box){note.x, note.y + note.height + 1, note.width, INFINITY};
    typeset_block(canvas, note, (struct style){FACE_REGULAR, 7.5, PALE_BLUE}, LEFT, how.text);

    box = (struct box){box.x + OPTIONS_NOTE_WIDTH, box.y + 1, box.width - OPTIONS_NOTE_WIDTH - 1,
                       box.height - 2};
    canvas_fill(canvas, box, PAPER_TINT);
    struct box line = {box.x + 12, box.y + (box.height - CODE_LINE * count) / 2, box.width - 16,
                       CODE_LINE};
    for (size_t i = 0; i < count; i++) {
        /* A line to paste must be whole, however small that makes it. */
        struct phrase text = phrase("#SBATCH %s", options[i]);
        struct style style = STYLE_CODE;
        double scale = line.width / canvas_text_width(canvas, style, text.text);
        style.size = fmax(3, floor(style.size * fmin(1, scale) * 10) / 10);
        typeset_line(canvas, line, style, LEFT, text.text);
        line.y += CODE_LINE;
    }
}
