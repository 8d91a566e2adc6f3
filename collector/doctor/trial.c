#include "doctor/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/memory.h"

/* The loader would wait for ever on a library that is a pipe. */
enum { PATIENCE_MS = 30000 };

static int spawn(pid_t *pid, const char *const *arguments, const char *const *variables, int output)
{
    ARRAY(const char *) environment = {0};
    const char *folders = getenv("LD_LIBRARY_PATH");
    char *search = memory_format("LD_LIBRARY_PATH=%s", folders ? folders : "");
    for (; *variables; variables++)
        array_push(&environment, *variables);
    array_push(&environment, search);
    array_push(&environment, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure = posix_spawn(pid, arguments[0], &actions, NULL, (char *const *)arguments,
                              (char *const *)environment.items);
    posix_spawn_file_actions_destroy(&actions);
    array_free(&environment);
    free(search);
    return failure;
}

static bool read_to_end(int descriptor, struct text *output)
{
    char block[BUFSIZ];
    while (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, PATIENCE_MS) > 0) {
        ssize_t got = read(descriptor, block, sizeof block);
        if (got <= 0)
            return true;
        text_add_bytes(output, block, (size_t)got);
    }
    return false;
}

int trial_run(const char *const *arguments, const char *const *variables, struct text *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    /* If prof's parent left it ignored, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = 0;
    int status = -1;
    int failure = spawn(&pid, arguments, variables, ends[1]);
    close(ends[1]);
    if (!failure) {
        if (!read_to_end(ends[0], output))
            kill(pid, SIGKILL);
        waitpid(pid, &status, 0);
    }
    close(ends[0]);
    errno = failure;
    return status;
}
