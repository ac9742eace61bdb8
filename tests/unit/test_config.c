#include "common/array.h"
#include "common/config.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct config *must_open(const char *text)
{
    struct error error = {""};
    struct config *config = config_open(unit_write("site.conf", text), &error);
    ck_assert_msg(config, "%s", error.text);
    return config;
}

static const char *const spellings[] = {
    "# ours\r[site]\rname =\u00a0\"Big\u00a0Iron\"\r[sampler]\rinterval = 2.5\rhotspots = no\r"
    "[pdf]\rpaper = \"letter\"\r",
    "[site]\nname = Big Iron\n[sampler]\ninterval = 2.5\nhotspots = no\n[pdf]\npaper = letter\n",
    "[site]\r\nname = Big Iron\r\n[sampler]\r\ninterval = 2.5\r\nhotspots = no\r\n"
    "[pdf]\r\npaper = letter",
    "\xef\xbb\xbf[site]\nname=Big Iron\n[sampler]\ninterval=2.5\nhotspots=0\n[pdf]\npaper=letter\n",
    "[SITE]\nName = Big Iron\n[Sampler]\nINTERVAL = 2.5\nHotSpots = OFF\n[PDF]\nPaper = Letter\n",
    " [ site ] \n  name\t=  Big Iron \n\t[sampler]\ninterval = 2.5\n   hotspots = no\n \n"
    " [pdf]\n paper = letter\n",
    "[site] # us\nname = Big\n  # why\n  Iron ; so\n[sampler]\ninterval = 9\ninterval = 2.5 # s\n"
    "hotspots = false\n[pdf]\npaper =\n  letter\n",
};

START_TEST(spellings_of_one_file_mean_the_same)
{
    struct config *config = must_open(spellings[_i]);
    ck_assert_str_eq(config_text(config, "site", "name"), "Big Iron");
    ck_assert_double_eq(config_number(config, "sampler", "interval"), 2.5);
    ck_assert(!config_flag(config, "sampler", "hotspots"));
    ck_assert_str_eq(config_text(config, "pdf", "paper"), "letter");
    config_close(config);
}

#define FIFTY "01234567890123456789012345678901234567890123456789"
static const char *const faults[][2] = {
    {"[site]\n\nnmae = x\n", ":3: unknown key 'nmae' in [site]"},
    {"[stie]\nname = x\n", ":2: 'name' is in the unknown section [stie]"},
    {"name = x\n", ":1: 'name' stands before any [section]"},
    {"[sampler]\ninterval = 0,5\n", ":2: interval: '0,5' has a comma"},
    {"[sampler]\ninterval = 0.01\n", ":2: interval: 0.01 is not from 0.1 to 3600"},
    {"[sampler]\nhotspots = maybe\n", ":2: hotspots: 'maybe' is neither yes nor no"},
    {"[output]\nformats = pdf, doc\n", ":2: formats: 'doc' is not one of pdf, txt, sqlite"},
    {"[output]\nmin_length = 5 min\n", ":2: min_length: '5 min' is not a time"},
    {"[output]\nspool = here\n", ":2: spool: 'here' is not an absolute path"},
    {"[partition]\nmemory = 4G\n", ":2: the heading above must read [partition NAME]"},
    {"[site]\nname\n", ":2: expected `key = value`"},
    {"[site] name = x\n", ":1: expected [section] alone"},
    {"[site]\nname = " FIFTY FIFTY FIFTY FIFTY "\n", ":2: the line is longer than"},
    {"[rule " FIFTY "]\ntext = x\n", ":1: the heading is longer than"},
};

START_TEST(a_fault_is_named_with_its_file_and_line)
{
    struct error error = {""};
    char expected[512];
    const char *path = unit_write("site.conf", faults[_i][0]);
    ck_assert_ptr_null(config_open(path, &error));
    error.text[snprintf(expected, sizeof expected, "%s%s", path, faults[_i][1])] = '\0';
    ck_assert_str_eq(error.text, expected);
}

START_TEST(prose_keeps_its_punctuation)
{
    struct config *config = must_open("#" FIFTY FIFTY FIFTY FIFTY FIFTY "\n"
                                      "[rule Mine]\nadvice = One; two: add\n"
                                      "    #SBATCH --mem=4G\n    a.b = 1\n");
    size_t count;
    const struct setting *setting = config_settings(config, &count);
    ck_assert_uint_eq(count, 1);
    ck_assert_str_eq(setting->name, "Mine");
    ck_assert_str_eq(setting->value, "One; two: add #SBATCH --mem=4G a.b = 1");
    ck_assert_int_eq(setting->line, 3);
    config_close(config);
}

START_TEST(what_is_not_set_has_its_default)
{
    struct config *config = must_open("[output]\nformats =\narray_formats = SQLite\n");
    ck_assert(config_lists(config, "output", "formats", "pdf"));
    ck_assert(config_lists(config, "output", "array_formats", "sqlite"));
    ck_assert(!config_lists(config, "output", "array_formats", "pdf"));
    ck_assert_double_eq(config_number(NULL, "output", "min_length"), 300);
    ck_assert_double_nan(config_number(config, "energy", "price_per_kwh"));
    ck_assert_ptr_null(config_text(config, "output", "archive"));
    config_close(config);
}

START_TEST(the_shipped_file_shows_the_true_defaults)
{
    char *text = NULL, line[256];
    size_t size;
    FILE *in = fopen("etc/profit.conf", "r"), *out = open_memstream(&text, &size);
    while (fgets(line, sizeof line, in))
        fputs(line + (line[0] == '#' && line[1] > ' '), out);
    fclose(in);
    fclose(out);
    struct config *config = must_open(text);
    size_t count;
    const struct setting *settings = config_settings(config, &count);
    ck_assert_uint_gt(count, 15);
    for (const struct setting *s = settings; s < settings + count; s++) {
        const char *fallback = config_text(NULL, s->section, s->key);
        bool example = *s->name || strstr("filesystems thresholds", s->section);
        if (!example)
            ck_assert_str_eq(s->value, fallback ? fallback : "");
    }
    config_close(config);
    free(text);
}

START_TEST(a_named_file_must_exist)
{
    struct error error;
    setenv("PROFIT_CONFIG", unit_path("absent.conf"), 1);
    ck_assert_ptr_null(config_open(NULL, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "absent.conf: No such file"));
}

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, spellings_of_one_file_mean_the_same, 0, COUNT(spellings));
    tcase_add_loop_test(tests, a_fault_is_named_with_its_file_and_line, 0, COUNT(faults));
    tcase_add_test(tests, prose_keeps_its_punctuation);
    tcase_add_test(tests, what_is_not_set_has_its_default);
    tcase_add_test(tests, the_shipped_file_shows_the_true_defaults);
    tcase_add_test(tests, a_named_file_must_exist);
}
