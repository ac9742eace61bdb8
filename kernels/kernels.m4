dnl Finds the optional compilers and libraries of kernels/. Each is tried on a small program, so
dnl that one which is installed but does not work cannot stop the build.

dnl KERNELS_TRY(VARIABLE, WHAT, SUFFIX, PROGRAM, CANDIDATES): sets VARIABLE to the first of the
dnl commands that builds PROGRAM, or to nothing. A value given to configure is taken as it is.
AC_DEFUN([KERNELS_TRY], [
AC_ARG_VAR([$1], [command that compiles the kernels for $2; empty to leave them out])
AC_MSG_CHECKING([how to build kernels for $2])
AS_IF([test -z "${$1+set}"], [
    printf '$4\n' >conftest.$3
    for kernels_command in $5; do
        AS_IF([$kernels_command -o conftest conftest.$3 >&AS_MESSAGE_LOG_FD 2>&1],
            [$1=$kernels_command; break])
    done
    rm -f conftest conftest.$3])
AC_MSG_RESULT([${$1:-no}])])

AC_OPENMP
KERNELS_TRY([MPICC], [MPI], [c], [#include <mpi.h>\nint main(void) { return MPI_Finalize(); }],
    [mpicc /usr/lib64/openmpi/bin/mpicc])
KERNELS_TRY([MPICH_CC], [MPICH], [c], [#include <mpi.h>\nint main(void) { return MPI_Finalize(); }],
    [mpicc.mpich /usr/lib64/mpich/bin/mpicc])
KERNELS_TRY([NVCC], [CUDA], [cu], [int main() { return cudaDeviceSynchronize(); }],
    [nvcc /usr/local/cuda/bin/nvcc])
dnl A recent ptxas rejects the old GPU that GCC names by default, though the driver accepts it.
KERNELS_TRY([OPENACC_CC], [OpenACC], [c],
    [#include <openacc.h>\nint main(void) {\n#pragma acc parallel\n{}\nreturn !_OPENACC; }],
    ["nvc -acc" \
     "$CC -fopenacc -no-pie -fcf-protection=none -fno-stack-protector -foffload=nvptx-none -foffload-options=nvptx-none=-Wa,--no-verify" \
     "$CC -fopenacc -foffload=disable"])
PKG_CHECK_MODULES([BLAS], [openblas], [], [PKG_CHECK_MODULES([BLAS], [cblas], [], [:])])
