/* Keeps 64 MiB, which with an argument comes from a raw system call, and otherwise from malloc in
 * blocks that glibc maps one by one. */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "target.h"

enum { PIECES = 64, PIECE_BYTES = 1 << 20 };

static void *volatile pieces[PIECES];

static void *map_piece(void)
{
    return (void *)syscall(SYS_mmap, NULL, PIECE_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(int argument_count, char **arguments)
{
    (void)arguments;
    for (int i = 0; i < PIECES; i++)
        pieces[i] = memset(argument_count > 1 ? map_piece() : malloc(PIECE_BYTES), 1, PIECE_BYTES);
    return 0;
}
