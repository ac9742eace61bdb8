/* One screen of `profit watch`. */
#include "common/array.h"
#include "text/sections.h"
#include "text/stretch.h"
#include "text/text.h"

#include <math.h>

enum {
    TREND_COLUMNS = 34,
    MOST_FINDINGS = 4
};

/* How the lines of a series, one for each node or GPU, become one. */
enum joining {
    JOIN_MEAN,
    JOIN_SUM,
    JOIN_MOST
};

static const struct trend {
    const char *series, *label;
    enum joining joining;
    bool always; /* shown also where it is zero throughout */
} trends[] = {
    {"cpu_use", "CPU use", JOIN_MEAN, true}, {"memory", "Memory of a node", JOIN_MOST, true},
    {"gpu_use", "GPU use", JOIN_MEAN, true}, {"read", "Read", JOIN_SUM, false},
    {"write", "Written", JOIN_SUM, false},   {"net_rx", "Received (node-wide)", JOIN_SUM, false},
};

static double lines_join(const struct series *series, enum joining joining, double from_s,
                         double to_s)
{
    double sum = 0, most = NAN, known = 0;
    for (size_t line = 0; line < series->line_count; line++) {
        double mean = stretch_mean(series, line, from_s, to_s);
        most = fmax(most, mean);
        known += !isnan(mean);
        sum += isnan(mean) ? 0 : mean;
    }
    if (joining == JOIN_MOST || known == 0)
        return most;
    return joining == JOIN_SUM ? sum : sum / known;
}

static void trend_write(const struct page *page, const struct trend *trend,
                        const struct series *series)
{
    static const char *const levels[] = {"\u2581", "\u2582", "\u2583", "\u2584",
                                         "\u2585", "\u2586", "\u2587", "\u2588"};
    size_t count = series->bin_count < TREND_COLUMNS ? series->bin_count : TREND_COLUMNS;
    double step_s = series->bin_s * (double)series->bin_count / (double)count;
    double values[TREND_COLUMNS], most = 0, latest = NAN;
    for (size_t i = 0; i < count; i++) {
        values[i] =
            lines_join(series, trend->joining, (double)i * step_s, (double)(i + 1) * step_s);
        most = fmax(most, values[i]);
    }
    for (size_t bin = series->bin_count; bin > 0 && isnan(latest); bin--)
        latest = lines_join(series, trend->joining, (double)(bin - 1) * series->bin_s,
                            (double)bin * series->bin_s);
    if (most == 0 && !trend->always)
        return;
    double top = trend->joining == JOIN_MEAN || most == 0 ? 1 : most;
    fprintf(page->out, "  %-*s ", LABEL_COLUMNS, trend->label);
    for (size_t i = 0; i < count; i++) {
        double level = fmin(fmax(round(values[i] / top * 7), 0), 7);
        page_styled(page, STYLE_CYAN, isnan(values[i]) ? " " : levels[(size_t)level]);
    }
    fprintf(page->out, "%*s  last %.12s\n", (int)(TREND_COLUMNS - count), "",
            units_format(latest, series->term.unit).text);
}

void text_write_live(struct report *report, bool colour, FILE *out)
{
    const struct page page = {out, colour};
    const char *state = report_text(report, "job.state");
    section_title(&page, report, "Job");
    page_wrapf(&page, STYLE_PLAIN, "", "%s, measured until %s", state ? state : "State unknown",
               figure_show(report, "job.end_time").text);
    page_heading(&page, "Used so far");
    section_usage(&page, report);
    page_heading(&page, "Since the start");
    for (size_t i = 0; i < COUNT(trends); i++) {
        const struct series *series = report_series(report, trends[i].series);
        if (series && series->bin_count)
            trend_write(&page, &trends[i], series);
    }
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    page_heading(&page, "Findings so far");
    if (!count)
        page_wrap(&page, STYLE_PLAIN, "  ", report_verdict(report));
    for (size_t i = 0; i < count && i < MOST_FINDINGS; i++)
        page_wrapf(&page, severity_style(findings[i].severity), "  - ", "%s: %s",
                   findings[i].severity, findings[i].text);
    if (count > MOST_FINDINGS)
        page_wrapf(&page, STYLE_PLAIN, "  - ", "%zu more in `profit report`",
                   count - MOST_FINDINGS);
}
