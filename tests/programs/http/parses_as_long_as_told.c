/* A service whose parse() takes the milliseconds of its argument. It runs until its input ends. */
#include <poll.h>

#include "target.h"

enum { RENDER_MS = 10, REST_MS = 20, KEPT_BYTES = 1 << 16, STEPS = 100000, DECIMAL = 10 };

/* It does not call burn(), so that the time is its own. */
FRAME void parse(int64_t milliseconds)
{
    int64_t end_ns = thread_cpu_ns() + around(milliseconds * MILLISECOND_NS);
    while (thread_cpu_ns() < end_ns) {
        for (int step = 0; step < STEPS; step++)
            USE(step);
    }
}

FRAME void render(void)
{
    burn(around(RENDER_MS * MILLISECOND_NS));
}

FRAME void remember(void)
{
    void *block = malloc(KEPT_BYTES);
    USE(block);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    do {
        parse(strtol(arguments[1], NULL, DECIMAL));
        render();
        remember();
    } while (poll(&input, 1, REST_MS) == 0);
    return 0;
}
