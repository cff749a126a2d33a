#include "index/clocks.h"

#include "base/error.h"
#include "base/units.h"
#include "dialect/names.h"
#include "index/guests.h"
#include "index/matches.h"

#include <math.h>

/* Times here count from the input's start, each by its host's own clock. */
struct site {
	int64_t first, last;
	struct line line; /* to the clock of its group's first host */
	bool is_placed;
};

/* How `to` leads `from`, by the time of `from`. */
struct bridge {
	uint32_t from, to;
	struct bounds bounds;
	int64_t base; /* taken off every bound, so that doubles keep the nanoseconds */
	struct line line;
	bool is_fitted;
};

struct fitting {
	const struct sources *sources;
	const struct clock_options *options;
	struct site *sites;
	GArray *clocks, *bridges;
	GPtrArray *warnings;
};

static const char *name_of(const struct fitting *fitting, uint32_t host)
{
	return ((const struct host *)fitting->sources->hosts->pdata[host])->name;
}

static struct host_clock *clock_of(const struct fitting *fitting, uint32_t host)
{
	return &g_array_index(fitting->clocks, struct host_clock, host);
}

/* What the last of the options says of a host, or NULL. */
static const char *option_for(char *const *list, const char *host)
{
	const char *value = NULL;

	for (; list && *list; list++)
		if (g_str_has_prefix(*list, host) && *list + strlen(host) == strrchr(*list, '='))
			value = strrchr(*list, '=') + 1;
	return value;
}

static bool read_offset(const char *text, int64_t *ns)
{
	bool is_negative = *text == '-';
	bool good = parse_duration(text + (is_negative || *text == '+'), ns, NULL);

	*ns = good && is_negative ? -*ns : *ns;
	return good;
}

static GArray *read_tids(const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, ",", MAX_CPUS);
	GArray *tids = g_array_new(FALSE, FALSE, sizeof(int64_t));

	for (char **word = words; *word; word++) {
		gint64 tid;

		if (!g_ascii_string_to_signed(*word, 10, 1, INT32_MAX, &tid, NULL))
			return g_array_set_size(tids, 0);
		g_array_append_val(tids, tid);
	}
	return tids;
}

bool clock_options_check(const struct clock_options *options, GError **error)
{
	int64_t unused = 0;

	for (char *const *text = options->offsets; text && *text; text++)
		if (!strchr(*text, '=') || !read_offset(strrchr(*text, '=') + 1, &unused))
			return fail(
				error, ERROR_USAGE,
				"--offset takes a host and a time, as in server=-1.5s, not '%s'",
				*text);
	for (char *const *text = options->vcpus; text && *text; text++) {
		g_autoptr(GArray) tids =
			read_tids(strchr(*text, '=') ? strrchr(*text, '=') + 1 : "");

		if (!tids->len)
			return fail(error, ERROR_USAGE,
				    "--vcpus takes a guest and a tid for each CPU, as in "
				    "guest=154,155, not '%s'",
				    *text);
	}
	return true;
}

static bool check_names(const struct fitting *fitting, char *const *list, GError **error)
{
	for (; list && *list; list++) {
		g_autoptr(GString) names = g_string_new(NULL);
		bool is_known = false;

		for (uint32_t host = 0; host < fitting->clocks->len; host++) {
			is_known |= option_for((char *const[]){ *list, NULL },
					       name_of(fitting, host)) != NULL;
			g_string_append_printf(names, "%s%s", host ? ", " : "",
					       name_of(fitting, host));
		}
		if (!is_known)
			return fail(error, ERROR_FAILED, "'%s' names no host; the trace has: %s",
				    *list, names->str);
	}
	return true;
}

static void ignore_gap(void *data G_GNUC_UNUSED, const struct gap *gap G_GNUC_UNUSED)
{
}

static bool declares_entries(const struct sources *sources)
{
	for (guint i = 0; i < sources->channels->len; i++)
		if (channel_declares(sources->channels->pdata[i], "kvm:kvm_entry"))
			return true;
	return false;
}

static void gather_events(struct fitting *fitting, struct input *input, struct matches *matches,
			  struct guests *guests)
{
	g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(struct clock_event));
	const struct gap_listener listener = { ignore_gap, ignore_gap };
	const struct sources *sources = fitting->sources;
	bool has_guests = declares_entries(sources);
	unsigned count = 0;

	for (const struct event *event; (event = input_next(input, &listener));) {
		while (meanings->len <= event->class->id) {
			const struct event_class *class = sources->classes->pdata[meanings->len];
			struct clock_event meaning = clock_event_bind(
				((const struct channel *)sources->channels->pdata[class->channel])
					->source,
				class);

			g_array_append_val(meanings, meaning);
		}

		const struct clock_event *meaning =
			&g_array_index(meanings, struct clock_event, event->class->id);
		const struct source *source =
			((const struct channel *)sources->channels->pdata[event->class->channel])
				->source;
		struct site *site = &fitting->sites[source->host->id];

		site->first = site->last ? site->first : event->ts;
		site->last = event->ts + 1;
		if (meaning->kind == CLOCK_PACKET_IN || meaning->kind == CLOCK_PACKET_OUT)
			matches_add(matches, source->host->id, event,
				    meaning->kind == CLOCK_PACKET_OUT);
		if (has_guests && source->is_kernel)
			guests_add(guests, source->host->id, event, meaning);
		if (!(++count % 4096))
			input_report(input);
	}
}

