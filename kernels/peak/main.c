/* Measures the peak flop rate or bandwidth of all OpenMP threads together, each on an array of its
 * own. `profit calibrate` runs it with the size of each cache. */
#include "kernels/kernel.h"
#include "kernels/peak/peak.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

extern const struct peak_loops peak_base, peak_avx, peak_fma, peak_avx512, peak_sve256, peak_sve512;

enum variant {
    FLOPS,
    LOAD,
    UPDATE
};

struct run {
    peak_loop *loop;
    long count;
    double done;
    double held_s; /* the CPU time of the thread that got least, summed over batches */
};

static double *own_values;
#pragma omp threadprivate(own_values)

static const struct peak_loops *loops_choose(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return &peak_avx512;
    if (__builtin_cpu_supports("fma"))
        return &peak_fma;
    if (__builtin_cpu_supports("avx"))
        return &peak_avx;
#elif defined(__aarch64__)
    /* Without SVE the call fails, and all bits are set. */
    int vector_bytes = prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK;
    if (vector_bytes == 64)
        return &peak_sve512;
    if (vector_bytes == 32)
        return &peak_sve256;
#endif
    return &peak_base;
}

static double thread_cpu_s(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void advance(void *data, long steps)
{
    struct run *run = data;
    double done = 0;
    double held_s = INFINITY;
#pragma omp parallel reduction(+ : done) reduction(min : held_s)
    {
        double start_s = thread_cpu_s();
        done += run->loop(own_values, run->count, steps);
#pragma omp barrier
        held_s = thread_cpu_s() - start_s;
    }
    run->held_s += held_s;
    run->done += done;
}

int main(int argc, char **argv)
{
    const struct peak_loops *loops = loops_choose();
    struct kernel kernel = {.name = "profit-peak",
                            .about = "Peak rates with N doubles for each OpenMP thread.",
                            .variants = (const char *const[]){"flops", "load", "update", NULL},
                            .size = 2048,
                            .size_max = 100000000000,
                            .seconds = 1};
    kernel_parse(&kernel, argc, argv);
    long count = kernel.size = (kernel.size + PEAK_CHUNK - 1) / PEAK_CHUNK * PEAK_CHUNK;
    double total = 0;
#pragma omp parallel reduction(+ : total)
    {
        own_values = kernel_alloc(count, sizeof(double));
        /* Large pages, where they can be had, keep address translation out of the result. */
        madvise(own_values, (size_t)count * sizeof(double), MADV_HUGEPAGE);
        for (long i = 0; i < count; i++)
            own_values[i] = 1;
        total += (double)count;
    }

    peak_loop *const variants[] = {loops->flops, loops->load, loops->update};
    struct run run = {variants[kernel.variant], count, 0, 0};
    kernel_repeat(&kernel, advance, &run);
    printf("cpu_share=%.2f\n", run.held_s / kernel.seconds);
    double added = 0;
#pragma omp parallel reduction(+ : added)
    {
        added += loops->load(own_values, count, 1) - (double)count;
        free(own_values);
    }

    static const double flops[] = {[FLOPS] = PEAK_FLOPS, [LOAD] = 1, [UPDATE] = 1};
    static const double bytes[] = {[FLOPS] = 0, [LOAD] = 8, [UPDATE] = 16};
    double share_done = (run.done + added) / (total * (double)kernel.steps);
    return kernel_report(&kernel, (struct kernel_result){.flops = flops[kernel.variant] * total,
                                                         .bytes = bytes[kernel.variant] * total,
                                                         .error = kernel_worst(0, share_done, 1),
                                                         .tolerance = 1e-12});
}
