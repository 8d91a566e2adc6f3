/* A child starts with a pipe and a lock. Both go when it closes them, and a record lock stays. */
#include <sched.h>
#include <sys/file.h>

#include "harmless/witness.h"

static int ends[2];
static int file;
static struct flock whole = {.l_type = F_WRLCK};

static void see_record_lock(void)
{
    CHECK(fcntl(file, F_GETLK, &whole) == 0 && whole.l_pid == getppid());
}

int main(void)
{
    char byte;
    file = open("lock", O_RDWR | O_CREAT, S_IRWXU);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && flock(file, LOCK_EX) == 0);
    CHECK(daemon(1, 1) == 0);
    close(ends[1]);
    close(file);
    file = open("lock", O_RDWR);
    CHECK(flock(file, LOCK_EX) == 0 && fcntl(ends[0], F_SETFL, 0) == 0);
    CHECK(read(ends[0], &byte, 1) == 0);

    /* This call gives the process a new helper thread, with copies of every descriptor. */
    CHECK(fcntl(file, F_SETLK, &whole) == 0 && unshare(CLONE_FS) == 0);
    CHECK(run_in_child(see_record_lock) == 0);
    at_last();
}
