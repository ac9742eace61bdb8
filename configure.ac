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

PKG_CHECK_MODULES([DEPS], [sqlite3 inih libcjson hwloc papi libdw libelf capstone zlib fribidi], [],
    [AC_MSG_ERROR([$DEPS_PKG_ERRORS; `make deps` installs what is needed])])
AC_CHECK_HEADERS([slurm/spank.h hpdf.h uthash.h], [],
    [AC_MSG_ERROR([$ac_header is missing; `make deps` installs what is needed])])

dnl PROFIT_FIND_FONT(VARIABLE, OPTION, FILE, DEFAULT): sets VARIABLE to the path given with
dnl --with-OPTION, else to that of FILE among the system's fonts, else to DEFAULT.
AC_DEFUN([PROFIT_FIND_FONT], [
    AC_MSG_CHECKING([for $3])
    AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2=FILE], [a TrueType font in place of $3])],
        [$1=$withval],
        [$1=`find -L /usr/share/fonts /usr/local/share/fonts -name $3 2>/dev/null | sort | head -n 1`])
    AS_IF([test -z "$$1"], [$1=$4; AC_MSG_RESULT([no])], [AC_MSG_RESULT([$$1])])
    AC_SUBST([$1])
])

PROFIT_FIND_FONT([FONT], [font], [DejaVuSans.ttf], [/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf])
PROFIT_FIND_FONT([FALLBACK_FONT], [fallback-font], [DroidSansFallbackFull.ttf], [])

dnl Slurm loads a plugin only if it was built for the same YY.MM release.
AC_MSG_CHECKING([Slurm's release])
AC_COMPUTE_INT([slurm_version], [SLURM_VERSION_NUMBER], [#include <slurm/spank.h>],
    [AC_MSG_ERROR([slurm/spank.h does not define SLURM_VERSION_NUMBER])])
SLURM_RELEASE=$(printf %d.%02d $((slurm_version / 65536)) $((slurm_version / 256 % 256)))
AC_MSG_RESULT([$SLURM_RELEASE])
AC_SUBST([SLURM_RELEASE])

dnl libiberty demangles C++ and Rust names. Debian keeps its headers in a folder of their own.
AS_IF([test -f /usr/include/libiberty/demangle.h],
    [DEPS_CFLAGS="$DEPS_CFLAGS -I/usr/include/libiberty"])
AC_CHECK_LIB([iberty], [cplus_demangle], [DEPS_LIBS="$DEPS_LIBS -liberty"],
    [AC_MSG_ERROR([libiberty is missing; `make deps` installs what is needed])])

m4_include([etc/run-path.m4])
m4_include([kernels/kernels.m4])

AC_CONFIG_FILES([config.mk])
AC_OUTPUT
