#include "base/lines.h"

#include <fcntl.h>
#include <string.h>

#include "base/compiler.h"
#include "base/sys.h"

static bool walk_open_file(int fd, line_visitor *visit, void *context)
{
    static char buffer[2 * PATH_BYTES];
    size_t held_bytes = 0;
    for (;;) {
        long read_bytes = sys(SYS_read, fd, buffer + held_bytes, sizeof buffer - held_bytes);
        if (read_bytes <= 0)
            return read_bytes == 0 && held_bytes == 0;
        held_bytes += (size_t)read_bytes;

        char *line = buffer;
        for (char *end; (end = memchr(line, '\n', held_bytes)); line = end + 1) {
            *end = '\0';
            held_bytes -= (size_t)(end + 1 - line);
            if (!visit(line, context))
                return true;
        }
        memmove(buffer, line, held_bytes);
    }
}

bool lines_walk(const char *path, line_visitor *visit, void *context)
{
    int fd = (int)sys(SYS_open, path, O_RDONLY | O_CLOEXEC);
    bool whole = fd >= 0 && walk_open_file(fd, visit, context);
    sys_close(&fd);
    return whole;
}
