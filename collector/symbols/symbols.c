#include "symbols/symbols.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/threads.h"
#include "profile/generated.h"
#include "symbols/binary.h"
#include "symbols/jit.h"
#include "symbols/mapped.h"

/* Open binaries hold their symbols in memory. The rest are opened one at a time. */
enum { MAX_KEPT_BINARIES = 256 };

struct kept {
    struct module module; /* A copy, since the profile's array moves. Its strings do not. */
    struct search search;
    struct elf_file mapped;
    struct binary *binary;
};

struct symbols {
    struct profile *profile;
    struct shelf *shelf;
    struct lender lender;
    struct debuginfod *servers;
    bool is_live; /* The profile's pids are those of this machine, now. */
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
    symbols->shelf = shelf_new(folders);
    symbols->roots.profile = profile;
    symbols->jit = jit_new(profile, &symbols->roots);
    symbols->queued_count = symbols->taken_count = 1;
    pthread_mutex_init(&symbols->lock, NULL);
    pthread_cond_init(&symbols->changed, NULL);
    return symbols;
}

void symbols_expect(struct symbols *symbols, pid_t pid)
{
    roots_expect(&symbols->roots, pid);
}

void symbols_use_lender(struct symbols *symbols, struct lender lender)
{
    symbols->lender = lender;
}

void symbols_use_debuginfod(struct symbols *symbols, debuginfod_progress *show_progress)
{
    if (!symbols->servers)
        symbols->servers = debuginfod_new(show_progress);
}

/* A container's path is followed among prof's own files only if its own are out of sight, and a
 * build id will show that the file is the same. */
static struct search search_for(struct symbols *symbols, const struct module *module)
{
    const struct process *process = &symbols->profile->processes.items[module->process];
    struct search search = {.shelf = symbols->shelf, .owner = identity_of(process)};
    if (module->sender_uid) {
        search.root = roots_as_user(&symbols->roots, module->process, module->sender_uid);
        search.shuns_own_files = true;
        if (symbols->is_live && module->flags & WIRE_MODULE_PROGRAM)
            search.runner_pid = roots_pid_of(process, module->sender_uid);
        return search;
    }
    bool has_other_pids = namespaces_is_foreign(process->pid_namespace);
    const struct root *root =
        symbols->is_live || has_other_pids ? roots_of(&symbols->roots, module->process) : NULL;
    if (root ? !root_is_foreign(root) : !has_other_pids)
        return search;
    search.root = root;
    search.lender = symbols->lender;
    search.shuns_own_files =
        root && symbols->is_live ? !root_shares_mounts(root) : !*module->build_id;
    return search;
}

/* Not left to the opener, since the process may end while that is busy. */
static void hold_if_nameless(struct symbols *symbols, struct kept *kept)
{
    const struct module *module = &kept->module;
    const struct process *process = &symbols->profile->processes.items[module->process];
    /* Another user's stream must not get at a file with more than that user's rights. */
    if (!module->process || module->sender_uid || process->ending != PROCESS_UNFINISHED ||
        generated_owns(module))
        return;
    struct guests guests = {0};
    pid_t pid = guests_find(&guests, identity_of(process));
    if (pid > 0 && mapped_open(&kept->mapped, pid, module))
        kept->search.mapped = &kept->mapped;
    guests_free(&guests);
}

static void *open_queued(void *context)
{
    struct symbols *symbols = context;
    pthread_mutex_lock(&symbols->lock);
    while (!symbols->must_stop) {
        if (symbols->taken_count == symbols->queued_count) {
            pthread_cond_wait(&symbols->changed, &symbols->lock);
            continue;
        }
        struct kept *kept = &symbols->kept[symbols->taken_count++];
        pthread_mutex_unlock(&symbols->lock);
        if (!kept->binary && !generated_owns(&kept->module))
            kept->binary = binary_open(&kept->module, &kept->search);
        pthread_mutex_lock(&symbols->lock);
    }
    pthread_mutex_unlock(&symbols->lock);
    return NULL;
}

