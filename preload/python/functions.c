#include "python/functions.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/peek.h"
#include "base/pool.h"
#include "base/quota.h"
#include "base/text.h"
#include "python/reader.h"

enum { SLOT_BITS = 16, MAX_PROBES = 64, MAX_TOTAL_BYTES = 16 << 20, MAX_LINES_BYTES = 64 << 10 };
/* No function takes less, so that bytes run out before slots do. */
enum { LEAST_BYTES = MAX_TOTAL_BYTES >> SLOT_BITS, ID_LASTS_US = US_PER_SECOND };
enum { KIND_MASK = 7, IS_COMPACT = 8, IS_ASCII = 16 };
enum { UTF8_MAX_BYTES = 4, UTF8_TAIL_BITS = 6, UTF8_TAIL = 0x80, UTF8_LEADS = 0xff00 };

_Static_assert(sizeof(struct python_draft){0}.code >= PYTHON_OBJECT_BYTES, "a code object fits");

/* An id is a slot. Slot 0 stays empty. */
static struct python_function *_Atomic slots[1 << SLOT_BITS];
static _Atomic size_t total_bytes;
static struct pool pool;
static struct quota quota = QUOTA(MAX_TOTAL_BYTES / 4, MAX_TOTAL_BYTES);

static size_t encode_character(char *out, uint32_t character)
{
    static const uint32_t ends[] = {0x80, 0x800, 0x10000};
    size_t tails = 0;
    while (tails < LENGTH_OF(ends) && character >= ends[tails])
        tails++;
    for (size_t i = tails; i > 0; i--, character >>= UTF8_TAIL_BITS)
        out[i] = (char)(UTF8_TAIL | character % (1 << UTF8_TAIL_BITS));
    out[0] = (char)(tails ? UTF8_LEADS >> (tails + 1) | character : character);
    return tails + 1;
}

/* As UTF-8, cut to fit. */
static bool read_text(struct python_draft *draft, enum python_field member, char *text,
                      size_t capacity)
{
    size_t size_bytes =
        peek_some(draft->object, python_word(draft->code, member), sizeof draft->object);
    size_t at = python.offsets[TEXT_ASCII_DATA];
    if (size_bytes <= at)
        return false;
    uint32_t state = (uint32_t)python_word(draft->object, TEXT_STATE) >> python.text_kind_shift;
    uint64_t left = python_word(draft->object, TEXT_LENGTH);
    size_t width = state & KIND_MASK;
    if (!(state & IS_COMPACT) || !width || width > sizeof(uint32_t))
        return false;
    size_t length = 0;
    for (at += state & IS_ASCII ? 0 : python.offsets[TEXT_WIDE_GAP];
         left && at + width <= size_bytes && length + UTF8_MAX_BYTES < capacity;
         left--, at += width) {
        uint32_t character = 0;
        memcpy(&character, draft->object + at, width);
        length += encode_character(text + length, character);
    }
    text[length] = '\0';
    return true;
}

static struct python_function *function_new(size_t size_bytes)
{
    quota_spend(&quota, (int64_t)size_bytes);
    struct python_function *function =
        atomic_load(&total_bytes) < MAX_TOTAL_BYTES ? pool_allocate(&pool, size_bytes) : NULL;
    if (function)
        atomic_fetch_add(&total_bytes, size_bytes);
    return function;
}

static void function_free(struct python_function *function)
{
    if (!function)
        return;
    atomic_fetch_sub(&total_bytes, function->size_bytes);
    pool_free(&pool, function, function->size_bytes);
}

