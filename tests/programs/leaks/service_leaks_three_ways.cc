/* A service with a true leak, a list that only grows, a bounded cache and a table from start-up.
 * It prints each one's live bytes as it goes. */
#include <list>

#include "node.h"

enum {
    HEADER_BYTES = 512,
    RECORD_BYTES = 1000,
    ENTRY_BYTES = 4096,
    ENTRIES = 2048,
    ROWS = 4096,
    ROW_BYTES = 1024
};

struct record {
    char text[RECORD_BYTES];
};

static std::list<record> audit_log;
static void *volatile cache[ENTRIES];
static void *volatile table[ROWS];

FRAME void *xmalloc(size_t size_bytes)
{
    return memset(node_new(size_bytes, nullptr), 'x', size_bytes);
}

FRAME void load_table()
{
    for (auto &row : table)
        row = xmalloc(ROW_BYTES);
}

FRAME void parse_header()
{
    USE(xmalloc(HEADER_BYTES));
}

FRAME void audit_append()
{
    audit_log.emplace_back();
}

FRAME void cache_put(size_t slot)
{
    free(cache[slot]);
    cache[slot] = xmalloc(ENTRY_BYTES);
}

FRAME void handle(long request)
{
    parse_header();
    audit_append();
    cache_put(request < ENTRIES ? request : random() % ENTRIES);
}

int main()
{
    load_table();
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    for (long request = 0;; request++) {
        handle(request);
        if (request % 100 == 0)
            dprintf(STDOUT_FILENO, "parse_header %ld audit_append %ld cache_put %d load_table %d\n",
                    request * HEADER_BYTES, request * (RECORD_BYTES + 16), ENTRIES * ENTRY_BYTES,
                    ROWS * ROW_BYTES);
        struct timespec due = timespec_of(start_ns + request * MILLISECOND_NS);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
    }
}
