AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS) $(LTO)
LDADD = libttop.a $(DEPS_LIBS) $(JSON_C_LIBS)
ARFLAGS = cr

bin_PROGRAMS = ttop
noinst_LIBRARIES = libttop.a

ttop_SOURCES = \
	src/cli/browse.c \
	src/cli/cache.c \
	src/cli/cli.h \
	src/cli/cycles.c \
	src/cli/index.c \
	src/cli/info.c \
	src/cli/links.c \
	src/cli/main.c \
	src/cli/path.c \
	src/cli/prose.c \
	src/cli/prose.h \
	src/cli/screen.c \
	src/cli/sql.c \
	src/cli/table.c \
	src/cli/why.c \
	src/cli/workspace.c

libttop_a_SOURCES = \
	src/base/base.h \
	src/base/bytes.c \
	src/base/bytes.h \
	src/base/error.c \
	src/base/error.h \
	src/base/heap.c \
	src/base/heap.h \
	src/base/intmap.c \
	src/base/intmap.h \
	src/base/progress.h \
	src/base/signals.c \
	src/base/signals.h \
	src/base/text.c \
	src/base/text.h \
	src/base/units.c \
	src/base/units.h \
	src/event/block.c \
	src/event/block.h \
	src/event/event.c \
	src/event/event.h \
	src/event/feed.h \
	src/event/field.c \
	src/event/field.h \
	src/event/render.c \
	src/event/render.h \
	src/event/roster.c \
	src/event/roster.h \
	src/index/child.c \
	src/index/child.h \
	src/index/draft.c \
	src/index/draft.h \
	src/index/indexer.c \
	src/index/indexer.h \
	src/index/session.c \
	src/index/session.h \
	src/input/babeltrace/graph.c \
	src/input/babeltrace/graph.h \
	src/input/babeltrace/pack.c \
	src/input/babeltrace/pack.h \
	src/input/babeltrace/reader.c \
	src/input/babeltrace/view.c \
	src/input/babeltrace/view.h \
	src/input/ctf/assemble.c \
	src/input/ctf/decode.c \
	src/input/ctf/decode.h \
	src/input/ctf/direct.c \
	src/input/ctf/direct.h \
	src/input/ctf/fragments.c \
	src/input/ctf/metadata.c \
	src/input/ctf/metadata.h \
	src/input/ctf/packets.c \
	src/input/ctf/packets.h \
	src/input/ctf/plan.c \
	src/input/ctf/plan.h \
	src/input/ctf/steps.c \
	src/input/ctf/steps.h \
	src/input/ctf/trace.c \
	src/input/ctf/trace.h \
	src/input/ctf/tsdl.c \
	src/input/ctf/tsdl_lexer.c \
	src/input/ctf/tsdl_lexer.h \
	src/input/ctf/tsdl_types.c \
	src/input/ctf/tsdl_types.h \
	src/input/discover.c \
	src/input/discover.h \
	src/input/hosts.c \
	src/input/hosts.h \
	src/input/input.c \
	src/input/input.h \
	src/input/stream.c \
	src/input/stream.h \
	src/model/abi.c \
	src/model/abi.h \
	src/model/counters.c \
	src/model/counters.h \
	src/model/coverage.c \
	src/model/coverage.h \
	src/model/cpus.c \
	src/model/cpus.h \
	src/model/descriptors.c \
	src/model/descriptors.h \
	src/model/dialect.c \
	src/model/dialect.h \
	src/model/disk.c \
	src/model/disk.h \
	src/model/episodes.c \
	src/model/episodes.h \
	src/model/file_calls.c \
	src/model/file_calls.h \
	src/model/files.c \
	src/model/files.h \
	src/model/inventory.c \
	src/model/inventory.h \
	src/model/irq.c \
	src/model/irq.h \
	src/model/leaving.c \
	src/model/leaving.h \
	src/model/links.c \
	src/model/links.h \
	src/model/model.c \
	src/model/model.h \
	src/model/objects.c \
	src/model/objects.h \
	src/model/process.c \
	src/model/process.h \
	src/model/sched.c \
	src/model/sched.h \
	src/model/sockets.c \
	src/model/sockets.h \
	src/model/syscall.c \
	src/model/syscall.h \
	src/model/threads.c \
	src/model/threads.h \
	src/model/timers.c \
	src/model/timers.h \
	src/model/twins.c \
	src/model/twins.h \
	src/model/waits.c \
	src/model/waits.h \
	src/model/world.h \
	src/query/cells.c \
	src/query/cells.h \
	src/query/charts.c \
	src/query/charts.h \
	src/query/column.c \
	src/query/column.h \
	src/query/cycle_contrast.c \
	src/query/cycles.c \
	src/query/cycles.h \
	src/query/export.c \
	src/query/export.h \
	src/query/findings.c \
	src/query/findings.h \
	src/query/findings/delays.c \
	src/query/findings/disks.c \
	src/query/findings/finder.h \
	src/query/findings/habits.c \
	src/query/findings/losses.c \
	src/query/findings/spawns.c \
	src/query/findings/waits.c \
	src/query/group.c \
	src/query/group.h \
	src/query/intervals.c \
	src/query/intervals.h \
	src/query/link_graph.c \
	src/query/link_graph.h \
	src/query/moment.c \
	src/query/moment.h \
	src/query/needs.c \
	src/query/needs.h \
	src/query/overview.c \
	src/query/overview.h \
	src/query/page.c \
	src/query/part_words.c \
	src/query/parts.c \
	src/query/parts.h \
	src/query/path.c \
	src/query/path.h \
	src/query/path_cells.c \
	src/query/path_cells.h \
	src/query/priority.c \
	src/query/priority.h \
	src/query/quantiles.c \
	src/query/quantiles.h \
	src/query/query.c \
	src/query/query.h \
	src/query/remarks.c \
	src/query/remarks.h \
	src/query/rowset.c \
	src/query/rowset.h \
	src/query/series.c \
	src/query/sql.c \
	src/query/sql.h \
	src/query/sql_functions.c \
	src/query/sql_result.c \
	src/query/table.c \
	src/query/table.h \
	src/query/tables.c \
	src/query/tables.h \
	src/query/tables/blocks.c \
	src/query/tables/counters.c \
	src/query/tables/cpus.c \
	src/query/tables/critical_path.c \
	src/query/tables/cycles.c \
	src/query/tables/disk_requests.c \
	src/query/tables/episodes.c \
	src/query/tables/events.c \
	src/query/tables/file_ops.c \
	src/query/tables/findings.c \
	src/query/tables/gaps.c \
	src/query/tables/hosts.c \
	src/query/tables/irqs.c \
	src/query/tables/links.c \
	src/query/tables/messages.c \
	src/query/tables/sockets.c \
	src/query/tables/states.c \
	src/query/tables/switches.c \
	src/query/tables/syscalls.c \
	src/query/tables/threads.c \
	src/query/tables/top.c \
	src/query/tables/trace.c \
	src/query/tables/usage.c \
	src/query/tables/wakeups.c \
	src/query/threads.c \
	src/query/threads.h \
	src/query/tree.c \
	src/query/tree.h \
	src/query/vtab.c \
	src/query/vtab.h \
	src/query/why.c \
	src/query/why.h \
	src/store/catalog.c \
	src/store/catalog.h \
	src/store/lane.c \
	src/store/lane.h \
	src/store/lane_reader.c \
	src/store/lane_reader.h \
	src/store/records.c \
	src/store/records.h \
	src/store/rows.c \
	src/store/rows.h \
	src/store/schema.c \
	src/store/schema.h \
	src/store/scribe.c \
	src/store/scribe.h \
	src/store/states.c \
	src/store/states.h \
	src/store/store.c \
	src/store/store.h \
	src/store/thread_list.c \
	src/store/thread_list.h \
	src/store/writer.c \
	src/store/writer.h \
	ui/app/app.c \
	ui/app/app.h \
	ui/app/causes.c \
	ui/app/commands.c \
	ui/app/frame.c \
	ui/app/pages.c \
	ui/app/travel.c \
	ui/browser.c \
	ui/browser.h \
	ui/core/actions.c \
	ui/core/actions.h \
	ui/core/jobs.c \
	ui/core/jobs.h \
	ui/core/stage.c \
	ui/core/stage.h \
	ui/core/view.c \
	ui/core/view.h \
	ui/term/canvas.c \
	ui/term/canvas.h \
	ui/term/keys.c \
	ui/term/keys.h \
	ui/term/terminal.c \
	ui/term/terminal.h \
	ui/views/menu.c \
	ui/views/page.c \
	ui/views/path_lanes.c \
	ui/views/remarks.c \
	ui/views/remarks.h \
	ui/views/table.c \
	ui/views/table.h \
	ui/views/table_commands.c \
	ui/views/timeline.c \
	ui/views/views.h \
	ui/widgets/axis.c \
	ui/widgets/axis.h \
	ui/widgets/cell_cache.c \
	ui/widgets/cell_cache.h \
	ui/widgets/chart.c \
	ui/widgets/chart.h \
	ui/widgets/chart_painter.c \
	ui/widgets/columns.c \
	ui/widgets/columns.h \
	ui/widgets/gauge.c \
	ui/widgets/gauge.h \
	ui/widgets/lane_list.c \
	ui/widgets/lane_list.h \
	ui/widgets/lane_painter.c \
	ui/widgets/lane_painter.h \
	ui/widgets/pivot.c \
	ui/widgets/pivot.h \
	ui/widgets/preset.c \
	ui/widgets/preset.h \
	ui/widgets/preset_file.c \
	ui/widgets/prompt.c \
	ui/widgets/prompt.h \
	ui/widgets/question.c \
	ui/widgets/question.h \
	ui/widgets/ranking.c \
	ui/widgets/ranking.h \
	ui/widgets/saver.c \
	ui/widgets/saver.h \
	ui/widgets/sheet.c \
	ui/widgets/sheet.h \
	ui/widgets/strip.c \
	ui/widgets/strip.h \
	ui/widgets/thread_search.c \
	ui/widgets/thread_search.h \
	ui/widgets/window.c \
	ui/widgets/window.h

