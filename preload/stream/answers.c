#include "stream/answers.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "stream/process_records.h"
#include "stream/socket.h"
#include "unwind/module.h"

static void describe(int fd)
{
    static struct control_description answer;
    answer.marker = CONTROL_MARKER;
    answer.parent_pid = (uint32_t)sys(SYS_getppid);
    answer.age_us = clock_now_us() - target.start_us;
    answer.resident_bytes = process_records_resident_bytes();
    answer.arguments_bytes = LESSER(target.arguments_bytes, sizeof answer.arguments);
    text_format(answer.name, sizeof answer.name, "%s", target.name);
    memcpy(answer.arguments, target.arguments, answer.arguments_bytes);
    sys(SYS_sendto, fd, &answer, sizeof answer, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static const struct module *module_with_build_id(const uint8_t start[CONTROL_BUILD_ID_BYTES])
{
    const struct module *module;
    for (uint32_t id = 1; (module = module_by_id(id)); id++) {
        size_t size_bytes = LESSER(module->build_id_bytes, CONTROL_BUILD_ID_BYTES);
        if (size_bytes && !(module->flags & WIRE_MODULE_VDSO) &&
            memcmp(module->build_id, start, size_bytes) == 0)
            return module;
    }
    return NULL;
}

/* The path may lead to something else by now, and nothing but a binary is ever lent. */
static int open_binary(const char *path)
{
    struct stat status = {0};
    char magic[SELFMAG] = {0};
    if (sys(SYS_stat, path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    int fd = (int)sys(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    sys(SYS_pread64, fd, magic, sizeof magic, 0);
    if (memcmp(magic, ELFMAG, sizeof magic) != 0)
        sys_close(&fd);
    return fd;
}

static void lend(int fd, const struct module *module)
{
    if (!module)
        return;
    int binary = open_binary(*module->path ? module->path : "/proc/thread-self/exe");
    if (binary < 0)
        return;
    socket_send_descriptor(fd, 0, binary);
    sys_close(&binary);
}

void answers_serve(struct connection *connection)
{
    const struct control_message *question = &connection->question;
    if (!question->kind || connection->state != CONNECTION_SILENT)
        return;
    if (question->kind == CONTROL_DESCRIBE)
        describe(connection->fd);
    else
        lend(connection->fd, module_with_build_id(question->build_id));
    connection_close(connection);
}
