/* A fixed amount of work for other profilers to measure, three quarters of it in heavy(). */
#include <stdlib.h>

enum { DECIMAL = 10 };

static volatile long sink;

__attribute__((noinline)) static void heavy(long rounds)
{
    for (long i = 0; i < 3 * rounds; i++)
        sink += i;
}

__attribute__((noinline)) static void light(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink += i;
}

int main(int count, char **arguments)
{
    long rounds = count > 1 ? strtol(arguments[1], NULL, DECIMAL) : 1;
    heavy(rounds);
    light(rounds);
    return 0;
}
