#include "sample/ledger.h"

#include <string.h>

#include "base/hash.h"
#include "base/pool.h"

enum { PAGE_ENTRIES = 25, MAX_CHAIN_STEPS = 16, TAKE_TRIES = 2000 };

struct ledger_page {
    struct ledger_page *next;
    size_t used;
    struct ledger_entry entries[PAGE_ENTRIES];
};

_Static_assert(sizeof(struct ledger_page) <= PAGE_BYTES, "a ledger page is one page");

/* Stands in for the pages while their thread is writing. */
static struct ledger_page in_use;

static _Atomic int64_t pages_allowed;
static struct pool page_pool;

void ledger_allow_bytes(size_t more_bytes)
{
    atomic_fetch_add(&pages_allowed, (int64_t)(more_bytes / PAGE_BYTES));
}

static struct ledger_page *page_new(void)
{
    if (atomic_load(&pages_allowed) <= 0)
        return NULL;
    atomic_fetch_sub(&pages_allowed, 1);
    return pool_allocate(&page_pool, PAGE_BYTES);
}

void ledger_pages_free(struct ledger_page *list)
{
    while (list) {
        struct ledger_page *page = list;
        list = page->next;
        pool_free(&page_pool, page, PAGE_BYTES);
        atomic_fetch_add(&pages_allowed, 1);
    }
}

static struct ledger_entry *entry_new(struct ledger_page **pages)
{
    if (!*pages || (*pages)->used == PAGE_ENTRIES) {
        struct ledger_page *page = page_new();
        if (!page)
            return NULL;
        page->next = *pages;
        page->used = 0;
        *pages = page;
    }
    return &(*pages)->entries[(*pages)->used++];
}

/* A key that is too far down its chain gets a second entry, which does no harm. */
static struct ledger_entry *find_or_add(struct ledger *ledger, struct ledger_page **pages,
                                        struct ledger_key key)
{
    uint64_t words[2];
    memcpy(words, &key, sizeof words);
    struct ledger_entry **chain =
        &ledger->chains[hash_index(hash_mix(0, words[0]) + words[1], LEDGER_CHAIN_BITS)];
    struct ledger_entry *entry = *chain;
    for (int steps = 0; entry && steps < MAX_CHAIN_STEPS; steps++, entry = entry->next_in_chain) {
        if (memcmp(&entry->key, &key, sizeof key) == 0)
            return entry;
    }
    entry = entry_new(pages);
    if (entry) {
        *entry = (struct ledger_entry){.key = key, .next_in_chain = *chain};
        *chain = entry;
    }
    return entry;
}

bool ledger_add(struct ledger *ledger, struct ledger_key key, const struct heap_amount *amount,
                uint64_t peak_serial)
{
    struct ledger_page *pages = atomic_exchange(&ledger->pages, &in_use);
    if (!pages)
        memset(ledger->chains, 0, sizeof ledger->chains);
    struct ledger_entry *entry = find_or_add(ledger, &pages, key);
    if (entry) {
        if (entry->peak_serial != peak_serial) {
            entry->peak_serial = peak_serial;
            entry->at_peak = entry->amount;
        }
        amount_add(&entry->amount, *amount);
    }
    atomic_store_explicit(&ledger->pages, pages, memory_order_release);
    return entry != NULL;
}

/* If the thread was preempted while writing, its pages wait for the next flush. */
void ledger_take(struct ledger *ledger, struct ledger_page **list)
{
    for (int tries = 0; tries < TAKE_TRIES; tries++) {
        struct ledger_page *pages = atomic_load(&ledger->pages);
        if (pages == &in_use ||
            (pages && !atomic_compare_exchange_strong(&ledger->pages, &pages, NULL)))
            continue;
        ledger->is_called_in = false;
        if (!pages)
            return;
        struct ledger_page *last = pages;
        while (last->next)
            last = last->next;
        last->next = *list;
        *list = pages;
        return;
    }
}

void ledger_reset(struct ledger *ledger)
{
    struct ledger_page *pages = NULL;
    ledger_take(ledger, &pages);
    ledger_pages_free(pages);
    atomic_store(&ledger->pages, NULL);
}

void ledger_pages_walk(const struct ledger_page *list, ledger_visitor *visitor, void *context)
{
    for (; list; list = list->next) {
        for (size_t i = 0; i < list->used; i++)
            visitor(&list->entries[i], context);
    }
}