static void start_opener(struct symbols *symbols)
{
    symbols->must_stop = false;
    symbols->has_opener = thread_start(&symbols->opener, open_queued, symbols) == 0;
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

void symbols_own_perf_maps(struct symbols *symbols)
{
    jit_own_maps(symbols->jit);
}

void symbols_prepare(struct symbols *symbols)
{
    symbols->is_live = true;
    jit_follow(symbols->jit);
    roots_update(&symbols->roots);
    const struct code *code = &symbols->profile->code;
    size_t count =
        code->modules.count < MAX_KEPT_BINARIES ? code->modules.count : MAX_KEPT_BINARIES;
    if (count == symbols->queued_count)
        return;
    pthread_mutex_lock(&symbols->lock);
    for (; symbols->queued_count < count; symbols->queued_count++) {
        struct kept *kept = &symbols->kept[symbols->queued_count];
        kept->module = code->modules.items[symbols->queued_count];
        kept->search = search_for(symbols, &kept->module);
        hold_if_nameless(symbols, kept);
    }
    pthread_cond_signal(&symbols->changed);
    pthread_mutex_unlock(&symbols->lock);
    if (!symbols->has_opener)
        start_opener(symbols);
}

void symbols_forget_processes(struct symbols *symbols)
{
    stop_opener(symbols);
    symbols->taken_count = symbols->queued_count;
    for (struct kept *kept = symbols->kept; kept < symbols->kept + MAX_KEPT_BINARIES; kept++) {
        if (kept->binary && binary_symbols(kept->binary) >= MODULE_MISSING) {
            binary_close(kept->binary);
            kept->binary = NULL;
        }
    }
    roots_free(&symbols->roots);
    symbols->roots = (struct roots){.profile = symbols->profile};
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    stop_opener(symbols);
    for (size_t i = 0; i < MAX_KEPT_BINARIES; i++) {
        binary_close(symbols->kept[i].binary);
        elf_file_close(&symbols->kept[i].mapped);
    }
    jit_free(symbols->jit);
    shelf_free(symbols->shelf);
    debuginfod_free(symbols->servers);
    roots_free(&symbols->roots);
    pthread_cond_destroy(&symbols->changed);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}

static struct binary *open_now(struct symbols *symbols, uint32_t index)
{
    const struct profile *profile = symbols->profile;
    const struct module *module = &profile->code.modules.items[index];
    struct search search = search_for(symbols, module);
    search.servers = symbols->servers;
    search.mapped = index < MAX_KEPT_BINARIES ? &symbols->kept[index].mapped : NULL;
    if (profile->start_unix_us && profile->recording_count == 1)
        search.ran_until_unix_us = profile->start_unix_us + (profile->end_us - profile->start_us);
    return binary_open(module, &search);
}

/* One that was opened during the run has not been asked for at any server, and may have been looked
 * for with fewer rights than it now has. Takes the kept binary. */
static struct binary *improve(struct symbols *symbols, uint32_t index)
{
    const struct module *module = &symbols->profile->code.modules.items[index];
    struct binary *kept = index < MAX_KEPT_BINARIES ? symbols->kept[index].binary : NULL;
    bool has_more_rights = kept && symbols->kept[index].module.sender_uid != module->sender_uid;
    if (kept &&
        ((!symbols->servers && !has_more_rights) || binary_symbols(kept) == MODULE_HAS_LINES))
        return kept;
    struct binary *fresh = open_now(symbols, index);
    bool is_better = !kept || binary_symbols(fresh) < binary_symbols(kept);
    binary_close(is_better ? kept : fresh);
    return is_better ? fresh : kept;
}

static void note_trouble(struct profile *profile, enum symbol_trouble trouble, const char *detail)
{
    if (detail && !profile->losses.symbol_troubles[trouble])
        profile->losses.symbol_troubles[trouble] = code_name(&profile->code, detail);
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

    struct binary *binary = improve(symbols, index);
    note_trouble(symbols->profile, TROUBLE_DAMAGED_FILE, binary_damaged_path(binary));
    if (binary_symbols(binary) != MODULE_HAS_LINES)
        note_trouble(symbols->profile, TROUBLE_SEARCH_CUT, symbols->shelf->cut_folder);
    bool is_better = binary_symbols(binary) < module->symbols;
    if (has_unnamed || is_better)
        module->symbols = binary_symbols(binary);
    if (module->symbols == binary_symbols(binary))
        module->obstacle = binary_obstacle(binary);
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
    if (symbols->servers)
        note_trouble(symbols->profile, TROUBLE_DEBUGINFOD, debuginfod_failure(symbols->servers));

    /* What is left is in a module whose definition was lost. */
    for (uint32_t i = 1; i < code->locations.count; i++) {
        if (!code->locations.items[i].frame_count)
            code_add_frame(code, i, code_unknown_function(code), "", 0);
    }
    free(next);
    free(first);
}