static struct python_function *copy_function(const struct python_draft *draft, uint64_t signature,
                                             uint64_t now_us)
{
    uintptr_t lines = python_word(draft->code, CODE_LINES);
    uint64_t lines_bytes = 0;
    peek(&lines_bytes, lines + python.offsets[BYTES_LENGTH], sizeof lines_bytes);
    lines_bytes = LESSER(lines_bytes, MAX_LINES_BYTES);
    size_t name_bytes = strlen(draft->name) + 1;
    size_t file_bytes = strlen(draft->file) + 1;
    size_t size_bytes = sizeof(struct python_function) + name_bytes + file_bytes + lines_bytes;
    size_bytes = GREATER(size_bytes, LEAST_BYTES);
    struct python_function *function = function_new(size_bytes);
    if (!function)
        return NULL;
    char *name = memcpy(function + 1, draft->name, name_bytes);
    char *file = memcpy(name + name_bytes, draft->file, file_bytes);
    uint8_t *table = (uint8_t *)file + file_bytes;
    *function = (struct python_function){
        .signature = signature,
        .used_us = now_us,
        .size_bytes = size_bytes,
        .name = name,
        .file = file,
        .lines = table,
        .lines_bytes = (uint32_t)peek_some(table, lines + python.offsets[BYTES_DATA], lines_bytes),
        .first_line = (uint32_t)python_word(draft->code, CODE_FIRST_LINE),
        .is_fleeting =
            strcmp(name, "<module>") == 0 || (*file == '<' && !text_starts_with(file, "<frozen ")),
        .is_internal = python_word(draft->code, CODE_NAME) == python_word(draft->code, CODE_FILE)};
    return function;
}

/* False if it has been removed. */
static bool use(struct python_function *function, uint64_t now_us)
{
    uint64_t used_us = atomic_load(&function->used_us);
    while (used_us && used_us < now_us &&
           !atomic_compare_exchange_weak(&function->used_us, &used_us, now_us))
        continue;
    return used_us != 0;
}

/* A gap that a removal left may hide a function, which then gets a second id. That does no harm. */
static uint32_t find_or_add(const struct python_draft *draft, uint64_t signature, uint64_t now_us)
{
    struct python_function *copy = NULL;
    uint32_t found = 0;
    for (uint64_t probe = 0; !found && probe < MAX_PROBES; probe++) {
        uint32_t id = (uint32_t)((signature + probe) % (LENGTH_OF(slots) - 1)) + 1;
        struct python_function *held = atomic_load(&slots[id]);
        if (!held && !copy && !(copy = copy_function(draft, signature, now_us)))
            return 0;
        if (!held && atomic_compare_exchange_strong(&slots[id], &held, copy))
            return id;
        if (held->signature == signature && use(held, now_us) && atomic_load(&slots[id]) == held)
            found = id;
    }
    if (!found)
        quota_spend(&quota, LEAST_BYTES);
    function_free(copy);
    return found;
}

/* The signature holds no address, so code that is compiled again takes no more room. */
uint32_t python_functions_identify(uintptr_t code, struct python_draft *draft, uint64_t now_us)
{
    if (peek_some(draft->code, code, PYTHON_OBJECT_BYTES) < python.offsets[CODE_INSTRUCTIONS] ||
        python_word(draft->code, OBJECT_TYPE) != python.symbols.code_type ||
        !read_text(draft, CODE_NAME, draft->name, sizeof draft->name) ||
        !read_text(draft, CODE_FILE, draft->file, sizeof draft->file))
        return 0;
    /* Code has its length where bytes do. */
    uint64_t signature = hash_mix(hash_mix(0, (uint32_t)python_word(draft->code, CODE_FIRST_LINE)),
                                  python_word(draft->code, BYTES_LENGTH));
    signature = hash_bytes(signature, draft->name, strlen(draft->name));
    signature = hash_bytes(signature, draft->file, strlen(draft->file));
    return find_or_add(draft, signature, now_us);
}

struct python_function *python_functions_get(uint32_t id)
{
    return atomic_load(&slots[id]);
}

void python_functions_keep(uint32_t id)
{
    struct python_function *function = python_functions_get(id);
    if (function)
        use(function, clock_coarse_us());
}

void python_functions_sweep(uint64_t since_us)
{
    for (uint32_t id = 1; atomic_load(&total_bytes) && id < LENGTH_OF(slots); id++) {
        struct python_function *function = python_functions_get(id);
        uint64_t used_us = function ? atomic_load(&function->used_us) : since_us;
        if (used_us + ID_LASTS_US < since_us &&
            atomic_compare_exchange_strong(&function->used_us, &used_us, 0)) {
            atomic_store(&slots[id], NULL);
            function_free(function);
        }
    }
    quota_renew(&quota, (int64_t)atomic_load(&total_bytes));
}
