dnl Our programs start without the job's LD_LIBRARY_PATH, so they carry a run path to the libraries
dnl that they were built with. It has only the folders that the loader would not find by itself.

dnl RUN_PATH_LIST(PATH): the libraries that ./conftest loads under that LD_LIBRARY_PATH.
AC_DEFUN([RUN_PATH_LIST],
    [LD_LIBRARY_PATH=$1 ldd ./conftest | sed -n 's|.* => \(/.*\) (0x.*|\1|p'])

AC_ARG_VAR([RUN_PATH], [folders, with colons between, where the programs look for their libraries
    first; empty for none @<:@those of the build's libraries that lie off the system's path@:>@])
AC_MSG_CHECKING([for libraries off the system's path])
AS_IF([test -z "${RUN_PATH+set}"], [
    run_path_search=$(for flag in $LDFLAGS $DEPS_LIBS; do
        AS_CASE([$flag], [-L/*], [printf %s: "${flag@%:@-L}"])
    done)$LIBRARY_PATH:$LD_LIBRARY_PATH
    run_path_libs=$LIBS
    LIBS="-Wl,--no-as-needed,-rpath-link,$run_path_search $DEPS_LIBS -lhpdf"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [
        RUN_PATH_LIST([]) | xargs -r realpath >conftest.system
        RUN_PATH=$(RUN_PATH_LIST([$run_path_search]) | while read -r library; do
            grep -qxF "$(realpath "$library")" conftest.system || dirname "$library"
        done | sort -u | paste -sd: -)
        rm conftest.system],
        [AC_MSG_ERROR([the libraries cannot be linked; config.log says why])])
    LIBS=$run_path_libs])
AC_MSG_RESULT([${RUN_PATH:-none}])
