#include "pdf/canvas.h"

#include "common/array.h"
#include "common/plain.h"
#include "pdf/glyphs.h"

#include <hpdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Pages are drawn in whole tenths of a point, which print short and compress well. */
#define UNITS_PER_POINT 10.0
#define NO_COLOUR UINT_MAX
#define DEEPEST_GLYPH 4

#if HPDF_VERSION_ID >= 20400
typedef HPDF_REAL dash_length;
#else
typedef HPDF_UINT16 dash_length;
#endif

/* Each is made on first use: a font costs milliseconds, and a Unicode one twice as many. */
struct typeface {
    bool tried;
    const char *name;
    HPDF_Font latin, unicode;
};

struct canvas {
    HPDF_Doc pdf;
    HPDF_STATUS failure;
    const struct fonts *fonts;
    struct typeface faces[FACE_COUNT];
    struct glyph_meanings meanings;
    bool lacks_glyphs;
    struct point size;
    size_t page_count;
    HPDF_Page page;
    HPDF_Outline chapter;
    unsigned fill;
};

static void failure_keep(HPDF_STATUS failure, HPDF_STATUS detail, void *data)
{
    struct canvas *canvas = data;
    (void)detail;
    if (!canvas->failure)
        canvas->failure = failure;
}

/* NULL if that face has no usable file, which is no failure of the document. */
static struct typeface *face_load(struct canvas *canvas, enum face which)
{
    struct typeface *face = &canvas->faces[which];
    if (!face->tried && canvas->fonts->paths[which][0] && !canvas->failure) {
        face->name = HPDF_LoadTTFontFromFile(canvas->pdf, canvas->fonts->paths[which], HPDF_TRUE);
        HPDF_ResetError(canvas->pdf);
        canvas->failure = HPDF_OK;
    }
    face->tried = true;
    return face->name ? face : NULL;
}

static struct typeface *face_get(struct canvas *canvas, enum face which)
{
    struct typeface *face = face_load(canvas, which);
    face = face ? face : &canvas->faces[FACE_REGULAR];
    if (!face->latin)
        face->latin = HPDF_GetFont(canvas->pdf, face->name, "WinAnsiEncoding");
    return face;
}

struct canvas *canvas_open(const struct fonts *fonts, struct point page_size, struct error *error)
{
    struct canvas *canvas = calloc(1, sizeof *canvas);
    if (!canvas || !(canvas->pdf = HPDF_New(failure_keep, canvas))) {
        error_set(error, "out of memory");
        free(canvas);
        return NULL;
    }
    canvas->fonts = fonts;
    canvas->size = page_size;
    HPDF_SetCompressionMode(canvas->pdf, HPDF_COMP_ALL);
    HPDF_UseUTFEncodings(canvas->pdf);
    if (!face_load(canvas, FACE_REGULAR)) {
        error_set(error, "cannot embed the font %s: [pdf] must name a TrueType (.ttf) file",
                  fonts->paths[FACE_REGULAR]);
        canvas_close(canvas);
        return NULL;
    }
    return canvas;
}

void canvas_close(struct canvas *canvas)
{
    if (!canvas)
        return;
    HPDF_Free(canvas->pdf);
    free(canvas->meanings.items);
    free(canvas);
}

/* libharu's own map is malformed, and knows nothing of joined letters. */
static void unicode_maps_replace(struct canvas *canvas)
{
    char *map = glyphs_unicode_map(&canvas->meanings);
    for (size_t i = 0; map && i < FACE_COUNT; i++) {
        if (!canvas->faces[i].unicode)
            continue;
        HPDF_FontAttr attributes = canvas->faces[i].unicode->attr;
        HPDF_MemStream_FreeData(attributes->cmap_stream->stream);
        HPDF_Stream_WriteStr(attributes->cmap_stream->stream, map);
    }
    free(map);
}

