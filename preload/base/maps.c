#include "base/maps.h"

#include <fcntl.h>
#include <string.h>

#include "base/compiler.h"
#include "base/sys.h"
#include "base/text.h"

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
enum { READ_FLAG = 1, WRITE_FLAG = 2, SHARE_FLAG = 4, WORDS_BEFORE_PATH = 4 };

static struct mapping parse_line(const char *line)
{
    struct mapping mapping;
    mapping.start = text_read_hex(&line);
    line++;
    mapping.end = text_read_hex(&line);
    mapping.readable = line[READ_FLAG] == 'r';
    mapping.writable = line[WRITE_FLAG] == 'w';
    mapping.shared = line[SHARE_FLAG] == 's';
    text_skip_words(&line, WORDS_BEFORE_PATH);
    mapping.path = line;
    return mapping;
}

static bool walk_lines(int fd, mapping_visitor *visit, void *context)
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
            struct mapping mapping = parse_line(line);
            if (!visit(&mapping, context))
                return true;
        }
        memmove(buffer, line, held_bytes);
    }
}

bool maps_walk(mapping_visitor *visit, void *context)
{
    /* /proc/self/maps is empty once the main thread has exited. */
    int fd = (int)sys(SYS_open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    bool whole = fd >= 0 && walk_lines(fd, visit, context);
    sys_close(&fd);
    return whole;
}
