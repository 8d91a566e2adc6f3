/* One thread's heap changes since the last flush, summed by call site, so that the stream grows
 * with sites and time and not with calls. The thread adds and the helper takes; neither waits. */
#ifndef PROF_SAMPLE_LEDGER_H
#define PROF_SAMPLE_LEDGER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "sample/weight.h"

enum { LEDGER_CHAIN_BITS = 9 };

struct ledger_key {
    uint32_t stack;
    uint32_t thread;
    int32_t birth_slice; /* From the start of the stream; negative if inherited. */
    uint16_t epoch;
    uint8_t change; /* enum wire_heap_change */
    uint8_t pool;   /* enum wire_pool */
};

struct ledger_entry {
    struct ledger_key key;
    struct heap_amount amount;
    /* What the amount was when the peak with this serial number was reached. */
    struct heap_amount at_peak;
    uint64_t peak_serial;
    struct ledger_entry *next_in_chain;
};

struct ledger_page;

struct ledger {
    struct ledger_page *_Atomic pages; /* Newest first. */
    bool is_called_in;                 /* The helper sets it, and taking the pages clears it. */
    struct ledger_entry *chains[1 << LEDGER_CHAIN_BITS];
};

/* Bounds the memory of all ledgers together, which matters only if the helper falls behind. */
void ledger_allow_bytes(size_t more_bytes);

/* False when that bound is reached. */
bool ledger_add(struct ledger *ledger, struct ledger_key key, const struct heap_amount *amount,
                uint64_t peak_serial);

/* Moves the ledger's pages to the front of a list that the caller owns. */
void ledger_take(struct ledger *ledger, struct ledger_page **list);

/* In a forked child: the parent reports what the ledger holds. */
void ledger_reset(struct ledger *ledger);

typedef void ledger_visitor(const struct ledger_entry *entry, void *context);

void ledger_pages_walk(const struct ledger_page *list, ledger_visitor *visitor, void *context);
void ledger_pages_free(struct ledger_page *list);

#endif
