/* One thread for each kind of wait. All block at once, until the main thread releases them. */
#include <poll.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "wall/stopwatch.h"

enum { READ_END, WRITE_END, ENDS };

/* Long beside the time that a thread may queue as it ends, which counts as blocked. */
static const int64_t wait_ns = 2 * SECOND_NS;
static sem_t started;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int pipe_ends[ENDS];
static int socket_ends[ENDS];
static int contended_file;
static pid_t child;

FRAME void in_sleep(void)
{
    doze(wait_ns);
}

FRAME void in_mutex(void)
{
    CHECK(pthread_mutex_lock(&mutex) == 0);
}

FRAME void in_pipe(void)
{
    char byte;
    CHECK(read(pipe_ends[READ_END], &byte, 1) == 0);
}

FRAME void in_socket(void)
{
    char byte;
    CHECK(read(socket_ends[READ_END], &byte, 1) == 0);
}

FRAME void in_recv(void)
{
    char byte;
    CHECK(recv(socket_ends[READ_END], &byte, 1, 0) == 0);
}

FRAME void in_poll(void)
{
    struct pollfd watched = {.fd = pipe_ends[READ_END], .events = POLLIN};
    CHECK(poll(&watched, 1, -1) == 1);
}

FRAME void in_waitpid(void)
{
    CHECK(waitpid(child, NULL, 0) == child);
}

FRAME void in_flock(void)
{
    CHECK(flock(contended_file, LOCK_EX) == 0);
}

static struct waiter {
    const char *name;
    void (*wait)(void);
    pthread_t thread;
} waiters[] = {
#define WAITER(function)                                                                           \
    {                                                                                              \
        .name = #function, .wait = (function)                                                      \
    }
    WAITER(in_sleep), WAITER(in_mutex), WAITER(in_pipe),    WAITER(in_socket),
    WAITER(in_recv),  WAITER(in_poll),  WAITER(in_waitpid), WAITER(in_flock),
};

FRAME void *run_waiter(void *argument)
{
    const struct waiter *waiter = argument;
    /* Not a barrier: that would be a second wait, which a look may miss. */
    CHECK(sem_post(&started) == 0);
    struct stopwatch start = stopwatch_read();
    waiter->wait();
    stopwatch_report(waiter->name, start);
    return NULL;
}

/* The child lives until the pipe is closed. */
static void start_child(void)
{
    CHECK(pipe(pipe_ends) == 0);
    child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        char byte;
        close(pipe_ends[WRITE_END]);
        _exit((int)read(pipe_ends[READ_END], &byte, 1));
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 1);
    start_child();
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    int held_file = open(argv[0], O_RDONLY);
    contended_file = open(argv[0], O_RDONLY);
    CHECK(flock(held_file, LOCK_EX) == 0);

    CHECK(sem_init(&started, 0, 0) == 0);
    for (size_t index = 0; index < LENGTH(waiters); index++)
        CHECK(pthread_create(&waiters[index].thread, NULL, run_waiter, &waiters[index]) == 0);
    for (size_t index = 0; index < LENGTH(waiters); index++)
        CHECK(sem_wait(&started) == 0);
    doze(wait_ns);

    pthread_mutex_unlock(&mutex);
    close(pipe_ends[WRITE_END]);
    close(socket_ends[WRITE_END]);
    close(held_file);
    for (size_t index = 0; index < LENGTH(waiters); index++)
        CHECK(pthread_join(waiters[index].thread, NULL) == 0);
}
