/* The page that is complete in itself: verdict, use, findings, what to paste, and the job's facts.
 */
#include "pdf/parts/parts.h"

#include "pdf/facts.h"
#include "pdf/panels.h"

#include <math.h>
#include <string.h>

#define STYLE_NAME ((struct style){FACE_REGULAR, 11, INK})
#define OVERVIEW_HEAD 29.0
#define OVERVIEW_GAP 18.0

struct overview {
    struct facts job, hardware;
    double height;
};

bool figure_is(const struct report *report, const char *name, const char *text)
{
    const char *actual = report_text(report, name);
    return actual && strcmp(actual, text) == 0;
}

static bool state_is(const struct report *report, const char *state)
{
    return figure_is(report, "job.state", state);
}

static enum tone state_tone(const struct report *report)
{
    if (state_is(report, "COMPLETED"))
        return TONE_GOOD;
    bool failed = state_is(report, "FAILED") || state_is(report, "TIMEOUT") ||
                  state_is(report, "OUT_OF_MEMORY") || state_is(report, "NODE_FAIL");
    return failed ? TONE_CRITICAL : TONE_NEUTRAL;
}

/* The green tick is only for a job that ended well and was judged in full. */
static enum tone verdict_tone(const struct report *report)
{
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    enum tone tone = state_tone(report);
    bool judged =
        report_number(report, "job.complete") == 1 &&
        isfinite(report_number(report, "summary.cpu_s")) &&
        report_number(report, "job.elapsed_s") >= report_number(report, "threshold.min_job_s");
    if (tone == TONE_GOOD && report_number(report, "job.failed_steps") > 0)
        tone = TONE_WARNING;
    else if (tone == TONE_GOOD && !judged)
        tone = TONE_NEUTRAL;
    for (size_t i = 0; i < count; i++) {
        enum tone found = tone_of_severity(findings[i].severity);
        tone = found < tone && found != TONE_HINT ? found : tone;
    }
    return tone;
}

/* Returns the width that it took at the right of `line`. */
static double state_draw(struct canvas *canvas, const struct report *report, struct box line)
{
    const char *state = report_text(report, "job.state");
    double code = report_number(report, "job.exit_code");
    if (!state)
        return 0;
    struct phrase text = state_is(report, "FAILED") && code > 0
                             ? phrase("%s, exit code %.0f", state, code)
                             : phrase("%s", state);
    struct style style = {FACE_BOLD, 8.5, WHITE};
    double width = fmin(line.width / 2, canvas_text_width(canvas, style, text.text) + 16);
    struct box box = {line.x + line.width - width, line.y + 3.5, width, 16};
    canvas_fill(canvas, box, tone_colour(state_tone(report)));
    typeset_line(canvas, box, style, CENTRE, text.text);
    return width;
}

static void masthead_draw(struct document *document, const struct report *report)
{
    struct canvas *canvas = document->canvas;
    const char *id = report_text(report, "job.id"), *name = report_text(report, "job.name");
    struct box line = document_take(document, typeset_leading(STYLE_TITLE));
    canvas_bookmark(canvas, "Summary", 0, false);
    line.width -= state_draw(canvas, report, line) + 10;
    double used =
        typeset_line(canvas, line, STYLE_TITLE, LEFT, phrase("Job %s", id ? id : "").text);

    line = (struct box){line.x + used + 12, line.y + 2.1, line.width - used - 12, line.height};
    if (name && canvas_text_width(canvas, STYLE_NAME, name) <= line.width) {
        typeset_line(canvas, line, STYLE_NAME, LEFT, name);
    } else if (name) {
        struct style style = STYLE_NAME;
        if (typeset_height(canvas, document->body.width, style, name) > 2 * typeset_leading(style))
            style.size = STYLE_CELL.size;
        double height = fmin(typeset_height(canvas, document->body.width, style, name),
                             5 * typeset_leading(style));
        typeset_block(canvas, document_take(document, height), style, LEFT, name);
    }
    document_take(document, 7);
}

static void overview_gather(struct overview *overview, struct document *document,
                            const struct report *report)
{
    facts_gather(&overview->job, report,
                 NAMES("job.user", "job.account", "job.cluster", "job.partition", "job.nodes",
                       "job.node_list", "job.cpus", "job.tasks", "job.cpus_per_task", "gpu.count",
                       "job.submit_time", "job.start_time", "job.end_time", "job.queue_s",
                       "job.time_limit_s", "job.elapsed_s", "summary.core_hours",
                       "energy.total_kwh", "job.exit_code"));
    for (const char *const *name = NAMES("job.signal", "job.suspended_s", "job.restart_count");
         *name; name++)
        if (report_number(report, *name) > 0)
            facts_add(&overview->job, report_figure(report, *name));
    facts_gather(&overview->hardware, report,
                 NAMES("hardware.cpu_model", "hardware.sockets", "hardware.cores_per_socket",
                       "hardware.threads_per_core", "hardware.l3_bytes", "hardware.memory_bytes",
                       "gpu.model"));
    if (report_number(report, "hardware.kinds") > 1)
        facts_gather(&overview->hardware, report, NAMES("hardware.kinds"));
    double third = (document->body.width - 2 * OVERVIEW_GAP) / 3;
    overview->height = fmax(
        facts_set(document, (struct box){.width = 2 * third + OVERVIEW_GAP}, &overview->job, 2),
        facts_set(document, (struct box){.width = third}, &overview->hardware, 1));
}

static void overview_column_draw(struct document *document, struct box box, const char *title,
                                 const struct facts *facts, size_t columns)
{
    if (facts->count == 0)
        return;
    typeset_line(document->canvas, (struct box){box.x, box.y + 12, box.width, 14}, STYLE_HEADING,
                 LEFT, title);
    document_topic(document, title);
    box.y += OVERVIEW_HEAD;
    facts_set(document, box, facts, columns);
}

static void overview_draw(struct document *document, const struct overview *overview)
{
    struct box box = document_take(document, OVERVIEW_HEAD + overview->height);
    double third = (box.width - 2 * OVERVIEW_GAP) / 3;
    box.width = 2 * third + OVERVIEW_GAP;
    overview_column_draw(document, box, "The job", &overview->job, 2);
    box = (struct box){box.x + box.width + OVERVIEW_GAP, box.y, third, box.height};
    overview_column_draw(document, box, "Each node’s hardware", &overview->hardware, 1);
}

void first_page_draw(struct document *document, struct report *report)
{
    size_t option_count;
    const char *const *options = report_suggestions(report, &option_count);
    struct overview overview = {0};
    overview_gather(&overview, document, report);

    masthead_draw(document, report);
    verdict_draw(document, verdict_tone(report), report_verdict(report));
    usage_draw(document, report);
    size_t shown = findings_draw(document, report,
                                 document_room(document) - options_height(option_count) -
                                     OVERVIEW_HEAD - overview.height - 1);
    options_draw(document, options, option_count, report_number(report, "job.array_job_id"));
    overview_draw(document, &overview);
    findings_continue(document, report, shown);
}
