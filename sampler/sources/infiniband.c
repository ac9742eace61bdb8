/* RDMA ports under /sys/class/infiniband: InfiniBand, Omni-Path, RoCE and EFA. */
#include "common/array.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLASS "sys/class/infiniband"

static const enum metric port_metrics[] = {METRIC_NET_RX_BYTES, METRIC_NET_TX_BYTES,
                                           METRIC_NET_RX_PACKETS, METRIC_NET_TX_PACKETS};

/* The places where a port may keep its counters, best first. */
static const struct layout {
    const char *folder, *files[COUNT(port_metrics)];
    double data_unit_bytes;
} layouts[] = {
    {"counters_ext",
     {"port_rcv_data_64", "port_xmit_data_64", "port_rcv_packets_64", "port_xmit_packets_64"},
     4},
    {"counters", {"port_rcv_data", "port_xmit_data", "port_rcv_packets", "port_xmit_packets"}, 4},
    {"hw_counters", {"rx_bytes", "tx_bytes", "rx_pkts", "tx_pkts"}, 1},
};

struct port {
    char name[96], path[160];
    const char *type;
    const struct layout *layout;
};

struct infiniband {
    bool listed;
    struct port *ports;
    size_t count;
};

static const char *port_type(const struct source_input *input, const struct port *port)
{
    if (strcmp(sysfs_line(input, "%s/link_layer", port->path).text, "Ethernet") == 0)
        return "roce";
    if (port->layout->data_unit_bytes == 1)
        return "efa";
    return strncmp(port->name, "hfi", 3) == 0 ? "omni-path" : "infiniband";
}

static void port_add(struct infiniband *infiniband, const struct source_input *input,
                     struct reading *reading, struct port port)
{
    /* Each counter costs a call to the card's firmware. */
    if (!input->probing && strstr(sysfs_line(input, "%s/state", port.path).text, "DOWN"))
        return;
    for (size_t i = 0; i < COUNT(layouts) && !port.layout; i++)
        if (!isnan(
                sysfs_number(input, "%s/%s/%s", port.path, layouts[i].folder, layouts[i].files[0])))
            port.layout = &layouts[i];
    if (!port.layout) {
        reading_note(reading, "missing", "the RDMA port %s shows no traffic counters", port.name);
        return;
    }
    port.type = port_type(input, &port);
    struct port *kept = ARRAY_APPEND(infiniband->ports, infiniband->count);
    if (kept)
        *kept = port;
}

static void ports_list(struct infiniband *infiniband, const struct source_input *input,
                       struct reading *reading)
{
    struct names cards, numbers;
    if (sysfs_list(input, &cards, "*", CLASS) < 0)
        reading_note_errno(reading, CLASS);
    else if (!cards.count)
        reading_note(reading, "absent", "there is no card in /" CLASS);
    for (size_t i = 0; i < cards.count; i++) {
        const char *card = names_at(&cards, i);
        sysfs_list(input, &numbers, "*", CLASS "/%s/ports", card);
        for (size_t j = 0; j < numbers.count; j++) {
            struct port port = {0};
            snprintf(port.name, sizeof port.name, "%s/%s", card, names_at(&numbers, j));
            snprintf(port.path, sizeof port.path, CLASS "/%s/ports/%s", card,
                     names_at(&numbers, j));
            port_add(infiniband, input, reading, port);
        }
        names_free(&numbers);
    }
    names_free(&cards);
}

static void port_read(const struct port *port, const struct source_input *input,
                      struct reading *reading)
{
    const struct layout *layout = port->layout;
    reading_device(reading, &(struct device){SERIES_NET, port->name, .type = port->type});
    for (size_t i = 0; i < COUNT(port_metrics); i++) {
        double count =
            sysfs_number(input, "%s/%s/%s", port->path, layout->folder, layout->files[i]);
        bool is_data = i < 2;
        if (count == UINT32_MAX)
            reading_note(reading, "bound", "a 32-bit counter of %s is full and no longer counts",
                         port->name);
        else if (isnan(count) && is_data)
            reading_note(reading, "failed", "cannot read the counters of %s", port->name);
        else
            reading_counter(reading, port_metrics[i], port->name,
                            is_data ? count * layout->data_unit_bytes : count);
    }
}

static bool infiniband_read(void *state, const struct source_input *input, struct reading *reading)
{
    struct infiniband *infiniband = state;
    if (!infiniband->listed)
        ports_list(infiniband, input, reading);
    infiniband->listed = true;
    for (size_t i = 0; i < infiniband->count; i++)
        port_read(&infiniband->ports[i], input, reading);
    return infiniband->count > 0;
}

static void infiniband_close(void *state)
{
    free(((struct infiniband *)state)->ports);
}

const struct source infiniband_source = {sizeof(struct infiniband), infiniband_read,
                                         infiniband_close};
