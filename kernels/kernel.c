#include "kernels/kernel.h"

#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    EXIT_USAGE = 2,
    SIZE_MIN = 8,
    PAGE_BYTES = 4096
};

/* Long enough to hide reading the clock, short enough to stop on time. */
static const double BATCH_S = 0.02;

static void usage_print(const struct kernel *kernel)
{
    printf("Usage: %s [--size N] [--steps N | --seconds S]", kernel->name);
    for (int i = 0; kernel->variants && kernel->variants[i]; i++)
        printf("%s%s", i ? "|" : " [", kernel->variants[i]);
    printf("%s\n\n%s\n\nExample, with the defaults:\n  %s --size %ld --seconds %g\n",
           kernel->variants ? "]" : "", kernel->about, kernel->name, kernel->size, kernel->seconds);
}

static double number_parse(const char *option, const char *text, double min, double max)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max))
        errx(EXIT_USAGE, "--%s needs a number from %g to %g, not '%s'", option, min, max, text);
    return value;
}

static int variant_find(const struct kernel *kernel, const char *name)
{
    for (int i = 0; kernel->variants && kernel->variants[i]; i++)
        if (strcmp(kernel->variants[i], name) == 0)
            return i;
    errx(EXIT_USAGE, "there is no variant '%s'; see --help", name);
}

void kernel_parse(struct kernel *kernel, int argc, char **argv)
{
    static const struct option options[] = {{"size", required_argument, NULL, 'n'},
                                            {"steps", required_argument, NULL, 's'},
                                            {"seconds", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'n':
            kernel->size = lround(number_parse("size", optarg, SIZE_MIN, (double)kernel->size_max));
            break;
        case 's':
            kernel->steps = lround(number_parse("steps", optarg, 1, 1e15));
            break;
        case 't':
            kernel->seconds = number_parse("seconds", optarg, 0.001, 1e7);
            break;
        case 'h':
            usage_print(kernel);
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_USAGE);
        }
    }
    if (argc - optind > 1)
        errx(EXIT_USAGE, "name one variant at most; see --help");
    if (optind < argc)
        kernel->variant = variant_find(kernel, argv[optind]);
}

double kernel_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *kernel_alloc(long count, size_t item_bytes)
{
    void *memory;
    size_t bytes = (size_t)count * item_bytes;
    if (posix_memalign(&memory, PAGE_BYTES, bytes) != 0)
        errx(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
    return memory;
}

void kernel_repeat(struct kernel *kernel, void (*advance)(void *data, long steps), void *data)
{
    double (*now_s)(void) = kernel->clock ? kernel->clock : kernel_now_s;
    double start_s = now_s();
    double elapsed_s = 0;
    long batch = kernel->steps ? kernel->steps : 1;
    long done = 0;
    do {
        double before_s = elapsed_s;
        advance(data, batch);
        done += batch;
        elapsed_s = now_s() - start_s;
        if (elapsed_s - before_s < BATCH_S)
            batch *= 2;
    } while (!kernel->steps && elapsed_s < kernel->seconds);
    kernel->steps = done;
    kernel->seconds = elapsed_s;
}

double kernel_worst(double worst, double value, double expected)
{
    return isnan(value) ? INFINITY : fmax(worst, fabs(value - expected));
}

int kernel_report(const struct kernel *kernel, struct kernel_result result)
{
    bool right = result.error <= result.tolerance;
    double giga_steps_per_s = 1e-9 * (double)kernel->steps / kernel->seconds;
    printf("%s", kernel->name);
    if (kernel->variants)
        printf(" %s", kernel->variants[kernel->variant]);
    printf(" size=%ld steps=%ld seconds=%.3f GFlop/s=%.4g GB/s=%.4g flop/byte=%.3g error=%.1e %s\n",
           kernel->size, kernel->steps, kernel->seconds, result.flops * giga_steps_per_s,
           result.bytes * giga_steps_per_s, result.flops / result.bytes, result.error,
           right ? "ok" : "WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
