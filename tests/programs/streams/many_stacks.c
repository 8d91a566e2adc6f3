/* Says "ready PID", waits for a letter, and then leaks blocks from a stack each, which makes a
 * great deal of stream. After 'x' it exits, and after 'w' it waits for another letter first. After
 * 'e' an exec fails, it leaks as much again, and it execs.
 */
#include "prof.h"
#include "target.h"

enum { LEVELS = 40, BLOCKS = 6000, BLOCK_BYTES = 100, BLOCKS_PER_FLUSH = 100 };

FRAME void branch(int level, uint64_t path);

FRAME void leak(void)
{
    USE(malloc(BLOCK_BYTES));
}

FRAME void left(int level, uint64_t path)
{
    branch(level, path);
}

FRAME void right(int level, uint64_t path)
{
    branch(level, path);
}

FRAME void branch(int level, uint64_t path)
{
    if (level)
        (path & 1 ? left : right)(level - 1, path >> 1);
    else
        leak();
}

/* The flushes keep it from outrunning the shim's thread on a busy machine. */
FRAME void leak_everywhere(void)
{
    for (int i = 0; i < BLOCKS; i++) {
        branch(LEVELS, (uint64_t)random() << 16 ^ (uint64_t)random());
        if (i % BLOCKS_PER_FLUSH == 0)
            prof_flush();
    }
}

int main(void)
{
    char letter;
    dprintf(STDOUT_FILENO, "ready %d\n", getpid());
    CHECK(read(STDIN_FILENO, &letter, 1) == 1);
    leak_everywhere();
    dprintf(STDOUT_FILENO, "done\n");
    CHECK(letter != 'w' || read(STDIN_FILENO, &letter, 1) == 1);
    if (letter == 'x')
        return 0;
    execl("/", "a folder", NULL);
    leak_everywhere();
    CHECK(execl("/bin/true", "true", NULL) == 0);
}
