/* Carries the sources' readings into the recorder, and remembers their devices and totals. */
#pragma once

#include "common/config.h"
#include "sampler/readers/channel.h"
#include "store/recorder.h"

/* Set the first two, which are borrowed, and zero the rest. */
struct intake {
    struct recorder *recorder;
    const struct config *config;
    struct known_device *devices;
    size_t device_count, last_found;
};

struct intake_origin {
    const struct source_entry *entry;
    /* Several programs may see one GPU. A device belongs to the first reader that names it. */
    int reader;
    double since_s;    /* the source's previous reading, or when it was first asked */
    bool first;        /* there was none */
    struct rows *rows; /* replaced by the reading's rows of the schema's tables, if it has any */
};

void intake_add(struct intake *intake, const struct intake_origin *origin,
                const struct channel_answer *answer);

/* Lets others take over the devices of a reader that has ended. */
void intake_release(struct intake *intake, int reader);

/* Adds rows of the table device. One that never had any traffic is left out, as are its series. */
void intake_snapshot(const struct intake *intake, struct rows *rows);
void intake_free(struct intake *intake);

/* The site's name for the file system at `mount_point`, or NULL. */
const char *filesystem_label(const struct config *config, const char *mount_point);
