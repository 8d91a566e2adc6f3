/* Obeys letters on stdin, and prints "done RESIDENT_PAGES" after each. */
#include "harmless/witness.h"

enum { LEVELS = 480, STEPS = 1000000, PATHS = 30, WANDER_MS = 100 };

FRAME void branch(int level);

FRAME void left(int level)
{
    branch(level);
}

FRAME void right(int level)
{
    branch(level);
}

FRAME void branch(int level)
{
    if (level)
        (random() % 2 ? left : right)(level - 1);
    for (int step = 0; level == 0 && step < STEPS; step++)
        USE(step);
}

/* Every sample has a deep stack of its own, which makes a great deal of stream. */
FRAME void wander(void)
{
    int64_t end_ns = thread_cpu_ns() + WANDER_MS * MILLISECOND_NS;
    while (thread_cpu_ns() < end_ns) {
        for (int path = 0; path < PATHS; path++)
            branch(LEVELS);
    }
}

static volatile char *volatile nowhere;

static void report_size(void)
{
    long pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%*d %ld", &pages) == 1 && fclose(sizes) == 0);
    dprintf(STDOUT_FILENO, "done %ld\n", pages);
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    for (char letter; read(STDIN_FILENO, &letter, 1) == 1; report_size()) {
        if (letter == 'f')
            at_first();
        else if (letter == 'l')
            at_last();
        else if (letter == 'b')
            wander();
        else if (letter == 'a')
            abort();
        else if (letter == 'c')
            *nowhere = 0;
        else if (letter == 'k')
            raise(SIGKILL);
    }
}