int canvas_save(struct canvas *canvas, const char *title, FILE *out, struct error *error)
{
    char plain[LINE_BYTES];
    HPDF_SetInfoAttr(canvas->pdf, HPDF_INFO_CREATOR, "profit " PROFIT_VERSION);
    HPDF_SetCurrentEncoder(canvas->pdf, "UTF-8");
    HPDF_SetInfoAttr(canvas->pdf, HPDF_INFO_TITLE, plain_copy(plain, sizeof plain, title));
    unicode_maps_replace(canvas);
    if (!canvas->failure)
        HPDF_SaveToStream(canvas->pdf);
    if (canvas->failure)
        return error_set(error, "cannot make the PDF: libharu error 0x%04lx", canvas->failure);

    HPDF_BYTE buffer[16384];
    for (HPDF_UINT32 left = HPDF_GetStreamSize(canvas->pdf), size; left > 0; left -= size) {
        size = left < sizeof buffer ? left : sizeof buffer;
        HPDF_ReadFromStream(canvas->pdf, buffer, &size);
        if (size == 0 || fwrite(buffer, 1, size, out) != size)
            return error_errno(error, "cannot write the PDF");
    }
    return 0;
}

void canvas_add_page(struct canvas *canvas)
{
    HPDF_AddPage(canvas->pdf);
    canvas_turn_to(canvas, canvas->page_count++);
    HPDF_Page_SetWidth(canvas->page, canvas->size.x);
    HPDF_Page_SetHeight(canvas->page, canvas->size.y);
    HPDF_Page_Concat(canvas->page, 1 / UNITS_PER_POINT, 0, 0, 1 / UNITS_PER_POINT, 0, 0);
    HPDF_Page_SetLineJoin(canvas->page, HPDF_ROUND_JOIN);
}

size_t canvas_page_count(const struct canvas *canvas)
{
    return canvas->page_count;
}

void canvas_turn_to(struct canvas *canvas, size_t page)
{
    canvas->page = HPDF_GetPageByIndex(canvas->pdf, page);
    canvas->fill = NO_COLOUR;
}

void canvas_bookmark(struct canvas *canvas, const char *title, double y, bool nested)
{
    char plain[LINE_BYTES];
    HPDF_Outline outline = HPDF_CreateOutline(canvas->pdf, nested ? canvas->chapter : NULL,
                                              plain_copy(plain, sizeof plain, title),
                                              HPDF_GetEncoder(canvas->pdf, "UTF-8"));
    HPDF_Destination destination = HPDF_Page_CreateDestination(canvas->page);
    if (canvas->failure)
        return;
    HPDF_Destination_SetFitH(destination, canvas->size.y - y);
    HPDF_Outline_SetDestination(outline, destination);
    if (!nested)
        canvas->chapter = outline;
}

static bool point_finite(struct point point)
{
    return isfinite(point.x) && isfinite(point.y);
}

static HPDF_Point point_place(const struct canvas *canvas, struct point point)
{
    return (HPDF_Point){
        rint(fmin(fmax(point.x, 0), canvas->size.x) * UNITS_PER_POINT),
        rint(fmin(fmax(canvas->size.y - point.y, 0), canvas->size.y) * UNITS_PER_POINT)};
}

static HPDF_REAL channel(unsigned colour, int shift)
{
    return (HPDF_REAL)(colour >> shift & 0xff) / 255;
}

static void fill_set(struct canvas *canvas, unsigned colour)
{
    if (colour != canvas->fill)
        HPDF_Page_SetRGBFill(canvas->page, channel(colour, 16), channel(colour, 8),
                             channel(colour, 0));
    canvas->fill = colour;
}

void canvas_fill(struct canvas *canvas, struct box box, unsigned colour)
{
    struct point corner = {box.x + box.width, box.y + box.height};
    if (!point_finite(corner) || box.width <= 0 || box.height <= 0)
        return;
    HPDF_Point from = point_place(canvas, (struct point){box.x, box.y});
    HPDF_Point to = point_place(canvas, corner);
    fill_set(canvas, colour);
    HPDF_Page_Rectangle(canvas->page, from.x, to.y, to.x - from.x, from.y - to.y);
    HPDF_Page_Fill(canvas->page);
}