dist_man_MANS = man/ttop.1
dist_pkgdata_DATA = data/rt-inversion.tar.xz
EXTRA_DIST = bootstrap COPYING tests/data tests/support/tap.sh $(SHELL_TESTS)
CLEANFILES =

samples: samples/rt-inversion
samples/rt-inversion: data/rt-inversion.tar.xz
	$(AM_V_GEN)$(MKDIR_P) samples && tar -xmf $(srcdir)/data/rt-inversion.tar.xz -C samples

clean-local:
	rm -rf samples

.PHONY: samples

# Tests speak TAP. Programs are unit tests; scripts drive the real binary.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
TEST_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = TTOP_BUILD='$(abs_builddir)'; export TTOP_BUILD;
TESTS = $(UNIT_TESTS) $(SHELL_TESTS)
check_PROGRAMS = tests/support/mktrace $(UNIT_TESTS)
EXTRA_PROGRAMS =
UNIT_TESTS =

RECORDER = tests/support/recorder.c tests/support/recorder.h
tests_support_mktrace_SOURCES = tests/support/mktrace.c $(RECORDER)

SHELL_TESTS = \
	tests/cli/commands.test \
	tests/cli/damage.test \
	tests/cli/files.test \
	tests/cli/findings.test \
	tests/cli/layers.test \
	tests/cli/limits.test \
	tests/cli/path.test \
	tests/cli/readers.test \
	tests/cli/reports.test \
	tests/cli/scenarios.test \
	tests/cli/store.test \
	tests/cli/threads.test \
	tests/cli/usage.test \
	tests/cli/why.test \
	tests/screen/keys.test \
	tests/screen/tables.test \
	tests/screen/terminal.test

include tests/unit/unit.am
include tests/fuzz/fuzz.am
include tests/bench/bench.am
