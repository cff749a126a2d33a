/*
 * Forks once, and sleeps in a known function in both processes. It fails if errno is disturbed.
 * With an argument, it makes the calls that take many buffers or messages instead.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static int planted_sleep(void)
{
	const struct timespec pause = { 0, 50000000 };

	errno = EDOM;
	return nanosleep(&pause, NULL) != 0 || errno != EDOM;
}

static int make_vector_calls(void)
{
	char sent = 'x', got = 0;
	struct iovec out = { &sent, 1 }, in = { &got, 1 };
	struct mmsghdr outgoing = { { .msg_iov = &out, .msg_iovlen = 1 } };
	struct mmsghdr incoming = { { .msg_iov = &in, .msg_iovlen = 1 } };
	int file = memfd_create("planted", 0), pair[2];

	return pwritev(file, &out, 1, 9) != 1 || preadv(file, &in, 1, 9) != 1 || got != sent ||
	       socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) != 0 ||
	       sendmmsg(pair[0], &outgoing, 1, 0) != 1 ||
	       recvmmsg(pair[1], &incoming, 1, 0, NULL) != 1;
}

int main(int argc, char **argv)
{
	if (argc > 1 && argv[1][0])
		return make_vector_calls();

	pid_t child = fork();
	int status = 0;

	if (child < 0 || planted_sleep())
		return 1;
	return child > 0 && (waitpid(child, &status, 0) != child || status != 0);
}
