#include "symbols/symbols.h"

#include <pthread.h>
#include <signal.h>

#include "base/memory.h"
#include "profile/generated.h"
#include "symbols/binary.h"
#include "symbols/jit.h"

/* Open binaries hold their symbols in memory. The rest are opened one at a time. */
enum { MAX_KEPT_BINARIES = 256 };

struct kept {
    struct module module; /* A copy, since the profile's array moves. Its strings do not. */
    struct binary *binary;
};

struct symbols {
    struct profile *profile;
    const char *folders;
    struct roots roots;
    struct kept kept[MAX_KEPT_BINARIES]; /* By module. */
    struct jit *jit;
    pthread_t opener;
    bool has_opener;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    size_t queued_count;
    size_t taken_count;
    bool must_stop;
};

struct symbols *symbols_new(struct profile *profile, const char *folders)
{
    struct symbols *symbols = memory_zeroed(1, sizeof *symbols);
    symbols->profile = profile;
    symbols->folders = folders;
    symbols->roots.profile = profile;
    symbols->jit = jit_new(profile, &symbols->roots);
    symbols->queued_count = symbols->taken_count = 1;
    pthread_mutex_init(&symbols->lock, NULL);
    pthread_cond_init(&symbols->changed, NULL);
    return symbols;
}

static void *open_queued(void *context)
{
    struct symbols *symbols = context;
    const struct search search = {.folders = symbols->folders};
    pthread_mutex_lock(&symbols->lock);
    while (!symbols->must_stop) {
        if (symbols->taken_count == symbols->queued_count) {
            pthread_cond_wait(&symbols->changed, &symbols->lock);
            continue;
        }
        struct kept *kept = &symbols->kept[symbols->taken_count++];
        pthread_mutex_unlock(&symbols->lock);
        if (!kept->binary && !generated_owns(&kept->module))
            kept->binary = binary_open(&kept->module, &search);
        pthread_mutex_lock(&symbols->lock);
    }
    pthread_mutex_unlock(&symbols->lock);
    return NULL;
}

static void start_opener(struct symbols *symbols)
{
    sigset_t every_signal;
    sigset_t previous;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_SETMASK, &every_signal, &previous);
    symbols->must_stop = false;
    symbols->has_opener = pthread_create(&symbols->opener, NULL, open_queued, symbols) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void stop_opener(struct symbols *symbols)
{
    if (!symbols->has_opener)
        return;
    pthread_mutex_lock(&symbols->lock);
    symbols->must_stop = true;
    pthread_cond_signal(&symbols->changed);
    pthread_mutex_unlock(&symbols->lock);
    pthread_join(symbols->opener, NULL);
    symbols->has_opener = false;
}

const struct root *symbols_root_of(struct symbols *symbols, uint32_t process)
{
    return roots_of(&symbols->roots, process);
}

void symbols_own_perf_maps(struct symbols *symbols)
{
    jit_own_maps(symbols->jit);
}

void symbols_prepare(struct symbols *symbols)
{
    jit_follow(symbols->jit);
    roots_update(&symbols->roots);
    const struct code *code = &symbols->profile->code;
    size_t count =
        code->modules.count < MAX_KEPT_BINARIES ? code->modules.count : MAX_KEPT_BINARIES;
    if (count == symbols->queued_count)
        return;
    pthread_mutex_lock(&symbols->lock);
    for (; symbols->queued_count < count; symbols->queued_count++)
        symbols->kept[symbols->queued_count].module = code->modules.items[symbols->queued_count];
    pthread_cond_signal(&symbols->changed);
    pthread_mutex_unlock(&symbols->lock);
    if (!symbols->has_opener)
        start_opener(symbols);
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    stop_opener(symbols);
    for (size_t i = 0; i < MAX_KEPT_BINARIES; i++)
        binary_close(symbols->kept[i].binary);
    jit_free(symbols->jit);
    roots_free(&symbols->roots);
    pthread_cond_destroy(&symbols->changed);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}

static struct binary *open_now(const struct symbols *symbols, const struct module *module)
{
    const struct profile *profile = symbols->profile;
    struct search search = {.folders = symbols->folders};
    if (profile->start_unix_us && profile->recording_count == 1)
        search.ran_until_unix_us = profile->start_unix_us + (profile->end_us - profile->start_us);
    return binary_open(module, &search);
}

/* `next` links the module's locations, from `first` to 0. */
static void resolve_module(struct symbols *symbols, uint32_t index, uint32_t first,
                           const uint32_t *next)
{
    struct code *code = &symbols->profile->code;
    struct module *module = &code->modules.items[index];
    bool has_unnamed = false;
    for (uint32_t i = first; i; i = next[i])
        has_unnamed |= !code->locations.items[i].frame_count;
    if (!first || generated_owns(module) || (!has_unnamed && module->symbols == MODULE_HAS_LINES))
        return;

    struct binary *binary = index < MAX_KEPT_BINARIES ? symbols->kept[index].binary : NULL;
    if (!binary)
        binary = open_now(symbols, module);
    bool is_better = binary_symbols(binary) < module->symbols;
    if (has_unnamed || is_better)
        module->symbols = binary_symbols(binary);
    for (uint32_t i = first; i; i = next[i]) {
        if (is_better || !code->locations.items[i].frame_count)
            binary_name_location(binary, code, i);
    }
    if (index < symbols->queued_count)
        symbols->kept[index].binary = binary;
    else
        binary_close(binary);
}

void symbols_resolve(struct symbols *symbols)
{
    stop_opener(symbols);
    struct code *code = &symbols->profile->code;
    uint32_t *first = memory_zeroed(code->modules.count, sizeof *first);
    uint32_t *next = memory_zeroed(code->locations.count, sizeof *next);
    for (uint32_t i = 1; i < code->locations.count; i++) {
        next[i] = first[code->locations.items[i].module];
        first[code->locations.items[i].module] = i;
    }
    for (uint32_t module = 1; module < code->modules.count; module++)
        resolve_module(symbols, module, first[module], next);
    jit_resolve(symbols->jit);

    /* What is left is in a module whose definition was lost. */
    const struct function unknown = {.name = LABEL_UNKNOWN, .kind = FUNCTION_LABEL};
    for (uint32_t i = 1; i < code->locations.count; i++) {
        if (!code->locations.items[i].frame_count)
            code_add_frame(code, i, code_function(code, unknown), "", 0);
    }
    free(next);
    free(first);
}
