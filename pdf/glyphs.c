#include "pdf/glyphs.h"

#include "common/array.h"
#include "common/plain.h"

#include <fribidi.h>
#include <string.h>

enum {
    FIRST_SURROGATE = 0xd800,
    SURROGATES = 0x800,
    REPLACEMENT = 0xfffd,
    MAP_BLOCK = 100 /* entries, at most, by the CMap specification */
};

static uint16_t meaning_record(struct glyph_meanings *meanings, uint32_t shown, uint32_t first,
                               uint32_t second)
{
    for (size_t i = 0; i < meanings->count; i++) {
        const struct glyph_meaning *known = &meanings->items[i];
        if (shown > UINT16_MAX ? known->characters[0] == shown : known->code == shown)
            return known->code;
    }
    if (shown > UINT16_MAX && meanings->borrowed == SURROGATES)
        return meaning_record(meanings, REPLACEMENT, REPLACEMENT, 0);
    if (shown > UINT16_MAX)
        shown = FIRST_SURROGATE + meanings->borrowed++;
    struct glyph_meaning *added = ARRAY_APPEND(meanings->items, meanings->count);
    if (added)
        *added = (struct glyph_meaning){shown, {first, second}};
    return shown;
}

size_t glyphs_shape(struct glyph_meanings *meanings, const char *text, uint16_t codes[LINE_BYTES])
{
    char plain[LINE_BYTES];
    FriBidiChar logical[LINE_BYTES], visual[LINE_BYTES];
    FriBidiStrIndex origin[LINE_BYTES];
    FriBidiParType direction = FRIBIDI_PAR_ON;
    plain_copy(plain, sizeof plain, text);
    int length = fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, plain, strlen(plain), logical);
    if (!fribidi_log2vis(logical, length, &direction, visual, NULL, origin, NULL))
        return 0;

    size_t count = 0;
    for (int i = 0; i < length; i++) {
        if (visual[i] == FRIBIDI_CHAR_FILL)
            continue;
        /* A mirrored bracket keeps its shape's meaning; a ligature leaves a filler beside it. */
        uint32_t meant = visual[i] >= 0xfb50 ? logical[origin[i]] : visual[i];
        int ligature = i + 1 < length && visual[i + 1] == FRIBIDI_CHAR_FILL;
        codes[count++] =
            meaning_record(meanings, visual[i], meant, ligature ? logical[origin[i + 1]] : 0);
    }
    return count;
}

size_t glyph_encode(uint16_t code, char *out)
{
    FriBidiChar character = code;
    char bytes[8];
    size_t length = fribidi_unicode_to_charset(FRIBIDI_CHAR_SET_UTF8, &character, 1, bytes);
    memcpy(out, bytes, length);
    return length;
}

size_t glyph_parts(const unsigned char *outline, size_t size, uint16_t parts[GLYPH_PARTS])
{
    /* The flags of a part, by OpenType's "glyf" table. A negative count of contours, the outline's
     * first field, marks a composite. */
    enum {
        WIDE = 1,
        SCALE = 8,
        MORE = 32,
        TWO_SCALES = 64,
        MATRIX = 128
    };
    size_t count = 0;
    unsigned flags = size > 0 && outline[0] >= 0x80 ? MORE : 0;
    for (size_t at = 10; flags & MORE && at + 4 <= size && count < GLYPH_PARTS;) {
        flags = outline[at + 1];
        parts[count++] = outline[at + 2] << 8 | outline[at + 3];
        at += (flags & WIDE ? 8 : 6) + (flags & SCALE        ? 2
                                        : flags & TWO_SCALES ? 4
                                        : flags & MATRIX     ? 8
                                                             : 0);
    }
    return count;
}

static void utf16_print(FILE *out, uint32_t character)
{
    if (character > UINT16_MAX)
        fprintf(out, "%04X%04X", 0xd7c0 + (character >> 10), 0xdc00 + (character & 0x3ff));
    else if (character)
        fprintf(out, "%04X", character);
}

char *glyphs_unicode_map(const struct glyph_meanings *meanings)
{
    char *map = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&map, &size);
    if (!out)
        return NULL;
    fputs("/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
          "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
          "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
          "1 begincodespacerange <0000> <FFFF> endcodespacerange\n",
          out);
    for (size_t first = 0; first < meanings->count; first += MAP_BLOCK) {
        size_t count = meanings->count - first < MAP_BLOCK ? meanings->count - first : MAP_BLOCK;
        fprintf(out, "%zu beginbfchar\n", count);
        for (size_t i = first; i < first + count; i++) {
            fprintf(out, "<%04X> <", meanings->items[i].code);
            utf16_print(out, meanings->items[i].characters[0]);
            utf16_print(out, meanings->items[i].characters[1]);
            fputs(">\n", out);
        }
        fputs("endbfchar\n", out);
    }
    fputs("endcmap CMapName currentdict /CMap defineresource pop end end\n", out);
    fclose(out);
    return map;
}
