#include "ingest/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file, so that the command can read at its own pace while we read what it writes. */
static int file_holding(const struct text *text)
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    for (size_t done = 0; descriptor >= 0 && done < text->length;) {
        ssize_t written = pwrite(descriptor, text->bytes + done, text->length - done, (off_t)done);
        if (written <= 0) {
            close(descriptor);
            return -1;
        }
        done += (size_t)written;
    }
    return descriptor;
}

/* Gives the pipe that the command writes to, or -1 with errno set. */
static int start(const char *command, const struct text *input, pid_t *child)
{
    int ends[2] = {-1, -1};
    int source = file_holding(input);
    int failure = source < 0 || pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
    if (!failure) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        failure = posix_spawn(child, "/bin/sh", &actions, NULL,
                              (char *[]){"sh", "-c", (char *)command, NULL}, environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (failure)
            close(ends[0]);
    }
    if (source >= 0)
        close(source);
    errno = failure;
    return failure ? -1 : ends[0];
}

bool pipeline_run(const char *command, const struct text *input, size_t max_bytes,
                  struct text *output, struct error *error)
{
    pid_t child;
    int descriptor = start(command, input, &child);
    if (descriptor < 0)
        return error_set(error, "cannot run '%s': %s", command, strerror(errno));
    char bytes[BUFSIZ];
    for (ssize_t got; output->length <= max_bytes &&
                      (got = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes))) > 0;)
        text_add_bytes(output, bytes, (size_t)got);
    close(descriptor);
    if (output->length > max_bytes)
        kill(child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));

    if (output->length > max_bytes)
        error_set(error, "'%s' writes far more than it was given", command);
    else if (WIFSIGNALED(status))
        error_set(error, "'%s' was killed by signal %d", command, WTERMSIG(status));
    else if (WEXITSTATUS(status))
        error_set(error, "'%s' ended with status %d", command, WEXITSTATUS(status));
    else if (memchr(text_string(output), '\0', output->length))
        error_set(error, "'%s' does not write text", command);
    else
        return true;
    return error_advise(error, "Try it on the output of `prof report --format folded`.");
}
