#include "pdf/pdf.h"

#include "pdf/parts/parts.h"

int pdf_write(struct report *report, const struct config *config, FILE *out, struct error *error)
{
    struct document document;
    if (document_open(&document, config, error) != 0)
        return -1;
    first_page_draw(&document, report);
    account_draw(&document, report);
    nodes_draw(&document, report);
    timelines_draw(&document, report);
    gpus_draw(&document, report);
    placement_draw(&document, report);
    counters_draw(&document, report);
    key_draw(&document, report);

    const char *id = report_text(report, "job.id"), *name = report_text(report, "job.name");
    struct phrase title = phrase("Job %s%s%s", id ? id : "", name ? ": " : "", name ? name : "");
    return document_finish(&document, title.text, out, error);
}

int pdf_check_fonts(const struct config *config, struct error *error)
{
    struct document document;
    if (document_open(&document, config, error) != 0)
        return -1;
    canvas_close(document.canvas);
    const char *fallback = config_text(config, "pdf", "fallback_font");
    return fallback ? font_check(fallback, error) : 0;
}
