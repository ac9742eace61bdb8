#include "pdf/document.h"

#include "common/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MARGIN 42.0
#define HEAD_HEIGHT 56.0
#define FOOT_HEIGHT 50.0
#define ABOVE_SECTION 22.0
#define ABOVE_HEADING 13.0

int document_open(struct document *document, const struct config *config, struct error *error)
{
    const char *paper = config_text(config, "pdf", "paper");
    bool letter = paper && strcasecmp(paper, "letter") == 0;
    struct point size = letter ? (struct point){612, 792} : (struct point){595.3, 841.9};
    *document = (struct document){
        .config = config,
        .paper = size,
        .body = {MARGIN, HEAD_HEIGHT, size.x - 2 * MARGIN, size.y - HEAD_HEIGHT - FOOT_HEIGHT},
        .page_ended = true,
    };
    if (fonts_find(&document->fonts, config, error) != 0)
        return -1;
    document->canvas = canvas_open(&document->fonts, size, error);
    return document->canvas ? 0 : -1;
}

static uint64_t page_bit(size_t page)
{
    return UINT64_C(1) << (page < 63 ? page : 63);
}

static void page_frame(struct document *document, size_t page, const char *title)
{
    struct canvas *canvas = document->canvas;
    const char *site = config_text(document->config, "site", "name");
    const char *help = config_text(document->config, "site", "help");
    struct box line = {document->body.x, 28, document->body.width, 12};
    canvas_turn_to(canvas, page);
    canvas_fill(canvas, (struct box){line.x, line.y + line.height + 2, line.width, 1.2}, NAVY);

    struct box half = {line.x + line.width / 2, line.y, line.width / 2, line.height};
    double used = typeset_line(canvas, half, (struct style){FACE_BOLD, 8, NAVY}, RIGHT,
                               site && *site ? site : "profit");
    typeset_line(canvas, (struct box){line.x, line.y, line.width - used - 20, line.height},
                 STYLE_NOTE, LEFT, page == 0 ? "Performance report" : title);

    line.y = document->paper.y - FOOT_HEIGHT + 1;
    if (document->footnoted_pages & page_bit(page))
        typeset_line(canvas, line, STYLE_TICK, LEFT,
                     NODE_WIDE_MARK " For the whole node: other jobs on it count too.");
    line.y += line.height;
    used = typeset_line(canvas, line, STYLE_NOTE, RIGHT,
                        phrase("Page %zu of %zu", page + 1, canvas_page_count(canvas)).text);
    line.width -= used + 20;
    typeset_line(canvas, line, STYLE_NOTE, LEFT,
                 help && *help ? phrase("Help: %s", help).text : "Made by profit " PROFIT_VERSION);
}

int document_finish(struct document *document, const char *title, FILE *out, struct error *error)
{
    for (size_t page = 0; page < canvas_page_count(document->canvas); page++)
        page_frame(document, page, title);
    int result = canvas_save(document->canvas, title, out, error);
    canvas_close(document->canvas);
    free(document->definitions);
    return result;
}

static struct title title_make(const char *text, const char *note)
{
    return (struct title){true, phrase("%s", text), phrase("%s", note ? note : "")};
}

void document_section(struct document *document, const char *text, const char *note)
{
    document_topic(document, text);
    document->section = title_make(text, note);
    document->heading.waiting = false;
}

void document_heading(struct document *document, const char *text, const char *note)
{
    document_topic(document, text);
    document->heading = title_make(text, note);
}

static double title_height(struct document *document, const struct title *title, struct style style)
{
    return typeset_leading(style) + 4 +
           typeset_height(document->canvas, document->body.width, STYLE_NOTE, title->note.text);
}

static void title_draw(struct document *document, struct title *title, struct style style,
                       double above)
{
    if (!title->waiting)
        return;
    title->waiting = false;
    if (document->y > document->body.y)
        document->y += above;
    struct box box = {document->body.x, document->y, document->body.width, typeset_leading(style)};
    canvas_bookmark(document->canvas, title->text.text, box.y - 8, title == &document->heading);
    typeset_line(document->canvas, box, style, LEFT, title->text.text);
    box = (struct box){box.x, box.y + box.height, box.width, INFINITY};
    typeset_block(document->canvas, box, STYLE_NOTE, LEFT, title->note.text);
    document->y += title_height(document, title, style);
}

double document_room(const struct document *document)
{
    return document->body.y + document->body.height - document->y;
}

void document_keep(struct document *document, double height)
{
    double above_heading = document->section.waiting ? 3 : ABOVE_HEADING;
    if (document->section.waiting)
        height += ABOVE_SECTION + title_height(document, &document->section, STYLE_SECTION);
    if (document->heading.waiting)
        height += above_heading + title_height(document, &document->heading, STYLE_HEADING);
    bool at_top = document->y <= document->body.y;
    if (document->page_ended || (height > document_room(document) && !at_top)) {
        canvas_add_page(document->canvas);
        document->y = document->body.y;
        document->page_ended = false;
    }
    title_draw(document, &document->section, STYLE_SECTION, ABOVE_SECTION);
    title_draw(document, &document->heading, STYLE_HEADING, above_heading);
}

struct box document_take(struct document *document, double height)
{
    document_keep(document, height);
    struct box box = {document->body.x, document->y, document->body.width,
                      fmin(height, document_room(document))};
    document->y += box.height;
    return box;
}

void document_end_page(struct document *document)
{
    document->page_ended = true;
}

void document_paragraph(struct document *document, struct style style, const char *text)
{
    double height = typeset_height(document->canvas, document->body.width, style, text);
    if (height == 0)
        return;
    struct box box = document_take(document, height + 3);
    box.y += 3;
    box.height -= 3;
    typeset_block(document->canvas, box, style, LEFT, text);
}

void document_footnote(struct document *document, const char *text)
{
    if (strstr(text, NODE_WIDE_MARK))
        document->footnoted_pages |= page_bit(canvas_page_count(document->canvas) - 1);
}

void document_topic(struct document *document, const char *topic)
{
    snprintf(document->topic, sizeof document->topic, "%s", topic);
}

void document_define(struct document *document, const struct term *term)
{
    if (!term->meaning || !*term->meaning)
        return;
    for (size_t i = 0; i < document->definition_count; i++)
        if (strcmp(document->definitions[i].term.label, term->label) == 0 &&
            strcmp(document->definitions[i].term.meaning, term->meaning) == 0)
            return;
    struct definition *added = ARRAY_APPEND(document->definitions, document->definition_count);
    if (added) {
        added->term = *term;
        memcpy(added->topic, document->topic, sizeof added->topic);
    }
}
