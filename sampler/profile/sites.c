#include "sampler/profile/sites.h"

#include "common/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is smaller than these shares of the step's time gets no row of its own. */
#define FUNCTION_SHARE_LEAST 0.002
#define LIBRARY_SHARE_LEAST 0.0005

static int site_compare(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    if (a->file != b->file)
        return a->file - b->file;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->class - b->class;
}

/* Joins equal sites, and neighbours that together have under `light_s`. One of the two stands for
 * both, chosen by weight, so that on average each function keeps its time. */
static void sites_join(struct sites *sites, double light_s)
{
    struct site *last = sites->items;
    for (const struct site *site = last + 1; site < sites->items + sites->count; site++) {
        double both_s = last->cpu_s + site->cpu_s;
        if (both_s >= light_s && site_compare(last, site) != 0) {
            *++last = *site;
            continue;
        }
        if (light_s > 0 && erand48(sites->random) * both_s < site->cpu_s)
            *last = *site;
        last->cpu_s = both_s;
    }
    sites->count = (size_t)(last - sites->items) + 1;
}

void sites_add(struct sites *sites, const struct recent *recent)
{
    if (!recent->count)
        return;
    struct site *items = reallocarray(sites->items, sites->count + recent->count, sizeof *items);
    if (!items)
        return;
    sites->items = items;
    for (const struct sample *sample = recent->items; sample < recent->items + recent->count;
         sample++) {
        items[sites->count++] =
            (struct site){sample->place.offset, sample->place.file, sample->class, sample->user_s};
        sites->cpu_s += sample->user_s;
    }
    qsort(items, sites->count, sizeof *items, site_compare);
    sites_join(sites, 0);
    for (int round = 1; sites->count > SITES_MOST; round++)
        sites_join(sites, round * sites->cpu_s / SITES_MOST);
}

/* `function` is NULL for the rest of a library. */
static void row_add(struct rows *rows, const char *path, const struct code_range *function,
                    const struct vectors *vectors, enum code_class class, double cpu_s)
{
    char library[128];
    rows_text(rows, plain_copy(library, sizeof library, basename(path)));
    rows_text(rows, function ? function->name : NULL);
    rows_text(rows, class_name(class));
    rows_text(rows, function ? function->location : NULL);
    rows_number(rows, cpu_s);
    rows_number(rows, vectors->scalar_share);
    rows_number(rows, vectors->vector_bits);
    rows_number(rows, vectors->float_share);
}

/* Adds rows for the classes that have `least_s`, and moves the other times to `rest_s`. */
static void classes_add(struct rows *rows, const struct code_file *file,
                        const struct code_range *function, const double cpu_s[CLASS_COUNT],
                        double least_s, double rest_s[CLASS_COUNT])
{
    for (int class = 0; class < CLASS_COUNT; class ++) {
        if (cpu_s[class] >= least_s)
            row_add(rows, file->path, function, function ? &function->vectors : &file->vectors,
                    class, cpu_s[class]);
        else
            rest_s[class] += cpu_s[class];
    }
}

/* Adds the rows of the file that `site` is the first of, and returns the next file's first. */
static const struct site *file_add(const struct sites *sites, const struct site *site,
                                   const struct code *code, struct rows *rows,
                                   double other_s[CLASS_COUNT])
{
    const struct site *end = site;
    while (end < sites->items + sites->count && end->file == site->file)
        end++;
    const struct code_file *file = &code->files[site->file];
    double rest_s[CLASS_COUNT] = {0};
    while (site < end) {
        const struct code_range *function = code_ranges_find(&file->functions, site->offset);
        if (!function) {
            rest_s[site->class] += site->cpu_s;
            site++;
            continue;
        }
        double cpu_s[CLASS_COUNT] = {0};
        for (; site < end && site->offset < function->end; site++)
            cpu_s[site->class] += site->cpu_s;
        classes_add(rows, file, function, cpu_s, sites->cpu_s * FUNCTION_SHARE_LEAST, rest_s);
    }
    classes_add(rows, file, NULL, rest_s, sites->cpu_s * LIBRARY_SHARE_LEAST, other_s);
    return end;
}

void sites_rows(const struct sites *sites, const struct code *code, struct rows *rows)
{
    if (sites->cpu_s <= 0)
        return;
    rows_begin(rows, "hotspot",
               "library,function,class,location,cpu_s,scalar_share,vector_bits,float_share");
    double other_s[CLASS_COUNT] = {0};
    for (const struct site *site = sites->items; site < sites->items + sites->count;)
        site = file_add(sites, site, code, rows, other_s);
    for (int class = 0; class < CLASS_COUNT; class ++)
        if (other_s[class] > 0)
            row_add(rows, "[other]", NULL, &(struct vectors){NAN, NAN, NAN}, class, other_s[class]);
}

void sites_free(struct sites *sites)
{
    free(sites->items);
    *sites = (struct sites){0};
}
