/* profit explain: the rules, and the guidance behind one. */
#include "analysis/rules.h"
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "text/page.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: profit explain [RULE | FIGURE]\n"
    "\n"
    "Lists the rules by which jobs are judged, with this site's changes. Given a\n"
    "finding's id, says what lies behind it and what to do. Given a figure's name,\n"
    "says what it means.\n"
    "\n"
    "Example:\n"
    "  profit explain serial-job\n";

static void rules_list(const struct page *page, const struct rules *rules)
{
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        char lead[PAGE_COLUMNS / 2];
        snprintf(lead, sizeof lead, "%-19s %-9s", rule->id,
                 rule->enabled ? rule_severity(rule) : "off");
        page_wrap(page, STYLE_PLAIN, lead,
                  *rule_text(rule, RULE_ABOUT) ? rule_text(rule, RULE_ABOUT)
                                               : "A rule of this site.");
    }
    fputs("\nFor the guidance behind one: profit explain RULE\n", page->out);
}

/* "\n" parts paragraphs. */
static void guidance_write(const struct page *page, const char *text)
{
    while (*(text += strspn(text, " "))) {
        const char *end = strstr(text, "\\n");
        int length = end ? (int)(end - text) : (int)strlen(text);
        fputc('\n', page->out);
        page_wrapf(page, STYLE_PLAIN, "", "%.*s", length, text);
        text += length + (end ? 2 : 0);
    }
}

static void rule_explain(const struct page *page, const struct rules *rules,
                         const struct rule *rule)
{
    page_wrapf(page, STYLE_BOLD, "", "%s (%s)", rule->id,
               rule->enabled ? rule_severity(rule) : "switched off at this site");
    if (*rule_text(rule, RULE_ABOUT))
        page_wrap(page, STYLE_PLAIN, "", rule_text(rule, RULE_ABOUT));
    guidance_write(page, rule_text(rule, RULE_GUIDANCE));
    page_heading(page, "Fires when");
    page_wrap(page, STYLE_PLAIN, "  ", rule_text(rule, RULE_CONDITION));
    for (size_t i = 0; i < rules->fact_count; i++) {
        const struct site_fact *fact = &rules->facts[i];
        const struct term *term =
            fact->variable < 0 ? NULL : &rules->catalog.variables[fact->variable];
        if (term && rule_uses(rule, term->name))
            page_wrapf(page, STYLE_DIM, "  ", "%s is %s%s%s", term->name,
                       units_format(fact->number, term->unit).text,
                       *fact->setting->name ? " in the partition " : "", fact->setting->name);
    }
}

static int explain(const struct page *page, const struct rules *rules, const char *name,
                   struct error *error)
{
    const struct rule *rule = rules_find(rules, name);
    int variable = catalog_variable(&rules->catalog, name, strlen(name));
    if (rule) {
        rule_explain(page, rules, rule);
    } else if (variable >= 0 && (size_t)variable < rules->catalog.figure_count) {
        const struct term *term = &rules->catalog.variables[variable];
        page_wrapf(page, STYLE_BOLD, "", "%s: %s (%s%s)", term->name, term->label, term->unit,
                   term->node_wide ? ", node-wide" : "");
        page_wrap(page, STYLE_PLAIN, "", term->meaning);
    } else {
        error_set(error, "there is no rule or figure '%s'; `profit explain` lists the rules", name);
        return EXIT_USAGE;
    }
    return 0;
}

int explain_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        return 0;
    }
    if (option != -1)
        return cli_bad_option(option, argv, error);
    if (argc - optind > 1) {
        error_set(error, "give one rule at most");
        return EXIT_USAGE;
    }
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    const struct page page = {stdout, output_wants_colour(stdout)};
    int status = 0;
    if (optind < argc)
        status = explain(&page, judge.rules, argv[optind], error);
    else
        rules_list(&page, judge.rules);
    judge_close(&judge);
    return status;
}
