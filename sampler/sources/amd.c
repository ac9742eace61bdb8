/* AMD GPUs from sysfs, which shows other jobs' cards too. */
#include "sampler/sources/gpus.h"
#include "sampler/sources/sysfs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLASS "sys/class/drm"

struct card {
    char path[96];
    struct line id, address;
};

/* Slurm's device cgroup answers access() as it would open(), which would wake the card. */
static bool card_usable(const struct source_input *input, const struct card *card)
{
    struct names nodes;
    sysfs_list(input, &nodes, "renderD*", "%s/drm", card->path);
    bool usable = !nodes.count || !sysfs_allows(input, F_OK, "dev/dri") ||
                  sysfs_allows(input, R_OK | W_OK, "dev/dri/%s", names_at(&nodes, 0));
    names_free(&nodes);
    return usable;
}

static void card_identify(const struct source_input *input, struct card *card)
{
    char *uevent = sysfs_text(input, "%s/uevent", card->path);
    const char *slot = uevent ? strstr(uevent, "PCI_SLOT_NAME=") : NULL;
    card->address.text[0] = '\0';
    if (slot)
        sscanf(slot, "PCI_SLOT_NAME=%31s", card->address.text);
    free(uevent);
    struct line serial = sysfs_line(input, "%s/unique_id", card->path);
    snprintf(card->id.text, sizeof card->id.text, "GPU-%s",
             serial.text[0] ? serial.text : card->address.text);
}

/* Returns how many may be used, or -1 if there is none at all. */
static int cards_list(const struct source_input *input, struct card cards[GPUS_MOST])
{
    struct names names;
    int count = 0;
    bool any = false;
    sysfs_list(input, &names, "card*", CLASS);
    for (size_t i = 0; i < names.count && count < GPUS_MOST; i++) {
        struct card *card = &cards[count];
        snprintf(card->path, sizeof card->path, CLASS "/%s/device", names_at(&names, i));
        if (strchr(names_at(&names, i), '-') ||
            strcmp(sysfs_line(input, "%s/vendor", card->path).text, "0x1002") != 0 ||
            !sysfs_allows(input, F_OK, "%s/mem_info_vram_total", card->path))
            continue;
        any = true;
        if (card_usable(input, card))
            card_identify(input, &cards[count++]);
    }
    names_free(&names);
    return any ? count : -1;
}

static void sensors_read(const struct source_input *input, const struct card *card, double span_s,
                         struct reading *reading)
{
    struct names monitors;
    sysfs_list(input, &monitors, "hwmon*", "%s/hwmon", card->path);
    if (monitors.count) {
        char path[sizeof card->path + 32];
        snprintf(path, sizeof path, "%s/hwmon/%s", card->path, names_at(&monitors, 0));
        double power_w = sysfs_number(input, "%s/power1_average", path) / 1e6;
        if (isnan(power_w))
            power_w = sysfs_number(input, "%s/power1_input", path) / 1e6;
        /* The edge's, or on cards without that sensor the junction's. */
        double temperature_c = sysfs_number(input, "%s/temp1_input", path) / 1e3;
        if (isnan(temperature_c))
            temperature_c = sysfs_number(input, "%s/temp2_input", path) / 1e3;
        reading_value(reading, METRIC_GPU_POWER, card->id.text, power_w);
        reading_value(reading, METRIC_GPU_ENERGY, card->id.text, power_w * span_s);
        reading_value(reading, METRIC_GPU_TEMPERATURE, card->id.text, temperature_c);
    }
    names_free(&monitors);
}

static void card_read(const struct source_input *input, const struct card *card, double span_s,
                      struct reading *reading)
{
    const char *id = card->id.text;
    struct line model = sysfs_line(input, "%s/product_name", card->path);
    reading_device(reading,
                   &(struct device){SERIES_GPU, id, "amd", model.text[0] ? model.text : NULL,
                                    card->address.text[0] ? card->address.text : NULL,
                                    sysfs_number(input, "%s/mem_info_vram_total", card->path)});
    double use = sysfs_number(input, "%s/gpu_busy_percent", card->path) / 100;
    if (use <= 1)
        reading_value(reading, METRIC_GPU_USE, id, use);
    else
        reading_note(reading, "failed", "the driver does not tell how busy %s is", id);
    reading_value(reading, METRIC_GPU_MEMORY, id,
                  sysfs_number(input, "%s/mem_info_vram_used", card->path));
    reading_value(reading, METRIC_GPU_MEMORY_ACCESS, id,
                  sysfs_number(input, "%s/mem_busy_percent", card->path) / 100);
    sensors_read(input, card, span_s, reading);
}

int amd_read(const struct source_input *input, double span_s, struct reading *reading)
{
    struct card cards[GPUS_MOST];
    struct gpu_choice choice;
    int count = cards_list(input, cards), chosen = 0;
    if (count < 0)
        return -1;
    gpus_choose(&choice, "ROCR_VISIBLE_DEVICES", (size_t)count, input);
    for (int i = 0; i < count; i++) {
        bool ours = false;
        for (size_t j = 0; j < choice.count; j++)
            ours |= choice.gpus[j].index < 0 ? strcmp(choice.gpus[j].uuid, cards[i].id.text) == 0
                                             : choice.gpus[j].index == i;
        if (ours)
            card_read(input, &cards[i], span_s, reading);
        chosen += ours;
    }
    return chosen;
}
