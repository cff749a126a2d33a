#include "index/child.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* CPU time, not wall time, so that a slow disk or a suspended job is never taken for a hang. */
#define STALL_SECONDS 15

/* Memory that both processes see. */
struct mailbox {
	struct progress progress;
	atomic_int commits;
	struct index_control control;
	int fd;
	bool succeeded, is_outdated;
	char message[2048];
};

struct child {
	pid_t pid; /* 0 once it has been waited for */
	int fd;
	struct mailbox *mailbox;
	char *subject;
	unsigned beats;
	time_t cpu_at_beat;
};

static void announce_commit(void *data)
{
	struct mailbox *mailbox = data;

	mailbox->commits++;
	while (write(mailbox->fd, "", 1) < 0 && errno == EINTR)
		continue;
}

static void detach(pid_t parent)
{
	int null = open("/dev/null", O_RDWR);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(1);
	/* The parent decides what these mean, and cleans up. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
	g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	if (!g_getenv("TTOP_DEBUG"))
		dup2(null, STDERR_FILENO);
}

G_GNUC_NORETURN static void run(struct index_order *order, struct mailbox *mailbox, child_task task,
				void *data)
{
	GError *error = NULL;

	order->input.progress = &mailbox->progress;
	order->on_commit = announce_commit;
	order->control = &mailbox->control;
	order->hook_data = mailbox;
	mailbox->succeeded = task(order, data, &error);
	mailbox->is_outdated = error_is(error, ERROR_OUTDATED);
	if (error)
		g_strlcpy(mailbox->message,
			  aliases_apply(order->discovery->aliases, error->message),
			  sizeof mailbox->message);
	_exit(0);
}

struct child *child_start_task(struct index_order order, child_task task, void *data,
			       GError **error)
{
	struct mailbox *mailbox = mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t parent = getpid(), pid = -1;
	int ends[2];

	signal(SIGCHLD, SIG_DFL);
	if (mailbox == MAP_FAILED || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0 ||
	    (pid = fork()) < 0) {
		fail_errno(error, "cannot start the indexer");
		return NULL;
	}
	if (pid == 0) {
		close(ends[0]);
		mailbox->fd = ends[1];
		detach(parent);
		run(&order, mailbox, task, data);
	}
	close(ends[1]);
	struct child *child = g_new0(struct child, 1);

	*child = (struct child){ .pid = pid,
				 .fd = ends[0],
				 .mailbox = mailbox,
				 .subject = g_strdup(order.discovery->subject) };
	return child;
}

/* Tests need an index that stays half built until they send SIGCONT. */
static void announce_and_hold(void *data)
{
	const struct mailbox *mailbox = data;

	announce_commit(data);
	if (mailbox->commits == 1)
		kill(getpid(), SIGSTOP);
}

static bool index_once(const struct index_order *order, void *live, GError **error)
{
	struct index_order own = *order;

	if (!*(const bool *)live)
		own.on_commit = NULL;
	else if (g_getenv("TTOP_TEST_HOLD"))
		own.on_commit = announce_and_hold;
	return index_traces(&own, error);
}

struct child *child_start(struct index_order order, bool live, GError **error)
{
	return child_start_task(order, index_once, &live, error);
}

int child_fd(const struct child *child)
{
	return child->fd;
}

static int reap(struct child *child)
{
	int status = 0;

	while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	child->pid = 0;
	return status;
}

static bool is_stuck(struct child *child)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(child->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return false;
	if (child->beats != child->mailbox->progress.beats) {
		child->beats = child->mailbox->progress.beats;
		child->cpu_at_beat = used.tv_sec;
	}
	return used.tv_sec - child->cpu_at_beat > STALL_SECONDS &&
	       !child->mailbox->progress.is_ending;
}

static enum child_state conclude(struct child *child, GError **error)
{
	int status = reap(child);

	if (child->mailbox->succeeded)
		return CHILD_DONE;
	if (child->mailbox->message[0])
		fail(error, child->mailbox->is_outdated ? ERROR_OUTDATED : ERROR_FAILED, "%s",
		     child->mailbox->message);
	else
		fail(error, ERROR_FAILED, "%s: the indexer died at %d%%: %s", child->subject,
		     child_permille(child) / 10,
		     WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "Exited");
	return CHILD_FAILED;
}

enum child_state child_poll(struct child *child, GError **error)
{
	char news[256];
	ssize_t len;

	g_assert(child->pid);
	while ((len = read(child->fd, news, sizeof news)) > 0)
		continue;
	if (len == 0)
		return conclude(child, error);
	if (!is_stuck(child))
		return CHILD_RUNNING;
	kill(child->pid, SIGKILL);
	reap(child);
	fail(error, ERROR_FAILED,
	     "%s: the indexer got nowhere for %d s and was stopped; the trace may be damaged",
	     child->subject, STALL_SECONDS);
	return CHILD_FAILED;
}

int child_permille(const struct child *child)
{
	return child->mailbox->progress.permille;
}

int child_commits(const struct child *child)
{
	return child->mailbox->commits;
}

int64_t child_until(const struct child *child)
{
	return child->mailbox->control.until;
}

void child_pause(struct child *child, bool is_paused)
{
	child->mailbox->control.is_paused = is_paused;
}

void child_free(struct child *child)
{
	if (!child)
		return;
	if (child->pid) {
		kill(child->pid, SIGKILL);
		reap(child);
	}
	close(child->fd);
	munmap(child->mailbox, sizeof *child->mailbox);
	g_free(child->subject);
	g_free(child);
}
