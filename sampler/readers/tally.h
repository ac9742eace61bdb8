/* Carries the sources' readings into the recorder, and remembers their devices and totals. */
#pragma once

#include "common/config.h"
#include "sampler/readers/channel.h"
#include "store/recorder.h"

/* Set the first two, which are borrowed, and zero the rest. */
struct tally {
    struct recorder *recorder;
    const struct config *config;
    struct tallied_device *devices;
    size_t device_count;
};

struct tally_origin {
    const struct source_entry *entry;
    /* Several programs may see one GPU. A device belongs to the first reader that names it. */
    int reader;
    double since_s;    /* the source's previous reading, or when it was first asked */
    bool first;        /* there was none */
    struct rows *rows; /* replaced by the reading's rows of the schema's tables, if it has any */
};

void tally_add(struct tally *tally, const struct tally_origin *origin,
               const struct channel_answer *answer);

/* Lets others take over the devices of a reader that has ended. */
void tally_release(struct tally *tally, int reader);

/* Adds rows of the table device. One that never had any traffic is left out, as are its series. */
void tally_snapshot(const struct tally *tally, struct rows *rows);
void tally_free(struct tally *tally);

/* The site's name for the file system at `mount_point`, or NULL. */
const char *filesystem_label(const struct config *config, const char *mount_point);
