#include "pdf/pdf.h"

#include "pdf/document.h"

int pdf_write(struct report *report, const struct config *config, FILE *out, struct error *error)
{
    struct document document;
    if (document_open(&document, config, error) != 0)
        return -1;
    const char *name = report_text(report, "job.name");
    struct phrase title = phrase("Job %s", report_text(report, "job.id"));
    document_section(&document, title.text, name);
    document_paragraph(&document, STYLE_BODY, report_verdict(report));
    return document_finish(&document, title.text, out, error);
}

int pdf_check_fonts(const struct config *config, struct error *error)
{
    struct fonts fonts;
    if (fonts_find(&fonts, config, error) != 0)
        return -1;
    const char *fallback = config_text(config, "pdf", "fallback_font");
    for (int pass = 0; pass < (fallback && *fallback ? 2 : 1); pass++) {
        struct canvas *canvas = canvas_open(&fonts, (struct point){0, 0}, error);
        if (!canvas)
            return -1;
        canvas_close(canvas);
        snprintf(fonts.paths[FACE_REGULAR], PATH_MAX, "%s", fonts.paths[FACE_FALLBACK]);
    }
    return 0;
}

int pdf_write_digest(const struct digest *digest, const struct config *config, FILE *out,
                     struct error *error)
{
    struct document document;
    if (document_open(&document, config, error) != 0)
        return -1;
    document_section(&document, digest->title, NULL);
    document_paragraph(&document, STYLE_BODY, digest->verdict);
    return document_finish(&document, digest->title, out, error);
}
