#include "ingest/inquiry.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "ingest/inlet.h"
#include "ingest/link.h"

enum { PATIENCE_MS = 2000 };

/* A link on which the answer has arrived, or -1. */
static int ask(const struct shim_socket *shim, struct control_message question)
{
    int link = link_connect(shim);
    if (link < 0)
        return -1;
    if (link_send(link, question) &&
        poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, PATIENCE_MS) > 0)
        return link;
    close(link);
    return -1;
}

bool inquiry_describe(const struct shim_socket *shim, struct procfs_process *process)
{
    struct stat status = {0};
    lstat(shim->path, &status);
    *process = (struct procfs_process){.name = "[no answer]",
                                       .pid = shim->identity.own_pid,
                                       .uid = status.st_uid,
                                       .identity = shim->identity,
                                       .is_out_of_sight = true};
    struct control_description answer;
    int link = ask(shim, (struct control_message){.kind = CONTROL_DESCRIBE});
    if (link < 0)
        return false;
    bool is_whole = recv(link, &answer, sizeof answer, 0) == sizeof answer &&
                    answer.marker == CONTROL_MARKER &&
                    answer.arguments_bytes <= sizeof answer.arguments;
    close(link);
    if (!is_whole)
        return false;
    snprintf(process->name, sizeof process->name, "%.*s", (int)sizeof answer.name, answer.name);
    process->parent_pid = (pid_t)answer.parent_pid;
    process->age_us = (int64_t)answer.age_us;
    process->resident_bytes = (int64_t)answer.resident_bytes;
    process->told_arguments_bytes = answer.arguments_bytes;
    memcpy(process->told_arguments, answer.arguments, answer.arguments_bytes);
    return true;
}

static int receive_descriptor(int link)
{
    int descriptor;
    inlet_receive(link, &(char){0}, 1, &descriptor);
    close(link);
    return descriptor;
}

int inquiry_borrow_binary(const char *directory, struct identity owner, const char *build_id)
{
    struct control_message question = {.kind = CONTROL_LEND_MODULE};
    hex_to_bytes(build_id, question.build_id, sizeof question.build_id);

    struct shim_sockets sockets = {0};
    struct error unfit_folder;
    char *folder = discovery_folder(directory);
    discovery_add_folder(&sockets, folder, &unfit_folder);
    int descriptor = -1;
    for (size_t i = 0; descriptor < 0 && i < sockets.list.count; i++) {
        const struct shim_socket *shim = &sockets.list.items[i];
        int link = identity_equals(shim->identity, owner) ? ask(shim, question) : -1;
        descriptor = link < 0 ? -1 : receive_descriptor(link);
    }
    discovery_free(&sockets);
    free(folder);
    return descriptor;
}
