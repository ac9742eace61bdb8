#include "common/array.h"
#include "sampler/profile/classes.h"
#include "tests/unit/unit.h"

#include <string.h>

struct example {
    const char *name, *class;
};

static const struct example libraries[] = {
    {"/usr/lib/x86_64-linux-gnu/libmpi.so.40.30.4", "mpi"},
    {"/usr/lib/x86_64-linux-gnu/openmpi/lib/openmpi3/mca_btl_vader.so", "mpi"},
    {"/usr/lib/libmpich.so.12", "mpi"},
    {"/opt/intel/oneapi/mpi/latest/lib/release/libmpi.so.12.0.0", "mpi"},
    {"/opt/intel/oneapi/mpi/latest/libfabric/lib/prov/libmlx-fi.so", "mpi"},
    {"/opt/cray/pe/lib64/libmpi_gnu_91.so.12", "mpi"},
    {"/usr/lib64/ucx/libuct_ib.so.0.0.0", "mpi"},
    {"/usr/lib64/libfabric.so.1", "mpi"},
    {"/usr/lib/libnccl.so.2", "mpi"},
    {"/usr/lib/libgomp.so.1.0.0", "openmp"},
    {"/site-packages/torch/lib/libgomp-a34b3233.so.1", "openmp"},
    {"/usr/lib/llvm-14/lib/libomp.so.5", "openmp"},
    {"/opt/intel/lib/libiomp5.so", "openmp"},
    {"/usr/lib/libgomp-plugin-nvptx.so.1", "gpu-runtime"},
    {"/usr/lib/libcuda.so.550.54", "gpu-runtime"},
    {"/usr/lib/x86_64-linux-gnu/blas/libblas.so.3.11.0", "reference-blas"},
    {"/usr/lib64/libblas.so.3.9.0", "reference-blas"},
    {"/usr/lib/x86_64-linux-gnu/atlas/libblas.so.3.10.3", "numerical"},
    {"/usr/lib/x86_64-linux-gnu/openblas-pthread/libblas.so.3", "numerical"},
    {"/opt/intel/mkl/libmkl_avx512.so.2", "numerical"},
    {"/usr/bin/python3.11", "interpreter"},
    {"/usr/lib/R/lib/libR.so", "interpreter"},
    {"/usr/lib/libc.so.6", "caller"},
    {"[vdso]", "caller"},
    {"/home/ann/openmpi/mpi_solver", "own"},
    {"/home/ann/atlas/libgeometry.so", "own"},
    {"/usr/lib/libmpirt-of-mine.so", "own"},
};

static const struct example functions[] = {
    {"PMPI_Allreduce", "mpi"},     {"MPIDI_CH3I_Progress", "mpi"},
    {"opal_progress", "mpi"},      {"gomp_team_barrier_wait_end", "openmp"},
    {"__kmp_wait_4", "openmp"},    {"_ZN11kmp_flag_64ILb0ELb1EE4waitEP8kmp_infoiPv", "openmp"},
    {"__sched_yield", "caller"},   {"__memmove_avx_unaligned_erms", "caller"},
    {"mpi_halo_exchange_", "own"}, {"main._omp_fn.0", "own"},
    {"omp_kernel", "own"},         {".omp_outlined.", "own"},
    {"__mem_pool_MOD_get", "own"}, {"__stress_MOD_use_sse", "own"},
    {"pthread_worker", "own"},     {"_ZN4text10kmp_searchEPKc", "own"},
};

START_TEST(the_shipped_patterns_tell_runtimes_from_programs)
{
    struct error error;
    struct classes *classes = classes_open("etc/classes.conf", &error);
    ck_assert_msg(classes, "%s", error.text);
    for (const struct example *one = libraries; one < libraries + COUNT(libraries); one++) {
        const char *class = class_name(classes_of_library(classes, one->name));
        ck_assert_msg(!strcmp(class, one->class), "%s is %s", one->name, class);
    }
    for (const struct example *one = functions; one < functions + COUNT(functions); one++) {
        const char *class = class_name(classes_of_function(classes, one->name));
        ck_assert_msg(!strcmp(class, one->class), "%s is %s", one->name, class);
    }
    classes_close(classes);
}
END_TEST

START_TEST(a_mistake_is_refused_with_its_line)
{
    struct error error;
    ck_assert(!classes_open(unit_write("a", "[class mip]\nlibraries = x\n"), &error));
    ck_assert_ptr_nonnull(strstr(error.text, ":2: there is no section [class mip]"));
    ck_assert(!classes_open(unit_write("b", "[class mpi]\nlibrary = x\n"), &error));
    ck_assert_ptr_nonnull(strstr(error.text, ":2: 'library' is not"));
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, the_shipped_patterns_tell_runtimes_from_programs);
    tcase_add_test(tests, a_mistake_is_refused_with_its_line);
}
