/* A small server loop with three faults for `make demo` to find: a hot spot, a slow wait and a
 * leak. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ORDERS = 100,
    CATALOG_ITEMS = 4000,
    PAYMENT_DELAY_NS = 15 * 1000 * 1000,
    RECEIPT_BYTES = 64 * 1024,
    REQUEST_BYTES = 4 * 1024
};

#define NOT_INLINED __attribute__((noinline))

static int prices[CATALOG_ITEMS];

static void *xmalloc(size_t size_bytes)
{
    void *block = malloc(size_bytes);
    if (!block) {
        perror("shop");
        exit(EXIT_FAILURE);
    }
    return block;
}

/* The hot spot: compares every pair of prices, where sorting them once would do. */
NOT_INLINED static uint64_t rank_prices(void)
{
    uint64_t cheaper_pairs = 0;
    for (int item = 0; item < CATALOG_ITEMS; item++)
        for (volatile int other = 0; other < CATALOG_ITEMS; other++)
            cheaper_pairs += prices[other] < prices[item];
    return cheaper_pairs;
}

/* The slow wait: uses no CPU, so a CPU profile alone would miss it. */
NOT_INLINED static void await_payment(void)
{
    struct timespec delay = {.tv_nsec = PAYMENT_DELAY_NS};
    nanosleep(&delay, NULL);
}

/* The leak: nobody frees what this returns. */
NOT_INLINED static char *write_receipt(const char *request, uint64_t rank)
{
    char *receipt = xmalloc(RECEIPT_BYTES);
    snprintf(receipt, RECEIPT_BYTES, "%s: rank %llu", request, (unsigned long long)rank);
    return receipt;
}

NOT_INLINED static size_t handle_order(int order)
{
    char *request = xmalloc(REQUEST_BYTES);
    snprintf(request, REQUEST_BYTES, "order %d", order);
    prices[order] = order;
    uint64_t rank = rank_prices();
    await_payment();
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
    size_t length = strlen(write_receipt(request, rank));
    free(request); /* NOLINT(clang-analyzer-unix.Malloc) */
    return length;
}

int main(void)
{
    size_t written_bytes = 0;
    for (int order = 0; order < ORDERS; order++)
        written_bytes += handle_order(order);
    printf("shop: %d orders, %zu bytes of receipts\n", ORDERS, written_bytes);
    return EXIT_SUCCESS;
}