void canvas_frame(struct canvas *canvas, struct box box, struct pen pen)
{
    double right = box.x + box.width, bottom = box.y + box.height;
    struct point corners[] = {
        {box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}, {box.x, box.y}};
    canvas_polyline(canvas, corners, COUNT(corners), pen);
}

void canvas_dot(struct canvas *canvas, struct point centre, double radius, unsigned colour)
{
    if (!point_finite(centre))
        return;
    HPDF_Point at = point_place(canvas, centre);
    fill_set(canvas, colour);
    HPDF_Page_Circle(canvas->page, at.x, at.y, radius * UNITS_PER_POINT);
    HPDF_Page_Fill(canvas->page);
}

/* Returns whether there is a path to paint. */
static bool path_trace(struct canvas *canvas, const struct point *points, size_t count)
{
    bool started = false;
    for (size_t i = 0; i < count; i++) {
        if (!point_finite(points[i]))
            continue;
        HPDF_Point at = point_place(canvas, points[i]);
        if (i > 0 && point_finite(points[i - 1]))
            HPDF_Page_LineTo(canvas->page, at.x, at.y);
        else
            HPDF_Page_MoveTo(canvas->page, at.x, at.y);
        started = true;
    }
    return started;
}

void canvas_polygon(struct canvas *canvas, const struct point *points, size_t count,
                    unsigned colour)
{
    fill_set(canvas, colour);
    if (path_trace(canvas, points, count))
        HPDF_Page_Fill(canvas->page);
}

void canvas_polyline(struct canvas *canvas, const struct point *points, size_t count,
                     struct pen pen)
{
    static const dash_length patterns[][2] = {[DASHED] = {40, 20}, [DOTTED] = {12, 14}};
    HPDF_Page_SetRGBStroke(canvas->page, channel(pen.colour, 16), channel(pen.colour, 8),
                           channel(pen.colour, 0));
    HPDF_Page_SetLineWidth(canvas->page, rint(pen.width * UNITS_PER_POINT));
    HPDF_Page_SetDash(canvas->page, patterns[pen.dash], pen.dash == SOLID ? 0 : 2, 0);
    if (path_trace(canvas, points, count))
        HPDF_Page_Stroke(canvas->page);
}

void canvas_line(struct canvas *canvas, struct point from, struct point to, struct pen pen)
{
    canvas_polyline(canvas, (struct point[]){from, to}, 2, pen);
}

static bool text_is_ascii(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return !text[length] && length < LINE_BYTES;
}

/* The byte that draws `code` in a Latin font, or 0. */
static int latin_byte(struct canvas *canvas, uint16_t code)
{
    HPDF_Encoder encoder = HPDF_GetEncoder(canvas->pdf, "WinAnsiEncoding");
    for (int byte = code < 0x80 ? code : 0x80; encoder && byte <= UCHAR_MAX; byte++)
        if (HPDF_Encoder_GetUnicode(encoder, byte) == code)
            return byte;
    return 0;
}

/* Many glyphs are made of others. libharu embeds only some of those, and what remains of a Chinese
 * character reads as another one. */
static void glyph_embed(HPDF_TTFontDefAttr file, uint16_t glyph, int depth)
{
    if (glyph >= file->num_glyphs || depth > DEEPEST_GLYPH)
        return;
    const HPDF_UINT32 *offsets = file->glyph_tbl.offsets + glyph;
    HPDF_UINT scale = file->header.index_to_loc_format == 0 ? 2 : 1;
    HPDF_BYTE outline[GLYPH_BYTES];
    HPDF_UINT size = fmin(sizeof outline, scale * (offsets[1] - offsets[0]));
    file->glyph_tbl.flgs[glyph] = 1;
    if (size == 0 ||
        HPDF_Stream_Seek(file->stream, file->glyph_tbl.base_offset + scale * offsets[0],
                         HPDF_SEEK_SET) != HPDF_OK ||
        HPDF_Stream_Read(file->stream, outline, &size) != HPDF_OK)
        return;
    uint16_t parts[GLYPH_PARTS];
    for (size_t count = glyph_parts(outline, size, parts); count > 0; count--)
        glyph_embed(file, parts[count - 1], depth + 1);
}

