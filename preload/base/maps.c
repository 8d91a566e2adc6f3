#include "base/maps.h"

#include "base/lines.h"
#include "base/text.h"

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
enum { READ_FLAG = 1, WRITE_FLAG = 2, EXECUTE_FLAG = 3, SHARE_FLAG = 4, WORDS_BEFORE_PATH = 4 };

static struct mapping parse_line(const char *line)
{
    struct mapping mapping;
    mapping.start = text_read_hex(&line);
    line++;
    mapping.end = text_read_hex(&line);
    mapping.readable = line[READ_FLAG] == 'r';
    mapping.writable = line[WRITE_FLAG] == 'w';
    mapping.executable = line[EXECUTE_FLAG] == 'x';
    mapping.shared = line[SHARE_FLAG] == 's';
    text_skip_words(&line, WORDS_BEFORE_PATH);
    mapping.path = line;
    return mapping;
}

struct walk {
    mapping_visitor *visit;
    void *context;
};

static bool visit_line(const char *line, void *context)
{
    const struct walk *walk = context;
    struct mapping mapping = parse_line(line);
    return walk->visit(&mapping, walk->context);
}

bool maps_walk(mapping_visitor *visit, void *context)
{
    /* /proc/self/maps is empty once the main thread has exited. */
    return lines_walk("/proc/thread-self/maps", visit_line, &(struct walk){visit, context});
}
