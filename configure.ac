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
	[glib-2.0 >= 2.68 sqlite3 >= 3.34 libzstd >= 1.4 zlib ncursesw])
AC_SEARCH_LIBS([ceil], [m])
AC_SEARCH_LIBS([dlsym], [dl])

# TTOP_OPTIONAL(NAME, PREFIX, MODULES, WHAT IT GIVES, [A FURTHER TEST, WHICH MAY SET found=no])
# Makes --without-NAME, HAVE_PREFIX for C and Automake, PREFIX_CFLAGS and PREFIX_LIBS,
# and a line for the summary and for ttop --version.
AC_DEFUN([TTOP_OPTIONAL], [
	AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])],
		[wanted=$withval], [wanted=check])
	found=no
	AS_IF([test "$wanted" != no], [PKG_CHECK_MODULES([$2], [$3], [found=yes; $5], [:])])
	AS_IF([test "$found" = yes],
		[AC_DEFINE([HAVE_$2], [1], [Whether $1 is there, for $4.])
		optional_parts="${optional_parts}with $1: $4\\n"],
		[test "$wanted" = yes], [AC_MSG_ERROR([--with-$1 needs $3])],
		[optional_parts="${optional_parts}without $1: lacks $4\\n"])
	AM_CONDITIONAL([HAVE_$2], [test "$found" = yes])])

# TTOP_LIBRARY takes the same, for a library that ttop itself links with.
AC_DEFUN([TTOP_LIBRARY], [
	TTOP_OPTIONAL($@)
	AS_IF([test "$found" = yes],
		[DEPS_CFLAGS="$DEPS_CFLAGS $$2_CFLAGS" DEPS_LIBS="$DEPS_LIBS $$2_LIBS"])])

TTOP_LIBRARY([babeltrace2], [BABELTRACE2], [babeltrace2 >= 2.0],
	[CTF that LTTng did not write])
TTOP_LIBRARY([json-c], [JSON_C], [json-c >= 0.14], [the direct decoder for CTF 2])
TTOP_LIBRARY([libdw], [LIBDW], [libdw libelf], [function names from binaries])
TTOP_LIBRARY([libarchive], [LIBARCHIVE], [libarchive], [tar and zip archives])
TTOP_LIBRARY([libtraceevent], [LIBTRACEEVENT], [libtraceevent >= 1.3],
	[trace.dat, and tracepoints in perf.data])
TTOP_LIBRARY([libtracefs], [LIBTRACEFS], [libtracefs >= 1.0], [recording with ftrace])

# LLVM's libunwind has the same name, but not this function.
TTOP_OPTIONAL([preload], [PRELOAD], [lttng-ust >= 2.13 libunwind],
	[ttop record --stacks and --python],
	[AC_CHECK_LIB([unwind], [unw_backtrace], [:], [found=no], [$PRELOAD_LIBS])])

AC_DEFINE_UNQUOTED([OPTIONAL_PARTS], ["$optional_parts"], [What this build has and lacks.])

# The libraries' own headers are not held to ttop's warnings.
DEPS_CFLAGS=`echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g'`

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
	CFLAGS="$CFLAGS -Werror -flto=auto -ffat-lto-objects -fno-plt"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()], [LTO="-flto=auto -ffat-lto-objects -fno-plt"])
	CFLAGS=$saved_cflags
	AC_MSG_RESULT([${LTO:-no}])])
AC_SUBST([LTO])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# Even a quiet run says what is missing.
AS_IF([test "$silent" = yes], [shown='^without'], [shown=.])
printf '%b' "$optional_parts" | sed -n "/$shown/s/^/ttop: /p"
