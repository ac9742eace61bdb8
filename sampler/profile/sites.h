/* CPU time by instruction, in bounded memory, and from it the table hotspot. */
#pragma once

#include "sampler/profile/recent.h"
#include "store/rows.h"

enum {
    SITES_MOST = 8192
};

struct site {
    uint32_t offset;
    uint16_t file;
    uint8_t class;
    double cpu_s;
};

/* Starts zeroed. */
struct sites {
    struct site *items; /* by file, then offset */
    size_t count;
    double cpu_s;
    unsigned short random[3];
};

/* Adds samples that have their class. */
void sites_add(struct sites *sites, const struct recent *recent);
void sites_rows(const struct sites *sites, const struct code *code, struct rows *rows);
void sites_free(struct sites *sites);