static struct bridge *bridge_for(struct fitting *fitting, uint32_t from, uint32_t to, int64_t lead)
{
	for (guint i = 0; i < fitting->bridges->len; i++) {
		struct bridge *bridge = &g_array_index(fitting->bridges, struct bridge, i);

		if (bridge->from == from && bridge->to == to)
			return bridge;
	}
	g_array_append_vals(fitting->bridges,
			    &(struct bridge){ from,
					      to,
					      { g_array_new(FALSE, FALSE, sizeof(struct bound)),
						g_array_new(FALSE, FALSE, sizeof(struct bound)) },
					      lead },
			    1);
	return &g_array_index(fitting->bridges, struct bridge, fitting->bridges->len - 1);
}

static void add_bound(struct fitting *fitting, uint32_t from, uint32_t to, bool is_lower,
		      int64_t ts, int64_t lead)
{
	struct bridge *bridge = bridge_for(fitting, from, to, lead);

	g_array_append_vals(is_lower ? bridge->bounds.lower : bridge->bounds.upper,
			    &(struct bound){ (double)(ts - fitting->sites[from].first),
					     (double)(lead - bridge->base) },
			    1);
}

static void add_packets(struct fitting *fitting, const GArray *pairs)
{
	for (guint i = 0; i < pairs->len; i++) {
		const struct match_pair *pair = &g_array_index(pairs, struct match_pair, i);

		if (pair->sender < pair->receiver)
			add_bound(fitting, pair->receiver, pair->sender, true, pair->received,
				  pair->sent - pair->received);
		else
			add_bound(fitting, pair->sender, pair->receiver, false, pair->sent,
				  pair->received - pair->sent);
	}
}

static void add_guest(struct fitting *fitting, const struct guests *guests, uint32_t guest)
{
	const char *option = option_for(fitting->options->vcpus, name_of(fitting, guest));
	g_autoptr(GArray) chosen = option ? read_tids(option) : NULL;
	struct guest_fit fit;

	if (guests_fit(guests, guest, chosen, &fit)) {
		clock_of(fitting, guest)->runs_on = fit.host;
		clock_of(fitting, guest)->vcpus = g_array_ref(fit.tids);
		for (int is_lower = 0; is_lower < 2; is_lower++) {
			const GArray *bounds = is_lower ? fit.bounds.lower : fit.bounds.upper;

			for (guint i = 0; i < bounds->len; i++)
				add_bound(fitting, guest, fit.host, is_lower,
					  (int64_t)g_array_index(bounds, struct bound, i).x,
					  (int64_t)g_array_index(bounds, struct bound, i).y);
		}
	} else if (chosen) {
		g_ptr_array_add(
			fitting->warnings,
			g_strdup_printf("no host has KVM events of the threads %s that fit %s",
					option, name_of(fitting, guest)));
	}
	if (fit.rival)
		g_ptr_array_add(
			fitting->warnings,
			g_strdup_printf("it is ambiguous which threads of %s run %s, since %" PRId64
					" fits as well as the one chosen; settle it with --vcpus "
					"%s=TID,...",
					name_of(fitting, fit.host), name_of(fitting, guest),
					fit.rival, name_of(fitting, guest)));
	g_array_unref(fit.tids);
	g_array_unref(fit.bounds.lower);
	g_array_unref(fit.bounds.upper);
}

static void fit_bridge(const struct fitting *fitting, struct bridge *bridge)
{
	const struct site *from = &fitting->sites[bridge->from], *to = &fitting->sites[bridge->to];
	double first = fmin(0, (double)(to->first - bridge->base - from->first)),
	       last = (double)(MAX(from->last, to->last - bridge->base) - from->first);

	bridge->is_fitted = fit_line(bridge->bounds, first, last, &bridge->line);
	bridge->line.offset += (double)bridge->base - bridge->line.drift * (double)from->first;
	g_array_unref(bridge->bounds.lower);
	g_array_unref(bridge->bounds.upper);
}

/* The line of the host at one end of a bridge, from that of the host at the other. */
static struct line across(const struct bridge *bridge, uint32_t host, struct line known)
{
	struct line step = bridge->line;

	if (host == bridge->to)
		step = (struct line){ -step.offset / (1 + step.drift),
				      -step.drift / (1 + step.drift), step.accuracy };
	return (struct line){ known.offset + step.offset * (1 + known.drift),
			      (1 + step.drift) * (1 + known.drift) - 1,
			      known.accuracy + step.accuracy };
}

/*
 * Places the host that can be reached most accurately from one that is placed. False if none can.
 */
