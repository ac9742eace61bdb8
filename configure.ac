AC_INIT([profit], [0.1.0])
AC_CONFIG_SRCDIR([build.mk])
AC_PROG_CC
PKG_PROG_PKG_CONFIG

AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=DIR], [where Slurm is installed])],
    [CPPFLAGS="$CPPFLAGS -I$withval/include"; PATH="$withval/bin:$PATH"])
AC_ARG_WITH([plugindir],
    [AS_HELP_STRING([--with-plugindir=DIR], [where spank_profit.so goes @<:@LIBDIR/slurm@:>@])],
    [plugindir=$withval], [plugindir='${libdir}/slurm'])
AC_SUBST([plugindir])
AC_PATH_PROG([SCONTROL], [scontrol], [/usr/bin/scontrol])

PKG_CHECK_MODULES([DEPS], [sqlite3 inih libcjson hwloc papi libdw libelf capstone zlib], [],
    [AC_MSG_ERROR([$DEPS_PKG_ERRORS; `make deps` installs what is needed])])
AC_CHECK_HEADERS([slurm/spank.h hpdf.h uthash.h], [],
    [AC_MSG_ERROR([$ac_header is missing; `make deps` installs what is needed])])

m4_include([kernels/kernels.m4])

AC_CONFIG_FILES([config.mk])
AC_OUTPUT
