/* Preloaded into a server, this kills it the moment that it closes a connection that has ended. */
#include <signal.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int close(int descriptor)
{
    char byte;
    bool has_ended = recv(descriptor, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
    int result = (int)syscall(SYS_close, descriptor);
    if (has_ended)
        kill(getpid(), SIGKILL);
    return result;
}
