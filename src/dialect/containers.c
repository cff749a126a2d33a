#include "dialect/containers.h"

#include <glib.h>

/*
 * Docker, containerd, CRI-O and Podman put an id of 64 digits in the path, and show 12 of them.
 * LXC and systemd-machined put the container's name there.
 */
#define PATTERN                                                                                    \
	"(?|(?<!conmon-)(?<![0-9a-f])([0-9a-f]{12})[0-9a-f]{52}(?:\\.scope)?(?:/|$)"               \
	"|/lxc(?:\\.payload)?[./](?!monitor)([^/]+)"                                               \
	"|/(?:machine-|systemd-nspawn@)([^/]+)\\.(?:scope|service))"

char *container_of_cgroup(const char *cgroup)
{
	static GRegex *regex;
	g_autoptr(GMatchInfo) match = NULL;

	if (g_once_init_enter(&regex))
		g_once_init_leave(&regex, g_regex_new(PATTERN, G_REGEX_RAW, 0, NULL));
	return g_regex_match(regex, cgroup, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