/* Returns whether the face has a glyph for `code`, which is then embedded. */
static bool face_provides(struct canvas *canvas, const struct typeface *face, uint16_t code)
{
    HPDF_FontDef font = face ? HPDF_Doc_FindFontDef(canvas->pdf, face->name) : NULL;
    uint16_t glyph = font ? HPDF_TTFontDef_GetGlyphid(font, code) : 0;
    if (glyph)
        glyph_embed(font->attr, glyph, 0);
    return glyph != 0;
}

static HPDF_Font unicode_font(struct canvas *canvas, enum face wanted, uint16_t code)
{
    const enum face choices[] = {wanted, FACE_REGULAR, FACE_FALLBACK};
    struct typeface *face = NULL;
    for (size_t i = 0; i < COUNT(choices) && !face; i++) {
        face = face_load(canvas, choices[i]);
        face = face_provides(canvas, face, code) ? face : NULL;
    }
    canvas->lacks_glyphs |= !face;
    face = face ? face : &canvas->faces[FACE_REGULAR];
    if (!face->unicode)
        face->unicode = HPDF_GetFont(canvas->pdf, face->name, "UTF-8");
    return face->unicode;
}

static double run_set(struct canvas *canvas, HPDF_Font font, struct style style, const char *run,
                      bool draw)
{
    if (!font || !*run)
        return 0;
    if (draw) {
        HPDF_Page_SetFontAndSize(canvas->page, font, rint(style.size * UNITS_PER_POINT));
        HPDF_Page_ShowText(canvas->page, run);
    }
    return HPDF_Font_TextWidth(font, (const HPDF_BYTE *)run, strlen(run)).width * style.size / 1000;
}

/* Measures, and may draw, any text as runs of one font each. */
static double runs_set(struct canvas *canvas, struct style style, const char *text, bool draw)
{
    uint16_t codes[LINE_BYTES];
    char run[3 * LINE_BYTES + 1] = "";
    size_t count = glyphs_shape(&canvas->meanings, text, codes), length = 0;
    HPDF_Font current = NULL;
    double width = 0;
    for (size_t i = 0; i < count; i++) {
        int byte = latin_byte(canvas, codes[i]);
        HPDF_Font font =
            byte ? face_get(canvas, style.face)->latin : unicode_font(canvas, style.face, codes[i]);
        if (font != current) {
            width += run_set(canvas, current, style, run, draw);
            current = font;
            length = 0;
        }
        if (byte)
            run[length++] = (char)byte;
        else
            length += glyph_encode(codes[i], run + length);
        run[length] = '\0';
    }
    return width + run_set(canvas, current, style, run, draw);
}

void canvas_text(struct canvas *canvas, struct point at, struct style style, const char *text)
{
    if (!point_finite(at) || !*text)
        return;
    HPDF_Point start = point_place(canvas, at);
    fill_set(canvas, style.colour);
    HPDF_Page_BeginText(canvas->page);
    HPDF_Page_MoveTextPos(canvas->page, start.x, start.y);
    if (text_is_ascii(text))
        run_set(canvas, face_get(canvas, style.face)->latin, style, text, true);
    else
        runs_set(canvas, style, text, true);
    HPDF_Page_EndText(canvas->page);
}

double canvas_text_width(struct canvas *canvas, struct style style, const char *text)
{
    if (text_is_ascii(text))
        return run_set(canvas, face_get(canvas, style.face)->latin, style, text, false);
    return runs_set(canvas, style, text, false);
}

bool canvas_lacks_glyphs(const struct canvas *canvas)
{
    return canvas->lacks_glyphs;
}
