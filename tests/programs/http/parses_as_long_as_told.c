/* A service whose parse() takes the milliseconds of its argument. It runs until its input ends. */
#include <poll.h>

#include "target.h"

enum { RENDER_MS = 10, REST_MS = 20, KEPT_BYTES = 1 << 16, DECIMAL = 10 };

FRAME void parse(int64_t milliseconds)
{
    burn(around(milliseconds * MILLISECOND_NS));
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
