/* What the sampler writes to the standard input of profit-symbols, and what it reads back. The
 * answers come most important first, and any number of them is of use. */
#pragma once

#include "sampler/profile/code.h"

/* Followed by its sites, in no order, and then by the next question. */
struct question {
    uint16_t file;
    bool scan; /* look for statically linked libraries too */
    bool lines;
    pid_t pid;
    uint64_t inode;
    double seen_wall_s; /* a file that changed after this is not the one that ran */
    double least_s;     /* functions with less time are not wanted */
    uint32_t site_count;
    char path[1024];
};

struct question_site {
    uint32_t offset;
    float cpu_s;
};

enum answer_kind {
    ANSWER_FILE,     /* it could be read, so its functions follow; `vectors` is of the rest */
    ANSWER_LINKED,   /* a stretch of code of `class` */
    ANSWER_HIDDEN,   /* it holds code of `class`, but no symbols to tell where */
    ANSWER_FUNCTION, /* `text` is its name */
    ANSWER_LOCATION  /* `text` is the hottest line of the function at `start` */
};

struct answer {
    uint8_t kind, class;
    uint16_t file;
    uint32_t start, end;
    struct vectors vectors;
    char text[160];
};
