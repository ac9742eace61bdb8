/* The numbered findings: each with what was seen, what it costs and what to do. */
#include "pdf/parts/parts.h"

#include "pdf/panels.h"

#include <math.h>

#define INDENT 20.0
#define TITLE_LINE 14.0
#define GAP 6.0
#define HEADING_HEIGHT 31.0
#define STYLE_FINDING ((struct style){FACE_BOLD, 9.5, INK})
#define ADVICE_LABEL "To do"
#define ADVICE_INDENT 32.0

static struct phrase finding_remark(const struct finding *finding)
{
    return finding->cost ? phrase("%s  ·  %s", finding->cost, finding->severity)
                         : phrase("%s", finding->severity);
}

static double text_height(struct document *document, const char *text, double indent)
{
    /* No finding, whatever a site wrote, may outgrow a page. */
    return fmin(20 * typeset_leading(STYLE_BODY),
                typeset_height(document->canvas, document->body.width - INDENT - indent, STYLE_BODY,
                               text ? text : ""));
}

static double finding_height(struct document *document, const struct finding *finding)
{
    return TITLE_LINE + text_height(document, finding->text, 0) +
           text_height(document, finding->advice, ADVICE_INDENT) + 2 + GAP;
}

static void title_draw(struct canvas *canvas, struct box box, const struct finding *finding,
                       size_t index)
{
    badge_draw(canvas, (struct point){box.x + 7, box.y + TITLE_LINE / 2},
               tone_of_severity(finding->severity), phrase("%zu", index + 1).text);
    box = (struct box){box.x + INDENT, box.y, box.width - INDENT, TITLE_LINE};
    double used = typeset_line(canvas, (struct box){box.x, box.y, box.width - 50, box.height},
                               STYLE_FINDING, LEFT, finding->title ? finding->title : finding->id);
    box = (struct box){box.x + used + 10, box.y + 0.7, box.width - used - 10, box.height};
    typeset_line(canvas, box, STYLE_NOTE, RIGHT, finding_remark(finding).text);
}

static void finding_draw(struct document *document, const struct finding *finding, size_t index)
{
    struct canvas *canvas = document->canvas;
    struct box box = document_take(document, finding_height(document, finding));
    title_draw(canvas, box, finding, index);
    box = (struct box){box.x + INDENT, box.y + TITLE_LINE, box.width - INDENT,
                       text_height(document, finding->text, 0)};
    if (box.height > 0)
        typeset_block(canvas, box, STYLE_BODY, LEFT, finding->text);

    box = (struct box){box.x + ADVICE_INDENT, box.y + box.height + 2, box.width - ADVICE_INDENT,
                       text_height(document, finding->advice, ADVICE_INDENT)};
    if (box.height == 0)
        return;
    typeset_line(
        canvas,
        (struct box){box.x - ADVICE_INDENT, box.y, ADVICE_INDENT, typeset_leading(STYLE_BODY)},
        (struct style){FACE_BOLD, STYLE_BODY.size, NAVY}, LEFT, ADVICE_LABEL);
    typeset_block(canvas, box, STYLE_BODY, LEFT, finding->advice);
}

/* A finding is shown in full if that leaves lines to name the next few. */
size_t findings_draw(struct document *document, struct report *report, double room)
{
    size_t count, shown = 0;
    const struct finding *findings = report_findings(report, &count);
    if (count == 0)
        return 0;
    document_heading(document, count == 1 ? "Finding" : "Findings, the costliest first", NULL);
    room -= HEADING_HEIGHT;
    for (; shown < count; shown++) {
        size_t after = count - shown - 1;
        double height = finding_height(document, &findings[shown]);
        if (height + (after > 0 ? TITLE_LINE * (fmin(after, 4) + 1) : 0) > room)
            break;
        finding_draw(document, &findings[shown], shown);
        room -= height;
    }
    for (size_t i = shown; i < count && room >= 2 * TITLE_LINE; i++) {
        title_draw(document->canvas, document_take(document, TITLE_LINE), &findings[i], i);
        room -= TITLE_LINE;
    }
    if (shown < count)
        document_paragraph(document, STYLE_NOTE,
                           shown + 1 == count
                               ? phrase("Finding %zu is explained on the next page.", count).text
                               : phrase("Findings %zu to %zu are explained from the next page on.",
                                        shown + 1, count)
                                     .text);
    return shown;
}

void findings_continue(struct document *document, struct report *report, size_t first)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    if (first >= count)
        return;
    document_end_page(document);
    document_section(document, "Findings, continued", NULL);
    for (size_t i = first; i < count; i++)
        finding_draw(document, &findings[i], i);
}
