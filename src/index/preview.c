#include "index/preview.h"

#include "base/error.h"
#include "store/store.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Each of the two indexers keeps two threads busy. */
#define ENOUGH_CPUS 4

struct preview {
	struct child *full;
	struct child *child; /* NULL once it has failed */
	int ends[2];         /* of the socket for requests: the parent's, and the child's */
	int asked, answered;
	char *folder, *path;
};

static char *path_for(const struct preview *preview, int number)
{
	return g_strdup_printf("%s/window-%d.db", preview->folder, number);
}

static bool index_window(struct index_order order, const char *path, int64_t at, GError **error)
{
	struct window_order window = { .at = at, .is_required = true };
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || close(fd) != 0)
		return fail_errno(error, path);
	order.path = path;
	order.window = &window;
	order.on_commit = NULL;
	return index_traces(&order, error) && store_settle(path, error);
}

/* The child. It counts each store as one commit. */
static bool serve(const struct index_order *order, void *data, GError **error)
{
	const struct preview *preview = data;
	g_autoptr(GPtrArray) survey = NULL;
	struct index_order own = *order;
	int64_t at;

	own.input.survey = &survey;
	close(preview->ends[0]);
	for (int number = 1; read(preview->ends[1], &at, sizeof at) == sizeof at; number++) {
		g_autofree char *path = path_for(preview, number);

		if (!index_window(own, path, at, error))
			return false;
		order->on_commit(order->hook_data);
	}
	return true;
}

struct preview *preview_start(struct index_order order, const char *folder, struct child *full)
{
	struct preview *preview = g_new0(struct preview, 1);

	preview->full = full;
	preview->folder = g_strdup(folder);
	/* Unlike a pipe, a socket can be written with no SIGPIPE if the child is gone. */
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, preview->ends) != 0) {
		preview->ends[0] = -1;
		return preview;
	}
	preview->child = child_start_task(order, serve, preview, NULL);
	close(preview->ends[1]);
	return preview;
}

void preview_free(struct preview *preview)
{
	if (!preview)
		return;
	child_free(preview->child);
	if (preview->ends[0] >= 0)
		close(preview->ends[0]);
	g_free(preview->folder);
	g_free(preview->path);
	g_free(preview);
}

int preview_fd(const struct preview *preview)
{
	return preview->child ? child_fd(preview->child) : -1;
}

bool preview_is_idle(const struct preview *preview)
{
	return preview->child && preview->asked == preview->answered;
}

static void share_cpus(const struct preview *preview)
{
	child_pause(preview->full, preview->child && preview->asked > preview->answered &&
					   g_get_num_processors() < ENOUGH_CPUS);
}

void preview_ask(struct preview *preview, int64_t at)
{
	g_autofree char *unused = path_for(preview, ++preview->asked - 2);

	unlink(unused);
	if (send(preview->ends[0], &at, sizeof at, MSG_NOSIGNAL) != sizeof at)
		g_clear_pointer(&preview->child, child_free);
	share_cpus(preview);
}

const char *preview_poll(struct preview *preview)
{
	/* The full index meets whatever made this one fail, and reports it. */
	if (preview->child && child_poll(preview->child, NULL) != CHILD_RUNNING)
		g_clear_pointer(&preview->child, child_free);
	if (preview->child && child_commits(preview->child) > preview->answered) {
		g_free(preview->path);
		preview->path = path_for(preview, ++preview->answered);
	}
	share_cpus(preview);
	return preview->path;
}
