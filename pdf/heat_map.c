#include "pdf/heat_map.h"

#include "common/units.h"

#include <math.h>

enum {
    MOST_ROWS = 50,
    MOST_COLUMNS = 100,
    SHADES = 8,
    GAP = SHADES
};

#define LABEL_HEIGHT 7.0
/* In grey print no shade could be told from all the others. */
#define PEN_GAP ((struct pen){MUTED, 0.8, DOTTED})

/* Lightness falls evenly, so the order survives grey print and colour blindness. */
static const unsigned shades[] = {0xfff7d6, 0xe3f0bd, 0xb2dfb8, 0x78c6bd,     0x41a6c4,
                                  0x2380b8, 0x22539f, 0x132a6e, [GAP] = WHITE};

struct grid {
    const struct series *series;
    size_t lines_per_row, bins_per_column, row_count, column_count;
    double cells[MOST_ROWS][MOST_COLUMNS];
    double highest;
};

static size_t divide_up(size_t total, size_t parts)
{
    return (total + parts - 1) / parts;
}

static double line_mean(const struct grid *grid, size_t line, size_t column)
{
    const struct series *series = grid->series;
    size_t from = column * grid->bins_per_column, known = 0;
    double sum = 0;
    for (size_t bin = from; bin < from + grid->bins_per_column && bin < series->bin_count; bin++) {
        float value = series->mean[line * series->bin_count + bin];
        sum += isfinite(value) ? value : 0;
        known += isfinite(value) != 0;
    }
    return known ? sum / known : NAN;
}

/* Where lines share a row, it shows the one farthest from the mean of all: an average would hide
 * the one idle node among twenty. */
static void column_fill(struct grid *grid, size_t column)
{
    double lows[MOST_ROWS], highs[MOST_ROWS], sum = 0;
    size_t known = 0;
    for (size_t row = 0; row < MOST_ROWS; row++)
        lows[row] = highs[row] = NAN;
    for (size_t line = 0; line < grid->series->line_count; line++) {
        double value = line_mean(grid, line, column);
        size_t row = line / grid->lines_per_row;
        if (isnan(value))
            continue;
        lows[row] = fmin(lows[row], value);
        highs[row] = fmax(highs[row], value);
        sum += value;
        known++;
    }
    double mean = known ? sum / known : 0;
    for (size_t row = 0; row < grid->row_count; row++) {
        grid->cells[row][column] = mean - lows[row] > highs[row] - mean ? lows[row] : highs[row];
        grid->highest = fmax(grid->highest, highs[row]);
    }
}

static size_t cell_shade(const struct grid *grid, struct axis scale, size_t row, size_t column)
{
    double position = axis_position(scale, grid->cells[row][column]);
    return isnan(position) ? GAP : (size_t)fmin(SHADES - 1, position * SHADES);
}

/* One box for each run of a shade. Each reaches under those drawn after it, or viewers would show
 * hairlines between them. */
static void row_draw(const struct plot *plot, const struct grid *grid, struct axis scale,
                     size_t row)
{
    double height = plot->area.height / grid->row_count;
    double column_s = grid->bins_per_column * grid->series->bin_s;
    for (size_t from = 0, to = 0; from < grid->column_count; from = to) {
        size_t shade = cell_shade(grid, scale, row, from);
        while (to < grid->column_count && cell_shade(grid, scale, row, to) == shade)
            to++;
        double left = plot_point(plot, scale, from * column_s, 0).x;
        double right = plot_point(plot, scale, (to + 0.5) * column_s, 0).x;
        canvas_fill(plot->canvas,
                    (struct box){left, plot->area.y + row * height, right - left,
                                 height + (row + 1 < grid->row_count)},
                    shades[shade]);
        double middle = plot->area.y + (row + 0.5) * height;
        if (shade == GAP)
            canvas_line(plot->canvas, (struct point){left, middle}, (struct point){right, middle},
                        PEN_GAP);
    }
    if (row % (size_t)ceil(LABEL_HEIGHT / height - 0.01) == 0)
        plot_label(plot, LEFT, plot->area.y + (row + 0.5) * height,
                   grid->series->line_names[row * grid->lines_per_row]);
}

static void scale_draw(const struct plot *plot, struct axis scale)
{
    struct box box = {plot->area.x + plot->area.width + 6, plot->area.y + 9, 8,
                      (plot->area.height - 18) / SHADES};
    plot_label(plot, RIGHT, plot->area.y + 3, units_format(scale.high, scale.unit).text);
    plot_label(plot, RIGHT, plot->area.y + plot->area.height - 3, "0");
    for (size_t shade = SHADES; shade-- > 0;) {
        canvas_fill(plot->canvas, box, shades[shade]);
        box.y += box.height;
    }
}

bool heat_map_tells(const struct series *series, double highest)
{
    for (size_t i = series->bin_count; i < series->line_count * series->bin_count; i++) {
        float value = series->mean[i], first = series->mean[i % series->bin_count];
        if (fabsf(value - first) > highest / SHADES || (isnan(first) && !isnan(value)))
            return true;
    }
    return false;
}

void heat_map_draw(struct document *document, struct plot *plot, const struct series *series,
                   const char *noun)
{
    struct grid grid = {series, divide_up(series->line_count, MOST_ROWS),
                        divide_up(series->bin_count, MOST_COLUMNS), .highest = 0};
    grid.row_count = divide_up(series->line_count, grid.lines_per_row);
    grid.column_count = divide_up(series->bin_count, grid.bins_per_column);
    bool gaps = false;
    for (size_t column = 0; column < grid.column_count; column++) {
        column_fill(&grid, column);
        for (size_t row = 0; row < grid.row_count; row++)
            gaps |= isnan(grid.cells[row][column]);
    }

    struct phrase rows = grid.lines_per_row == 1 ? phrase("a row for each %s", noun)
                                                 : phrase("a row shows the most unusual of %zu %ss",
                                                          grid.lines_per_row, noun);
    struct legend_entry legend[] = {{rows.text, {.colour = shades[SHADES / 2]}},
                                    {"not measured", PEN_GAP}};
    plot->legend = legend;
    plot->legend_count = 1 + gaps;
    plot->height = fmin(13, grid.row_count) * LABEL_HEIGHT;
    plot_open(document, plot);
    plot->legend = NULL;

    struct axis scale = axis_linear(grid.highest, series->term.unit, 5);
    for (size_t row = 0; row < grid.row_count; row++)
        row_draw(plot, &grid, scale, row);
    scale_draw(plot, scale);
}
