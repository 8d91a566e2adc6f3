#include "sample/heap_thin.h"

#include "base/hash.h"
#include "sample/heap_account.h"
#include "sample/heap_rate.h"

enum { MAGNITUDES = 64, MAX_LARGE_BLOCKS = 65536 };

struct thinning {
    struct thread *thread;
    bool is_of_large_blocks;
    unsigned level;
    /* The blocks, by the number of bits in the bytes that they stand for. */
    uint64_t blocks[MAGNITUDES];
    uint64_t bytes[MAGNITUDES];
};

static atomic_flag running = ATOMIC_FLAG_INIT;
static _Atomic bool has_run;

static bool is_spared(const struct thinning *thinning, const struct live_block *block)
{
    return (block->state.size_bytes >= LIVE_LARGE_BYTES) != thinning->is_of_large_blocks;
}

static void measure(const struct live_block *block, struct live_visit *visit, void *context)
{
    struct thinning *thinning = context;
    if (is_spared(thinning, block))
        return;
    uint64_t bytes = heap_account_amount(block).bytes + 1;
    int magnitude = MAGNITUDES - 1 - __builtin_clzll(bytes);
    (void)visit;
    thinning->blocks[magnitude]++;
    thinning->bytes[magnitude] += bytes;
}

static uint64_t survivors_at(const struct thinning *thinning, unsigned level)
{
    uint64_t survivors = 0;
    for (int magnitude = 0; magnitude < MAGNITUDES; magnitude++) {
        uint64_t by_bytes = thinning->bytes[magnitude] / heap_rate_mean_bytes(level);
        survivors += LESSER(thinning->blocks[magnitude], by_bytes);
    }
    return survivors;
}

static void resample(const struct live_block *block, struct live_visit *visit, void *context)
{
    struct thinning *thinning = context;
    if (block->state.level >= thinning->level || is_spared(thinning, block))
        return;
    struct live_block heavier = *block;
    heavier.state.level = thinning->level;
    uint64_t before = heap_account_amount(block).scaled_blocks;
    uint64_t after = heap_account_amount(&heavier).scaled_blocks;
    bool stays = random_next(&thinning->thread->random) % after < before;
    if (!live_visit_change(visit, stays ? heavier.state : (union live_state){0}))
        return;
    heap_account_block(thinning->thread, WIRE_HEAP_FREED, block);
    if (stays)
        heap_account_block(thinning->thread, WIRE_HEAP_PRESENT, &heavier);
}

void heap_thin(struct thread *thread, size_t max_blocks)
{
    static struct thinning thinning;
    size_t large_count = live_table_large_count();
    bool is_of_large_blocks = large_count > MAX_LARGE_BLOCKS;
    if ((!is_of_large_blocks && live_table_count() <= max_blocks + large_count) ||
        atomic_flag_test_and_set(&running))
        return;
    max_blocks = is_of_large_blocks ? MAX_LARGE_BLOCKS : max_blocks;
    atomic_store(&has_run, true);
    thinning = (struct thinning){thread, is_of_large_blocks, .level = 1};
    live_table_walk(measure, &thinning);
    while (thinning.level < heap_rate_top_level() &&
           survivors_at(&thinning, thinning.level) > max_blocks * 3 / 4)
        thinning.level++;
    live_table_walk(resample, &thinning);
    atomic_flag_clear(&running);
}

bool heap_thin_has_run(void)
{
    return atomic_load(&has_run);
}

void heap_thin_after_fork(void)
{
    atomic_flag_clear(&running);
}
