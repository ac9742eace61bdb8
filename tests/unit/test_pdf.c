#include "tests/unit/unit.h"

#include "common/array.h"
#include "common/units.h"
#include "pdf/glyphs.h"
#include "pdf/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    double highest;
    const char *unit, *ticks;
} scales[] = {
    {1, "share", "0%,25%,50%,75%,100%,"},
    {1.0000001, "share", "0%,25%,50%,75%,100%,"},
    {0x1p30 * 5.3, "bytes", "0 B,2 GiB,4 GiB,6 GiB,"},
    {0x1p20 * 1000, "bytes", "0 B,256 MiB,512 MiB,768 MiB,1 GiB,"},
    {1.5, "count", "0,1,2,"},
    {130, "W", "0 W,50 W,100 W,150 W,"},
    {NAN, "count", "0,1,"},
};

static struct phrase ticks_print(struct axis axis)
{
    struct phrase all = {""};
    for (size_t i = 0; i < axis_tick_count(axis); i++)
        all = phrase("%s%s,", all.text, units_format(axis_tick(axis, i), axis.unit).text);
    return all;
}

START_TEST(ticks_are_round_in_their_printed_unit)
{
    struct phrase ticks = ticks_print(axis_linear(scales[_i].highest, scales[_i].unit, 4));
    ck_assert_str_eq(ticks.text, scales[_i].ticks);
}
END_TEST

START_TEST(time_is_ticked_by_the_clock)
{
    struct phrase ticks = ticks_print(axis_time(5000));
    ck_assert_str_eq(ticks.text, "0 s,15 min,30 min,45 min,1 h,1 h 15 min,");
}
END_TEST

START_TEST(thinning_keeps_peaks_dips_and_gaps)
{
    static float mean[10 * TRACE_COLUMNS], peak[COUNT(mean)];
    for (size_t i = 0; i < COUNT(mean); i++)
        mean[i] = peak[i] = i / 10 == 7 ? NAN : 5;
    peak[33] = 90;
    mean[55] = 0;
    struct series series = {.line_count = 1, COUNT(mean), 2, NULL, mean, peak, NAN};
    struct trace trace;
    trace_make(&trace, &series, 0, 1);
    ck_assert_uint_eq(trace.count, TRACE_COLUMNS);
    ck_assert_double_eq(trace.column_s, 20);
    ck_assert_double_eq(trace.high[3], 90);
    ck_assert_double_eq(trace.highest, 90);
    ck_assert_double_eq(trace.low[5], 0);
    ck_assert_double_eq(trace.mean[5], 4.5);
    ck_assert_double_nan(trace.mean[7]);
}
END_TEST

START_TEST(arabic_is_joined_from_the_right_and_keeps_its_meaning)
{
    struct glyph_meanings meanings = {0};
    uint16_t codes[LINE_BYTES];
    /* beh and teh: the initial form of the one comes right of the final form of the other */
    ck_assert_uint_eq(glyphs_shape(&meanings, "\u0628\u062a", codes), 2);
    ck_assert_uint_eq(codes[0], 0xfe96);
    ck_assert_uint_eq(codes[1], 0xfe91);
    char *map = glyphs_unicode_map(&meanings);
    ck_assert_ptr_nonnull(strstr(map, "<FE91> <0628>"));
    free(map);
    free(meanings.items);
}
END_TEST

START_TEST(a_composite_glyph_names_its_parts)
{
    /* Two parts: one with wide offsets and a scale, one with narrow offsets. */
    const unsigned char outline[] = {
        0xff, 0xff, [10] = 0, 0x29, 0xab, 0xcd, [20] = 0, 0, 0, 7, 0, 0};
    uint16_t parts[GLYPH_PARTS];
    ck_assert_uint_eq(glyph_parts(outline, sizeof outline, parts), 2);
    ck_assert_uint_eq(parts[0], 0xabcd);
    ck_assert_uint_eq(parts[1], 7);
    ck_assert_uint_eq(glyph_parts(outline, 22, parts), 1);
}
END_TEST

START_TEST(what_is_not_finite_or_not_text_does_not_spoil_the_file)
{
    struct document document;
    struct error error;
    ck_assert_int_eq(document_open(&document, NULL, &error), 0);
    struct box box = document_take(&document, 100);
    struct point points[] = {{NAN, 1}, {5, 5}, {INFINITY, 2}, {1e300, -1e300}, {9, NAN}};
    canvas_polyline(document.canvas, points, COUNT(points), PEN_RULE);
    canvas_polygon(document.canvas, points, 1, INK);
    canvas_fill(document.canvas, (struct box){NAN, 0, 5, 5}, INK);
    canvas_dot(document.canvas, points[0], 3, INK);
    typeset_block(document.canvas, box, STYLE_BODY, LEFT, "\xf0\x9f \xc3 \x80\x80\n\xed\xa0\x80");
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    ck_assert_int_eq(document_finish(&document, "\xff", out, &error), 0);
    fclose(out);
    ck_assert_mem_eq(bytes, "%PDF-", 5);
    ck_assert_ptr_nonnull(memmem(bytes + size - 8, 8, "%%EOF", 5));
    free(bytes);
}
END_TEST

START_TEST(text_wraps_and_shortens_within_its_width)
{
    struct document document;
    struct error error;
    ck_assert_int_eq(document_open(&document, NULL, &error), 0);
    struct canvas *canvas = document.canvas;
    struct box box = document_take(&document, 100);
    box.width = canvas_text_width(canvas, STYLE_BODY, "ёж ёж");
    ck_assert_double_eq_tol(typeset_height(canvas, box.width, STYLE_BODY, "ёж ёж ёж ёж ёж"),
                            3 * typeset_leading(STYLE_BODY), 1e-6);
    ck_assert_double_le(typeset_line(canvas, box, STYLE_BODY, LEFT, "ёж ёж ёж"), box.width + 0.1);
    canvas_close(canvas);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, ticks_are_round_in_their_printed_unit, 0, COUNT(scales));
    tcase_add_test(tests, time_is_ticked_by_the_clock);
    tcase_add_test(tests, thinning_keeps_peaks_dips_and_gaps);
    tcase_add_test(tests, arabic_is_joined_from_the_right_and_keeps_its_meaning);
    tcase_add_test(tests, a_composite_glyph_names_its_parts);
    tcase_add_test(tests, what_is_not_finite_or_not_text_does_not_spoil_the_file);
    tcase_add_test(tests, text_wraps_and_shortens_within_its_width);
}
