#include "unwind/module.h"

#include <dlfcn.h>
#include <string.h>

#include "base/arena.h"
#include "base/compiler.h"
#include "base/drops.h"
#include "base/hash.h"
#include "base/peek.h"
#include "base/pool.h"
#include "base/quota.h"
#include "base/sys.h"
#include "base/text.h"
#include "unwind/cache.h"
#include "unwind/lock.h"

enum { MAX_SEGMENTS = 32, NOTES_BYTES = 512, FINGERPRINT_WORDS = 2, GO_BUILD_ID_NOTE = 4 };
enum { LOADS_PER_SWEEP = 256 };

static struct module *_Atomic modules[MODULE_MAX_ID + 1];
static uint32_t last_id;
static struct pool path_pool;
static struct quota quota = QUOTA(LOADS_PER_SWEEP, MODULE_MAX_ID);

static bool read_module(void *copy, uintptr_t address, size_t size_bytes, enum module_access access)
{
    if (access == MODULE_MAY_VANISH)
        return peek(copy, address, size_bytes);
    memcpy(copy, (const void *)address, size_bytes);
    return true;
}

static void widen(struct address_range *range, struct address_range part)
{
    range->start = range->end ? LESSER(range->start, part.start) : part.start;
    range->end = GREATER(range->end, part.end);
}

static void read_notes(struct module *module, const Elf64_Phdr *segment, enum module_access access)
{
    static char notes[NOTES_BYTES];
    uintptr_t start = module->bias + segment->p_vaddr;
    size_t size_bytes = LESSER(segment->p_filesz, sizeof notes);
    size_t alignment = GREATER(segment->p_align, sizeof(Elf64_Word));
    if (!range_holds(module->range, start) || !read_module(notes, start, size_bytes, access))
        return;
    for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= size_bytes;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + offset, sizeof note);
        const char *owner = notes + offset + sizeof note;
        size_t body = ROUND_UP(offset + sizeof note + note.n_namesz, alignment);
        offset = ROUND_UP(body + note.n_descsz, alignment);
        if (body + note.n_descsz > size_bytes || note.n_namesz != sizeof "GNU")
            continue;
        if (note.n_type == GO_BUILD_ID_NOTE && memcmp(owner, "Go", sizeof "Go") == 0)
            module->flags |= WIRE_MODULE_GO;
        if (note.n_type == NT_GNU_BUILD_ID && memcmp(owner, "GNU", sizeof "GNU") == 0 &&
            note.n_descsz <= sizeof module->build_id) {
            memcpy(module->build_id, notes + body, note.n_descsz);
            module->build_id_bytes = (uint8_t)note.n_descsz;
            if (start + body < module->range.start + PAGE_BYTES / 2)
                module->fingerprint_address = start + body;
        }
    }
}

static void read_segments(struct module *module, const Elf64_Phdr *segments, size_t count,
                          enum module_access access)
{
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            module->unwind_index = module->bias + segments[i].p_vaddr;
    }
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = module->bias + segments[i].p_vaddr;
        struct address_range range = {start & -(uintptr_t)PAGE_BYTES, start + segments[i].p_memsz};
        if (segments[i].p_type != PT_LOAD)
            continue;
        widen(&module->range, range);
        if (segments[i].p_flags & PF_W)
            widen(&module->data, range);
        if ((segments[i].p_flags & PF_R) && range_holds(range, module->unwind_index))
            module->unwind_segment = (struct address_range){start, ROUND_UP(range.end, PAGE_BYTES)};
    }
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_NOTE)
            read_notes(module, &segments[i], access);
    }
}

/* NULL when there is no room. */
static struct module *find_vacant(void)
{
    for (uint32_t id = 1; id <= last_id; id++) {
        if (module_by_id(id)->state == MODULE_VACANT)
            return module_by_id(id);
    }
    struct module *module = last_id < MODULE_MAX_ID ? arena_allocate(sizeof *module) : NULL;
    if (module) {
        *module = (struct module){.id = ++last_id, .path = "", .state = MODULE_VACANT};
        atomic_store(&modules[module->id], module);
    }
    return module;
}

static struct module *add(const struct module *found, const char *path)
{
    static char absolute[PATH_BYTES];
    bool path_is_sure = *path == '/' || (found->flags & WIRE_MODULE_VDSO);
    if (*path && !path_is_sure && sys(SYS_getcwd, absolute, sizeof absolute) > 0) {
        size_t length = strlen(absolute);
        text_format(absolute + length, sizeof absolute - length, "/%s", path);
        path = absolute;
    }
    quota_spend(&quota, !found->permanent);
    size_t path_bytes = strlen(path) + 1;
    struct module *module = find_vacant();
    char *copy = module ? pool_allocate(&path_pool, path_bytes) : NULL;
    if (!copy) {
        drops_add(WIRE_DROP_NO_MEMORY, 1);
        return NULL;
    }
    struct module whole = *found;
    whole.id = module->id;
    whole.path = memcpy(copy, path, path_bytes);
    bool is_descriptor = text_starts_with(path, "/proc/") || text_starts_with(path, "/dev/fd/");
    whole.path_is_sure = path_is_sure && !is_descriptor && !(found->flags & WIRE_MODULE_PROGRAM);
    const char *slash = strrchr(path, '/');
    whole.is_greenlet = slash && text_starts_with(slash, "/_greenlet.");
    *module = whole;
    return module;
}

/* Read at start-up, since the program may later move to a root that has no /proc. */
static const char *program_path(void)
{
    static char path[PATH_BYTES];
    sys(SYS_readlink, "/proc/self/exe", path, sizeof path - 1);
    return path;
}

