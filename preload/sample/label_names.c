#include "sample/label_names.h"

#include <stdatomic.h>
#include <string.h>

#include "base/arena.h"
#include "base/compiler.h"
#include "base/drops.h"
#include "base/hash.h"

/* The last names are kept for spans, keys and "[other]", so that values cannot crowd them out. */
enum {
    CHAIN_BITS = 14,
    KEY_CHAIN_BITS = 9,
    MAX_VALUES = LABEL_MAX_NAMES * 3 / 4,
    MAX_KEYS = 256,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80
};

/* What a name's used_in holds. */
enum { VACANT, CHANGING, FIRST_PERIOD };

struct wanted {
    uint64_t hash;
    const char *text;
    uint32_t owner;
    uint32_t length;
};

struct table {
    _Atomic uint32_t count;
    _Atomic uint32_t cursor; /* Where to look for a vacant id. */
    _Atomic uint16_t key_chains[1 << KEY_CHAIN_BITS];
    _Atomic uint16_t chains[1 << CHAIN_BITS];
    struct label_name names[LABEL_MAX_NAMES];
};

static const char other[] = "[other]";
static struct table *_Atomic shared_table;
static _Atomic uint32_t period = FIRST_PERIOD;
static _Atomic bool is_crowded;

static PROF_NOINLINE struct table *make_table(void)
{
    struct table *none = NULL;
    atomic_compare_exchange_strong(&shared_table, &none, arena_allocate(sizeof *none));
    return atomic_load(&shared_table);
}

