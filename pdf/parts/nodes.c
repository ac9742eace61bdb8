/* Totals of the nodes and of their devices: how they vary, and a row for each where they are few.
 */
#include "pdf/parts/parts.h"

#include "common/units.h"
#include "pdf/facts.h"
#include "pdf/listing.h"

#include <math.h>

enum {
    MOST_LISTED = 16
};

static const char *const node_metrics[] = {
    "cpu_use",
    "cpu_user_s",
    "cpu_system_s",
    "idle_s",
    "io_wait_s",
    "run_wait_s",
    "load",
    "memory_peak_bytes",
    "memory_mean_bytes",
    "swap_peak_bytes",
    "read_bytes",
    "write_bytes",
    "read_calls",
    "write_calls",
    "rx_peak_bytes_per_s",
    "tx_peak_bytes_per_s",
    NULL,
};

/* One node has no distribution. */
static void totals_draw(struct document *document, const struct table *nodes)
{
    struct facts facts = {0};
    for (const char *const *name = node_metrics; *name; name++) {
        const struct term *term = listing_column(nodes, *name);
        if (term)
            facts_add(&facts, &(struct figure){*term, table_cell(nodes, 0, *name)});
    }
    document_section(document, "Totals", NULL);
    facts_draw(document, &facts);
}

static void distribution_draw(struct document *document, struct report *report,
                              const struct table *nodes)
{
    bool few = nodes->row_count <= MOST_LISTED;
    document_section(document, "Node distributions",
                     phrase("How the %s nodes differ. A narrow box plot means that they did alike.",
                            units_format(nodes->row_count, "count").text)
                         .text);
    box_plots_draw(document, report, nodes);
    document_heading(document, few ? "Each node" : "The idlest nodes", NULL);
    listing_draw(document,
                 (struct listing){nodes,
                                  "name status cores memory_peak_bytes swap_peak_bytes read_bytes "
                                  "write_bytes io_wait_share idle_share cpu_use",
                                  .most_rows = few ? MOST_LISTED : 5, .rank_by = "idle_share",
                                  .bar = "cpu_use"});
}

static void energy_draw(struct document *document, const struct report *report)
{
    struct facts facts = {0};
    facts_gather(&facts, report,
                 NAMES("energy.total_kwh", "energy.power_w", "energy.gpu_kwh", "energy.cpu_kwh",
                       "energy.node_kwh", "energy.co2_kg", "energy.cost"));
    const char *currency = report_text(report, "energy.currency");
    double amount = report_number(report, "energy.cost");
    struct phrase cost =
        phrase("%s %s", units_format(amount, "money").text, currency ? currency : "");
    if (isfinite(amount) && currency)
        facts.items[facts.count - 1].value.text = cost.text;
    document_heading(document, "Energy", NULL);
    facts_draw(document, &facts);
}

void nodes_draw(struct document *document, struct report *report)
{
    const struct table *nodes = report_table(report, "nodes");
    if (nodes && nodes->row_count == 1)
        totals_draw(document, nodes);
    else if (nodes)
        distribution_draw(document, report, nodes);

    document_heading(document, "File systems", NULL);
    listing_draw(document, (struct listing){report_table(report, "filesystems"),
                                            "name type job_read_bytes job_write_bytes read_bytes "
                                            "write_bytes read_ops write_ops metadata_ops",
                                            .most_rows = 12});
    document_heading(document, "Network", NULL);
    listing_draw(document, (struct listing){report_table(report, "networks"), .most_rows = 8});

    energy_draw(document, report);
}

void gpus_draw(struct document *document, struct report *report)
{
    const struct table *gpus = report_table(report, "gpus");
    if (!gpus || gpus->row_count == 0)
        return;
    document_section(document, "GPUs", report_text(report, "gpu.model"));
    listing_draw(document, (struct listing){gpus,
                                            "node number memory_peak_bytes capacity_bytes power_w "
                                            "energy_kwh temperature_peak_c throttled_s use",
                                            .most_rows = MOST_LISTED, .bar = "use"});
    document_heading(document, "How the GPUs differ", NULL);
    if (gpus->row_count > 1)
        box_plots_draw(document, report, gpus);
    document_heading(document, "GPUs over time", NULL);
    series_draw(document, report, true);
}
