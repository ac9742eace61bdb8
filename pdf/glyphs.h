/* Turns a line of text into the glyphs to draw from left to right, and records which characters
 * they stand for, so that what is copied from the page is what was written. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    LINE_BYTES = 1024, /* more is cut off */
    GLYPH_PARTS = 16,
    GLYPH_BYTES = 10 + 16 * GLYPH_PARTS
};

/* libharu draws only 16-bit codes. A character beyond them borrows the code of a surrogate, which
 * no font has a glyph for. */
struct glyph_meaning {
    uint16_t code;
    uint32_t characters[2];
};

/* Starts zeroed; the owner frees `items`. */
struct glyph_meanings {
    struct glyph_meaning *items;
    size_t count, borrowed;
};

/* Fills `codes` and returns their number. Orders right-to-left scripts and joins Arabic. */
size_t glyphs_shape(struct glyph_meanings *meanings, const char *text, uint16_t codes[LINE_BYTES]);

/* Writes `code` as UTF-8, without an end mark, and returns its length: at most 3. */
size_t glyph_encode(uint16_t code, char *out);

/* Gives the glyphs of which a TrueType glyph is composed, from the start of its `outline`, and
 * returns how many. */
size_t glyph_parts(const unsigned char *outline, size_t size, uint16_t parts[GLYPH_PARTS]);

/* The meanings as a PDF ToUnicode map, which the caller frees; NULL without memory. */
char *glyphs_unicode_map(const struct glyph_meanings *meanings);
