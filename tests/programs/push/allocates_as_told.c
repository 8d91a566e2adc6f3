/* Allocates blocks of 100 bytes and keeps them until its input ends:
 * `plain`, `stacks`, `deep` or `tags`. */
#include <prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_BYTES = 100, FORKS = 15, PADDING = 130, DEEPEST = 1010, CUSTOMERS = 300, KEYS = 14 };

static void *volatile kept;

static void keep_block(void)
{
    kept = malloc(BLOCK_BYTES);
}

/* Each call is a frame of its own, so this has 2^forks stacks. */
static void fork_stack(int forks)
{
    if (!forks) {
        keep_block();
        return;
    }
    fork_stack(forks - 1);
    fork_stack(forks - 1);
}

static void descend(int depth, int forks)
{
    if (depth)
        descend(depth - 1, forks);
    else
        fork_stack(forks);
}

static void serve_customers(void)
{
    char text[sizeof "customer-2147483647"];
    for (int i = 0; i < CUSTOMERS; i++) {
        snprintf(text, sizeof text, "customer-%d", i);
        prof_tag("customer", text);
        keep_block();
    }
    for (int i = 0; i < KEYS; i++) {
        snprintf(text, sizeof text, "key-%d", i);
        prof_tag(text, "set");
    }
    keep_block();
}

static void check_out(void)
{
    prof_span_begin("checkout");
    prof_tag("http.route", "/caf\xe9");
    prof_tag("__name__", "mine");
    prof_tag("pid", "1");
    keep_block();
    prof_trace("0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331");
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        continue;
}

int main(int count, char **arguments)
{
    const char *what = arguments[count - 1];
    if (strcmp(what, "stacks") == 0)
        descend(PADDING, FORKS);
    else if (strcmp(what, "deep") == 0)
        descend(DEEPEST, 0);
    else if (strcmp(what, "tags") == 0)
        serve_customers();
    else
        check_out();
    return (int)read(STDIN_FILENO, &(char){0}, 1);
}
