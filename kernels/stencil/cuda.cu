/* The heat stencil on an NVIDIA GPU, one thread for each point. The `resident` variant keeps the
 * grid on the GPU; `copying` moves it there and back at every step. */
extern "C" {
#include "kernels/stencil/heat.h"
}

#include <err.h>
#include <stdlib.h>

struct grids {
    struct heat host;
    struct heat gpu;
    size_t bytes;
    bool resident;
};

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        errx(EXIT_FAILURE, "CUDA: %s", cudaGetErrorString(status));
}

/* Neighbouring threads take neighbouring columns, so that their loads merge. */
__global__ static void heat_update(const double *now, double *next, long width)
{
    long column = 1 + (long)blockIdx.x * blockDim.x + threadIdx.x;
    long row = 1 + (long)blockIdx.y * blockDim.y + threadIdx.y;
    if (row < width - 1 && column < width - 1)
        next[row * width + column] = HEAT_POINT(now, row * width + column, width);
}

static void advance(void *data, long steps)
{
    struct grids *grids = (struct grids *)data;
    struct heat *gpu = &grids->gpu;
    dim3 threads(32, 16);
    dim3 blocks((gpu->rows + threads.x - 1) / threads.x, (gpu->rows + threads.y - 1) / threads.y);
    for (long step = 0; step < steps; step++) {
        if (!grids->resident)
            check(cudaMemcpy(gpu->now, grids->host.now, grids->bytes, cudaMemcpyHostToDevice));
        heat_update<<<blocks, threads>>>(gpu->now, gpu->next, gpu->width);
        check(cudaGetLastError());
        heat_swap(gpu);
        if (!grids->resident)
            check(cudaMemcpy(grids->host.now, gpu->now, grids->bytes, cudaMemcpyDeviceToHost));
    }
    check(cudaDeviceSynchronize());
}

static double *gpu_copy(const double *values, size_t bytes)
{
    double *copy;
    check(cudaMalloc(&copy, bytes));
    check(cudaMemcpy(copy, values, bytes, cudaMemcpyHostToDevice));
    return copy;
}

int main(int argc, char **argv)
{
    static const char *const variants[] = {"resident", "copying", NULL};
    struct kernel kernel = heat_kernel("stencil-cuda");
    kernel.variants = variants;
    kernel_parse(&kernel, argc, argv);

    struct grids grids;
    grids.resident = kernel.variant == 0;
    grids.host = grids.gpu = heat_create(kernel.size, 0, kernel.size);
    grids.bytes = grids.host.width * grids.host.width * sizeof(double);
    heat_fill(&grids.host);
    grids.gpu.now = gpu_copy(grids.host.now, grids.bytes);
    grids.gpu.next = gpu_copy(grids.host.next, grids.bytes);

    kernel_repeat(&kernel, advance, &grids);
    check(cudaMemcpy(grids.host.now, grids.gpu.now, grids.bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(grids.gpu.now));
    check(cudaFree(grids.gpu.next));
    return kernel_report(&kernel, heat_finish(&grids.host, kernel.steps));
}
