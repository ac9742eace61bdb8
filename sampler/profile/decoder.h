/* Tells scalar from vector floating-point code, for x86-64 and AArch64. For profit-symbols alone.
 */
#pragma once

#include "sampler/profile/code.h"

enum {
    WIDTHS = 7 /* scalar, then vectors of 64, 128, ... 2048 bits */
};

/* CPU time, spread over the instructions around where it was sampled. Starts zeroed. */
struct instruction_mix {
    double all_s, unreadable_s;
    double float_s[WIDTHS];
};

struct decoder;

/* `machine` is an ELF EM_ number. NULL for other machines. `sve_bits` is the width of this CPU's
 * scalable vectors, or 0. */
struct decoder *decoder_open(int machine, int sve_bits);
void decoder_close(struct decoder *decoder);

/* Adds a sample of `cpu_s` at `offset` in `code`. A timer stops after a slow instruction, not on
 * it, so the time goes to the whole loop or straight run that the sample lies in. */
void decoder_add(struct decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                 double cpu_s, struct instruction_mix *mix);

struct vectors mix_vectors(const struct instruction_mix *mix);
