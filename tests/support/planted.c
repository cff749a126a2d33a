/* Forks once, and sleeps in a known function in both processes. It fails if errno is disturbed. */
#include <errno.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static int planted_sleep(void)
{
	const struct timespec pause = { 0, 50000000 };

	errno = EDOM;
	return nanosleep(&pause, NULL) != 0 || errno != EDOM;
}

int main(void)
{
	pid_t child = fork();
	int status = 0;

	if (child < 0 || planted_sleep())
		return 1;
	return child > 0 && (waitpid(child, &status, 0) != child || status != 0);
}
