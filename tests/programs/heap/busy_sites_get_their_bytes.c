/* Sites from 16 bytes to 1 MiB take turns, each asking for about as many bytes as the others.
 * Each keeps one block in eight, untouched.
 * usage: busy_sites_get_their_bytes ROUNDS */
#include "heap/account.h"

enum { ROUND_BYTES = 64 * 1024, KEPT_ONE_IN = 8, DECIMAL = 10 };

struct site {
    const char *name;
    void *(*allocate)(size_t size);
    int64_t size_bytes;
    int64_t blocks;
};

#define SITE(name)                                                                                 \
    FRAME void *name(size_t size)                                                                  \
    {                                                                                              \
        return checked(malloc(size));                                                              \
    }

SITE(tiny_blocks)
SITE(small_blocks)
SITE(page_blocks)
SITE(large_blocks)
SITE(huge_blocks)

static struct site sites[] = {
    {"tiny_blocks", tiny_blocks, 16, 0},          {"small_blocks", small_blocks, 200, 0},
    {"page_blocks", page_blocks, 4096, 0},        {"large_blocks", large_blocks, 100000, 0},
    {"huge_blocks", huge_blocks, 1024 * 1024, 0},
};

static void allocate_up_to(struct site *site, int64_t total_bytes)
{
    while (site->blocks * site->size_bytes < total_bytes) {
        void *block = site->allocate((size_t)site->size_bytes);
        if (++site->blocks % KEPT_ONE_IN != 0)
            free(block);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int64_t rounds = strtoll(argv[1], NULL, DECIMAL);
    for (int64_t round = 1; round <= rounds; round++)
        for (struct site *site = sites; site < sites + LENGTH(sites); site++)
            allocate_up_to(site, round * ROUND_BYTES);
    for (struct site *site = sites; site < sites + LENGTH(sites); site++)
        account(site->name, site->size_bytes, site->blocks, site->blocks / KEPT_ONE_IN);
}