struct module *module_add_permanent(const struct dl_phdr_info *info, uint32_t flags)
{
    struct module found = {.flags = flags, .bias = info->dlpi_addr, .permanent = true};
    read_segments(&found, info->dlpi_phdr, info->dlpi_phnum, MODULE_IN_USE);
    found.is_shim = range_holds(found.range, (uintptr_t)&last_id);
    return add(&found, *info->dlpi_name ? info->dlpi_name : program_path());
}

/* Tells a module from another that was loaded in its place, often with the very same layout.
 * A build id does that. Without one, the name and the head of the unwind index must do. */
static uint64_t fingerprint(const struct module *module, const struct link_map *link,
                            enum module_access access)
{
    uint64_t words[FINGERPRINT_WORDS] = {0};
    uintptr_t address = module->fingerprint_address;
    if (address || (address = module->unwind_index))
        read_module(words, address, sizeof words, access);
    uint64_t hash = hash_mix(hash_mix(0, words[0]), words[1]);
    if (module->fingerprint_address)
        return hash;

    uintptr_t name = 0;
    read_module(&name, (uintptr_t)&link->l_name, sizeof name, access);
    for (char character; read_module(&character, name++, 1, access) && character;)
        hash = hash_mix(hash, (uint64_t)character);
    return hash;
}

static bool matches(const struct module *module, const struct dl_find_object *object,
                    enum module_access access)
{
    return module->range.start == (uintptr_t)object->dlfo_map_start &&
           module->unwind_index == (uintptr_t)object->dlfo_eh_frame &&
           module->fingerprint == fingerprint(module, object->dlfo_link_map, access);
}

static struct module *add_loaded(const struct dl_find_object *object, enum module_access access)
{
    static Elf64_Phdr segments[MAX_SEGMENTS];
    static char path[PATH_BYTES];
    uintptr_t start = (uintptr_t)object->dlfo_map_start;
    struct link_map link;
    Elf64_Ehdr header;
    if (!read_module(&link, (uintptr_t)object->dlfo_link_map, sizeof link, access) ||
        !read_module(&header, start, sizeof header, access) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MAX_SEGMENTS)
        return NULL;
    /* Tools that edit libraries move the headers far from the start. */
    size_t headers_bytes = header.e_phnum * sizeof *segments;
    bool near = header.e_phoff + headers_bytes <= PAGE_BYTES;
    if (!read_module(segments, start + header.e_phoff, headers_bytes,
                     near ? access : MODULE_MAY_VANISH))
        return NULL;

    struct module found = {.bias = link.l_addr};
    read_segments(&found, segments, header.e_phnum, access);
    found.range = (struct address_range){start, (uintptr_t)object->dlfo_map_end};
    found.unwind_index = (uintptr_t)object->dlfo_eh_frame;
    found.fingerprint = fingerprint(&found, object->dlfo_link_map, access);
    if (access == MODULE_MAY_VANISH)
        peek_text(path, (uintptr_t)link.l_name, sizeof path);
    return add(&found, access == MODULE_MAY_VANISH ? path : link.l_name);
}

bool module_covers(uintptr_t address)
{
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0;
}

struct module *module_at(uintptr_t address, enum module_access access)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    for (uint32_t id = 1; id <= last_id; id++) {
        struct module *module = module_by_id(id);
        if (range_holds(module->range, address) &&
            (module->permanent || matches(module, &object, access))) {
            module->state = MODULE_NOTED;
            return module;
        }
    }
    return add_loaded(&object, access);
}

struct module *module_by_id(uint32_t id)
{
    return id <= MODULE_MAX_ID ? atomic_load(&modules[id]) : NULL;
}

bool module_is_loaded(const struct module *module, enum module_access access)
{
    struct dl_find_object object;
    return module->permanent || (_dl_find_object((void *)module->range.start, &object) == 0 &&
                                 matches(module, &object, access));
}

static void add_module_id(void *frame)
{
    uint64_t *address = frame;
    const struct module *module = module_at(*address, MODULE_MAY_VANISH);
    if (module)
        *address = frame_make(module->id, *address);
}

uint64_t module_frame_of_global(uintptr_t address)
{
    uint64_t frame = frame_address(address);
    if (module_covers(address))
        unwind_lock_run(UNWIND_IN_HELPER, add_module_id, &frame);
    return frame;
}

void module_keep(uint32_t id)
{
    struct module *module = module_by_id(id);
    if (module)
        module->is_kept = true;
}

static bool is_unused(uint32_t id)
{
    return id && module_by_id(id)->state == MODULE_UNUSED;
}

/* It takes two sweeps. After the first the module has no cached rules, so a walk that meets it
 * again comes through module_at(), which shows that it is in use after all. */
static void sweep(void *unused)
{
    (void)unused;
    int64_t kept = 0;
    for (uint32_t id = 1; id <= last_id; id++) {
        struct module *module = module_by_id(id);
        if (module->state == MODULE_VACANT)
            continue;
        if (module->is_kept || module_is_loaded(module, MODULE_MAY_VANISH)) {
            module->state = MODULE_NOTED;
            kept++;
        } else if (module->state == MODULE_NOTED) {
            module->state = MODULE_UNUSED;
        } else {
            pool_free(&path_pool, (void *)module->path, strlen(module->path) + 1);
            *module = (struct module){.id = id, .path = "", .state = MODULE_VACANT};
        }
        module->is_kept = false;
    }
    cache_forget_modules(is_unused);
    quota_renew(&quota, kept);
}

void modules_sweep(void)
{
    unwind_lock_run(UNWIND_IN_HELPER, sweep, NULL);
}
