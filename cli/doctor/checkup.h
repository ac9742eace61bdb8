/* One run of `profit doctor`: what its checks share, and how they print what they find. */
#pragma once

#include "common/config.h"
#include "text/page.h"

#include <limits.h>

enum {
    SLURM_ANSWER_S = 15
};

enum grade {
    GRADE_OK,
    GRADE_NOTE,    /* this machine has no such thing to measure */
    GRADE_WARNING, /* reports will lack something, or jobs are at risk */
    GRADE_FAILED,  /* there will be no reports */
    GRADE_COUNT
};

/* cli/doctor.c frees `slurm_config` and `config`. Each check fills in what later ones need. */
struct checkup {
    struct page page;
    int counts[GRADE_COUNT];
    const char *plugstack;      /* as given by the user, or NULL */
    char *slurm_config;         /* the output of `scontrol show config`, or NULL */
    char config_path[PATH_MAX]; /* from the plugin's config=, or "" */
    struct config *config;      /* NULL if it is broken */
};

void checkup_say(struct checkup *checkup, enum grade grade, const char *topic, const char *format,
                 ...) __attribute__((format(printf, 4, 5)));

/* How to mend what was said last. */
void checkup_mend(const struct checkup *checkup, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a line to paste, which is never wrapped. */
void checkup_paste(const struct checkup *checkup, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Copies a setting of Slurm's. It is "" where it is unset or Slurm gave no answer. */
void checkup_slurm_setting(const struct checkup *checkup, const char *key, char value[PATH_MAX]);

void check_slurm(struct checkup *checkup);
void check_plugstack(struct checkup *checkup);
void check_programs(struct checkup *checkup);
void check_configuration(struct checkup *checkup);
void check_folders(struct checkup *checkup);
void check_font(struct checkup *checkup);
void check_cgroups(struct checkup *checkup);
void check_perf(struct checkup *checkup);
void check_counters(struct checkup *checkup);
void check_gpus(struct checkup *checkup);
