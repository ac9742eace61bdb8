/* HPE Slingshot cards, whose telemetry files read "value@time". */
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#define CLASS "sys/class/cxi"

enum {
    TRAFFIC_CLASSES = 8
};

static double packets_read(const struct source_input *input, const char *folder, const char *way)
{
    double packets = 0;
    for (int i = 0; i < TRAFFIC_CLASSES && !isnan(packets); i++)
        packets += sysfs_number(input, "%s/hni_pkts_%s_by_tc_%d", folder, way, i);
    return packets;
}

static void card_read(const char *card, const struct source_input *input, struct reading *reading)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, CLASS "/%s/device/telemetry", card);
    double rx_bytes = sysfs_number(input, "%s/hni_sts_rx_ok_octets", folder);
    if (isnan(rx_bytes)) {
        reading_note_errno(reading, folder);
        return;
    }
    reading_device(reading, &(struct device){SERIES_NET, card, .type = "slingshot"});
    reading_counter(reading, METRIC_NET_RX_BYTES, card, rx_bytes);
    reading_counter(reading, METRIC_NET_TX_BYTES, card,
                    sysfs_number(input, "%s/hni_sts_tx_ok_octets", folder));
    reading_counter(reading, METRIC_NET_RX_PACKETS, card, packets_read(input, folder, "recv"));
    reading_counter(reading, METRIC_NET_TX_PACKETS, card, packets_read(input, folder, "sent"));
}

static bool slingshot_read(void *state, const struct source_input *input, struct reading *reading)
{
    (void)state;
    struct names cards;
    if (sysfs_list(input, &cards, "cxi*", CLASS) < 0)
        reading_note_errno(reading, CLASS);
    size_t count = cards.count;
    for (size_t i = 0; i < count; i++)
        card_read(names_at(&cards, i), input, reading);
    names_free(&cards);
    return count > 0;
}

const struct source slingshot_source = {.read = slingshot_read};