static bool place_next(struct fitting *fitting)
{
	struct line best = { .accuracy = INFINITY };
	uint32_t host = 0, from = 0;

	for (guint i = 0; i < fitting->bridges->len; i++) {
		const struct bridge *bridge = &g_array_index(fitting->bridges, struct bridge, i);
		uint32_t known = fitting->sites[bridge->from].is_placed ? bridge->from : bridge->to,
			 other = bridge->from + bridge->to - known;

		if (!bridge->is_fitted || !fitting->sites[known].is_placed ||
		    fitting->sites[other].is_placed)
			continue;

		struct line line = across(bridge, other, fitting->sites[known].line);

		if (line.accuracy < best.accuracy) {
			best = line;
			host = other;
			from = known;
		}
	}
	if (isinf(best.accuracy))
		return false;
	fitting->sites[host].line = best;
	fitting->sites[host].is_placed = true;
	clock_of(fitting, host)->group = clock_of(fitting, from)->group;
	clock_of(fitting, host)->is_fitted = !from || clock_of(fitting, from)->is_fitted;
	return true;
}

static void warn_of_clock(const struct fitting *fitting, uint32_t host)
{
	g_ptr_array_add(
		fitting->warnings,
		g_strdup_printf("the clocks of %s and %s are not synchronised, for want of packets "
				"both ways between them; if you know the difference, give --offset "
				"%s=TIME",
				name_of(fitting, 0), name_of(fitting, host),
				name_of(fitting, host)));
}

/*
 * Those with an offset from the user are where they say. Each other group keeps its first's clock.
 */
static void place_hosts(struct fitting *fitting)
{
	enum {
		NAMED_HOSTS = 3
	};
	int apart = 0;

	for (uint32_t host = 0; host < fitting->clocks->len; host++) {
		const char *option = option_for(fitting->options->offsets, name_of(fitting, host));
		int64_t offset = 0;

		fitting->sites[host].is_placed = (option && read_offset(option, &offset)) || !host;
		fitting->sites[host].line.offset = (double)offset;
	}
	for (uint32_t host = 0; host < fitting->clocks->len; host++) {
		if (!fitting->sites[host].is_placed) {
			fitting->sites[host].is_placed = true;
			clock_of(fitting, host)->group = host;
			if (++apart <= NAMED_HOSTS)
				warn_of_clock(fitting, host);
		}
		while (place_next(fitting))
			;
	}
	if (apart > NAMED_HOSTS)
		g_ptr_array_add(fitting->warnings, g_strdup_printf("nor are those of %d more hosts",
								   apart - NAMED_HOSTS));
}

static void conclude(const struct fitting *fitting, int64_t start, const GArray *pairs)
{
	for (uint32_t host = 0; host < fitting->clocks->len; host++) {
		const struct site *site = &fitting->sites[host];
		struct host_clock *clock = clock_of(fitting, host);

		clock->anchor = start + site->first;
		clock->offset = llround(site->line.offset + site->line.drift * (double)site->first);
		clock->drift = site->line.drift;
		clock->accuracy = !host              ? 0
				  : clock->is_fitted ? (int64_t)ceil(site->line.accuracy) + 1
						     : NONE;
	}
	for (guint i = 0; i < pairs->len; i++) {
		const struct match_pair *pair = &g_array_index(pairs, struct match_pair, i);
		struct host_clock *sender = clock_of(fitting, pair->sender),
				  *receiver = clock_of(fitting, pair->receiver);

		receiver->packets += pair->count;
		receiver->early_before += pair->received < pair->sent ? pair->count : 0;
		receiver->early_after += clock_correct(receiver, start + pair->received) <
							 clock_correct(sender, start + pair->sent)
						 ? pair->count
						 : 0;
	}
}

static void clock_clear(void *clock)
{
	g_clear_pointer(&((struct host_clock *)clock)->vcpus, g_array_unref);
}

GArray *clocks_fit(struct input *input, const struct clock_options *options, GPtrArray *warnings,
		   GError **error)
{
	const struct sources *sources = input_sources(input);
	g_autoptr(GArray) clocks = g_array_set_size(
		g_array_new(FALSE, TRUE, sizeof(struct host_clock)), sources->hosts->len);
	g_autoptr(GArray) bridges = g_array_new(FALSE, FALSE, sizeof(struct bridge));
	g_autofree struct site *sites = g_new0(struct site, clocks->len);
	struct fitting fitting = { sources, options, sites, clocks, bridges, warnings };

	g_array_set_clear_func(clocks, clock_clear);
	if (!check_names(&fitting, options->offsets, error) ||
	    !check_names(&fitting, options->vcpus, error))
		return NULL;

	struct matches *matches = matches_new();
	struct guests *guests = guests_new();

	gather_events(&fitting, input, matches, guests);

	g_autoptr(GArray) pairs = matches_finish(matches);

	add_packets(&fitting, pairs);
	for (uint32_t host = 0; host < clocks->len; host++)
		add_guest(&fitting, guests, host);
	guests_free(guests);
	for (guint i = 0; i < bridges->len; i++)
		fit_bridge(&fitting, &g_array_index(bridges, struct bridge, i));
	place_hosts(&fitting);
	conclude(&fitting, input_start(input), pairs);
	return g_steal_pointer(&clocks);
}