static uint64_t hash_text(uint32_t owner, const char *text, size_t length)
{
    uint64_t hash = owner;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << __CHAR_BIT__ | (uint8_t)text[i];
        return hash_mix(hash_mix(0, hash), word);
    }
    for (size_t offset = 0; offset < length; offset += sizeof word) {
        memcpy(&word, text + LESSER(offset, length - sizeof word), sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

static void note_crowding(const struct table *table, uint32_t owner)
{
    if (!is_crowded && (table->names[owner].owned_count >= LABEL_MAX_OF_OWNER / 2 ||
                        table->count >= MAX_VALUES / 2))
        is_crowded = true;
}

static bool has_room(const struct table *table, uint32_t owner, const char *text)
{
    uint32_t taken = LABEL_FIRST_ID + atomic_load(&table->count);
    uint32_t owned = atomic_load(&table->names[owner].owned_count);
    note_crowding(table, owner);
    if (text == other)
        return taken < LABEL_MAX_NAMES;
    return taken < (owner < LABEL_FIRST_ID ? LABEL_MAX_NAMES - 2 * MAX_KEYS : MAX_VALUES) &&
           owned < (owner == LABEL_OF_KEYS ? MAX_KEYS : LABEL_MAX_OF_OWNER);
}

/* 0 if there is none. */
static uint16_t take_id(struct table *table)
{
    for (int tries = 0; tries < LABEL_MAX_NAMES; tries++) {
        uint32_t id = atomic_fetch_add(&table->cursor, 1) % LABEL_MAX_NAMES;
        uint32_t vacant = VACANT;
        if (id >= LABEL_FIRST_ID &&
            atomic_compare_exchange_strong(&table->names[id].used_in, &vacant, CHANGING))
            return (uint16_t)id;
    }
    return 0;
}

static void vacate(struct table *table, struct label_name *name)
{
    atomic_fetch_sub(&table->names[name->owner].owned_count, 1);
    atomic_fetch_sub(&table->count, 1);
    atomic_store(&name->used_in, VACANT);
}

/* After this gives true, the name stays as it is for the rest of this period and all of the next.
 */
PROF_INLINE bool use(struct label_name *name)
{
    uint32_t now = atomic_load_explicit(&period, memory_order_relaxed);
    uint32_t used_in = atomic_load_explicit(&name->used_in, memory_order_acquire);
    while (unlikely(used_in < now) && used_in >= FIRST_PERIOD &&
           !atomic_compare_exchange_weak(&name->used_in, &used_in, now))
        continue;
    return used_in >= FIRST_PERIOD;
}

/* A search that meets a name as it is removed may stray into another chain, and the text then gets
 * a second id. That does no harm to a span or a value, and keys have chains of their own. */
PROF_INLINE uint16_t find(struct table *table, uint16_t id, const struct wanted *wanted)
{
    for (; id; id = atomic_load_explicit(&table->names[id].next, memory_order_acquire)) {
        struct label_name *name = &table->names[id];
        if (name->hash == wanted->hash && use(name) && name->owner == wanted->owner &&
            name->length == wanted->length && memcmp(name->text, wanted->text, name->length) == 0)
            break;
    }
    return id;
}

/* `first` is where the search that failed began. */
static PROF_NOINLINE uint16_t add(struct table *table, _Atomic uint16_t *chain, uint16_t first,
                                  struct wanted wanted)
{
    uint16_t id = has_room(table, wanted.owner, wanted.text) ? take_id(table) : 0;
    if (!id)
        return 0;
    atomic_fetch_add(&table->count, 1);
    atomic_fetch_add(&table->names[wanted.owner].owned_count, 1);
    struct label_name *name = &table->names[id];
    name->hash = wanted.hash;
    name->owner = wanted.owner;
    name->length = wanted.length;
    memcpy(name->text, wanted.text, wanted.length);
    name->text[wanted.length] = '\0';
    atomic_store(&name->used_in, period);
    uint16_t rival = 0;
    while (!rival) {
        atomic_store(&name->next, first);
        if (atomic_compare_exchange_strong(chain, &first, id))
            return id;
        rival = find(table, first, &wanted);
    }
    vacate(table, name);
    return rival;
}

PROF_INLINE uint32_t find_or_add(struct table *table, uint32_t owner, const char *text,
                                 size_t length)
{
    struct wanted wanted = {hash_text(owner, text, length), text, owner, (uint32_t)length};
    _Atomic uint16_t *chain = owner == LABEL_OF_KEYS
                                  ? &table->key_chains[hash_index(wanted.hash, KEY_CHAIN_BITS)]
                                  : &table->chains[hash_index(wanted.hash, CHAIN_BITS)];
    uint16_t first = atomic_load_explicit(chain, memory_order_acquire);
    uint16_t id = find(table, first, &wanted);
    return likely(id) ? id : add(table, chain, first, wanted);
}

uint32_t label_names_intern(uint32_t owner, const char *text)
{
    struct table *table = atomic_load_explicit(&shared_table, memory_order_acquire);
    if (unlikely(!table) && !(table = make_table()))
        return 0;
    size_t length = strnlen(text, LABEL_TEXT_BYTES);
    bool is_cut = length == LABEL_TEXT_BYTES;
    if (unlikely(is_cut)) {
        do
            length--;
        while (length && ((uint8_t)text[length] & UTF8_TAIL_MASK) == UTF8_TAIL);
    }
    uint32_t id = find_or_add(table, owner, text, length);
    if (unlikely(is_cut || !id))
        drops_add(WIRE_DROP_LABELS, 1);
    return likely(id) ? id : find_or_add(table, owner, other, sizeof other - 1);
}

const struct label_name *label_names_get(uint32_t id)
{
    return &atomic_load(&shared_table)->names[id];
}

bool label_names_are_crowded(void)
{
    return is_crowded;
}

void label_names_begin_period(void)
{
    atomic_fetch_add(&period, 1);
}

void label_names_keep(uint32_t id)
{
    if (id >= LABEL_FIRST_ID)
        use(&atomic_load(&shared_table)->names[id]);
}

/* Other threads change only a chain's head. */
static void remove_name(struct table *table, _Atomic uint16_t *link, uint16_t id)
{
    for (uint16_t seen = id; !atomic_compare_exchange_strong(link, &seen, table->names[id].next);
         seen = id)
        link = &table->names[seen].next;
    vacate(table, &table->names[id]);
}

void label_names_sweep(void)
{
    struct table *table = atomic_load(&shared_table);
    if (!atomic_exchange(&is_crowded, false))
        return;
    for (size_t chain = 0; chain < LENGTH_OF(table->chains); chain++) {
        for (uint16_t id = table->chains[chain], next; id; id = next) {
            struct label_name *name = &table->names[id];
            uint32_t used_in = atomic_load(&name->used_in);
            next = name->next;
            if (used_in >= FIRST_PERIOD && used_in + 1 < period &&
                atomic_compare_exchange_strong(&name->used_in, &used_in, CHANGING))
                remove_name(table, &table->chains[chain], id);
        }
    }
    for (uint32_t owner = 0; owner < LABEL_MAX_NAMES; owner++)
        note_crowding(table, owner);
}
