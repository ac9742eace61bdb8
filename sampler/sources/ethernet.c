/* Ethernet traffic from /proc/net/dev, each byte counted once. */
#include "common/array.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RX_BYTES = 0,
    RX_PACKETS = 1,
    TX_BYTES = 8,
    TX_PACKETS = 9,
    COLUMNS = 10,
    INTERFACES_MOST = 1024
};

struct interface {
    char name[IFNAMSIZ];
    /* Bonds, bridges and VLANs repeat the bytes of the cards beneath them, so a virtual interface
     * counts only where no card is visible, as in a container. */
    enum {
        REPEATED,
        VIRTUAL,
        CARD,
        FABRIC /* a card that another source reads */
    } kind;
};

struct ethernet {
    struct interface *interfaces;
    size_t count;
    bool has_card;
};

static void interface_classify(struct interface *interface, const struct source_input *input)
{
    char path[64];
    snprintf(path, sizeof path, "sys/class/net/%s", interface->name);
    if (!sysfs_allows(input, F_OK, "%s/device", path)) {
        bool member = sysfs_allows(input, F_OK, "%s/master", path);
        interface->kind = member ? REPEATED : VIRTUAL;
    } else if (sysfs_number(input, "%s/type", path) == ARPHRD_INFINIBAND ||
               sysfs_allows(input, F_OK, "%s/device/telemetry/hni_sts_rx_ok_octets", path)) {
        interface->kind = FABRIC;
    } else {
        /* A cloud's paravirtual card includes the traffic of the real one that it has enslaved. */
        interface->kind = sysfs_allows(input, F_OK, "%s/master/device", path) ? REPEATED : CARD;
    }
}

static const struct interface *interface_find(struct ethernet *ethernet,
                                              const struct source_input *input, const char *name)
{
    for (size_t i = 0; i < ethernet->count; i++)
        if (strcmp(ethernet->interfaces[i].name, name) == 0)
            return &ethernet->interfaces[i];
    if (ethernet->count == INTERFACES_MOST || strlen(name) >= IFNAMSIZ)
        return NULL;
    struct interface *interface = ARRAY_APPEND(ethernet->interfaces, ethernet->count);
    if (interface) {
        snprintf(interface->name, sizeof interface->name, "%s", name);
        interface_classify(interface, input);
        ethernet->has_card |= interface->kind == CARD || interface->kind == FABRIC;
    }
    return interface;
}

/* Without `reading`, only learns the interfaces. Returns how many there are. */
static size_t lines_read(struct ethernet *ethernet, const struct source_input *input,
                         const char *text, struct reading *reading)
{
    size_t count = 0;
    for (const char *line = text; (line = strchr(line, '\n'));) {
        char name[IFNAMSIZ];
        int length = 0;
        double n[COLUMNS];
        if (sscanf(++line, " %15[^: \n]:%n", name, &length) != 1 || !length ||
            numbers_parse(line + length, n, COLUMNS) < COLUMNS)
            continue;
        count++;
        const struct interface *interface =
            strcmp(name, "lo") == 0 ? NULL : interface_find(ethernet, input, name);
        if (!reading || !interface || interface->kind != (ethernet->has_card ? CARD : VIRTUAL))
            continue;
        reading_device(reading, &(struct device){SERIES_NET, name, .type = "ethernet"});
        reading_counter(reading, METRIC_NET_RX_BYTES, name, n[RX_BYTES]);
        reading_counter(reading, METRIC_NET_TX_BYTES, name, n[TX_BYTES]);
        reading_counter(reading, METRIC_NET_RX_PACKETS, name, n[RX_PACKETS]);
        reading_counter(reading, METRIC_NET_TX_PACKETS, name, n[TX_PACKETS]);
    }
    return count;
}

static bool ethernet_read(void *state, const struct source_input *input, struct reading *reading)
{
    struct ethernet *ethernet = state;
    char *text = sysfs_text(input, "proc/net/dev");
    if (text && !ethernet->count)
        lines_read(ethernet, input, text, NULL);
    bool readable = text && lines_read(ethernet, input, text, reading) > 0;
    if (text)
        errno = EBADMSG;
    if (!readable)
        reading_note_errno(reading, "proc/net/dev");
    free(text);
    return true;
}

static void ethernet_close(void *state)
{
    free(((struct ethernet *)state)->interfaces);
}

const struct source ethernet_source = {sizeof(struct ethernet), ethernet_read, ethernet_close};
