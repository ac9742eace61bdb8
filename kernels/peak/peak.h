/* The loops that reach a core's peak rates. loops.c is compiled once for each instruction set,
 * and main.c picks the widest that the CPU offers. */
#pragma once

/* Arrays are aligned to, and a multiple of, this many doubles. */
enum {
    PEAK_CHUNK = 64
};

/* Runs `passes` times over `count` doubles that are all 1 at first. Returns count * passes if it
 * did all its work; for `update`, the elements hold the proof instead. */
typedef double peak_loop(double *values, long count, long passes);

struct peak_loops {
    peak_loop *flops;  /* PEAK_FLOPS for each double, in registers */
    peak_loop *load;   /* reads each double */
    peak_loop *update; /* adds 1 to each double */
};

/* 24 multiply-adds, which fill 12 or 24 chains evenly. */
enum {
    PEAK_FLOPS = 48
};
