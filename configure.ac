AC_PREREQ([2.69])
AC_INIT([ttop], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects no-dist-gzip dist-xz tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([DEPS],
	[glib-2.0 >= 2.68 sqlite3 >= 3.38 libzstd >= 1.4 babeltrace2 >= 2.0 ncursesw])
AC_SEARCH_LIBS([ceil], [m])
AC_SEARCH_LIBS([dlsym], [dl])

AC_ARG_WITH([json-c],
	[AS_HELP_STRING([--without-json-c], [leave CTF 2 to libbabeltrace2 2.1])],
	[], [with_json_c=check])
AS_IF([test "$with_json_c" != no],
	[PKG_CHECK_MODULES([JSON_C], [json-c >= 0.14],
		[AC_DEFINE([HAVE_JSON_C], [1], [Whether json-c is there to read CTF 2 metadata.])],
		[AS_IF([test "$with_json_c" = yes], [AC_MSG_ERROR([json-c was not found])],
			[AC_MSG_WARN([without json-c, CTF 2 traces need libbabeltrace2 2.1])])])])

AC_ARG_WITH([libdw],
	[AS_HELP_STRING([--without-libdw], [name functions from listings only])],
	[], [with_libdw=check])
AS_IF([test "$with_libdw" != no],
	[PKG_CHECK_MODULES([LIBDW], [libdw libelf],
		[AC_DEFINE([HAVE_LIBDW], [1], [Whether libdw is there to read symbols from binaries.])],
		[AS_IF([test "$with_libdw" = yes], [AC_MSG_ERROR([libdw was not found])],
			[AC_MSG_WARN([without libdw, only nm listings and kallsyms name functions])])])])

AC_ARG_WITH([libarchive],
	[AS_HELP_STRING([--without-libarchive], [do not open archives])],
	[], [with_libarchive=check])
AS_IF([test "$with_libarchive" != no],
	[PKG_CHECK_MODULES([LIBARCHIVE], [libarchive],
		[AC_DEFINE([HAVE_LIBARCHIVE], [1], [Whether libarchive is there to read archives.])],
		[AS_IF([test "$with_libarchive" = yes], [AC_MSG_ERROR([libarchive was not found])],
			[AC_MSG_WARN([without libarchive, archives must be unpacked first])])])])

AC_ARG_WITH([libtracecmd],
	[AS_HELP_STRING([--without-libtracecmd], [do not read trace.dat])],
	[], [with_libtracecmd=check])
AS_IF([test "$with_libtracecmd" != no],
	[PKG_CHECK_MODULES([LIBTRACECMD], [libtracecmd libtraceevent libtracefs],
		[AC_DEFINE([HAVE_LIBTRACECMD], [1], [Whether libtracecmd is there to read trace.dat.])],
		[AS_IF([test "$with_libtracecmd" = yes], [AC_MSG_ERROR([libtracecmd was not found])],
			[AC_MSG_WARN([without libtracecmd, trace.dat must be turned into text first])])])])

DEPS_CFLAGS="$DEPS_CFLAGS $LIBARCHIVE_CFLAGS $LIBTRACECMD_CFLAGS"
DEPS_LIBS="$DEPS_LIBS $LIBARCHIVE_LIBS $LIBTRACECMD_LIBS"

# The libraries' own headers are not held to ttop's warnings.
DEPS_CFLAGS=`echo " $DEPS_CFLAGS $JSON_C_CFLAGS $LIBDW_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_ARG_WITH([preload],
	[AS_HELP_STRING([--without-preload], [leave out ttop record's --stacks and --python])],
	[], [with_preload=check])
AS_IF([test "$with_preload" != no], [
	PKG_CHECK_MODULES([PRELOAD], [lttng-ust >= 2.13 libunwind],
		[# LLVM's libunwind has the same name, but not this function.
		AC_CHECK_LIB([unwind], [unw_backtrace], [have_preload=yes], [], [$PRELOAD_LIBS])], [:])
	AS_IF([test "$have_preload" = yes], [],
		[test "$with_preload" = yes], [AC_MSG_ERROR([liblttng-ust 2.13 or libunwind was not found])],
		[AC_MSG_WARN([without liblttng-ust 2.13 and libunwind, ttop record lacks --stacks and --python])])])
AM_CONDITIONAL([HAVE_PRELOAD], [test "$have_preload" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

# The indexer's inner loop runs through many small functions in as many files.
AC_ARG_ENABLE([lto], [AS_HELP_STRING([--disable-lto], [do not optimise across files])])
AS_IF([test "$enable_lto" != no], [
	AC_MSG_CHECKING([whether $CC can optimise across files])
	saved_cflags=$CFLAGS
	CFLAGS="$CFLAGS -Werror -flto=auto -ffat-lto-objects"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()], [LTO="-flto=auto -ffat-lto-objects"])
	CFLAGS=$saved_cflags
	AC_MSG_RESULT([${LTO:-no}])])
AC_SUBST([LTO])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
