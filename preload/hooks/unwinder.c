#include "hooks/unwinder.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/message.h"
#include "base/notes.h"
#include "base/text.h"
#include "hooks/fresh.h"
#include "hooks/image.h"
#include "hooks/next.h"
#include "scan/layout.h"
#include "unwind/cache.h"
#include "unwind/debug_frame.h"
#include "unwind/derive.h"
#include "unwind/module.h"
#include "unwind/walk.h"
#include "wire/requirements.h"

enum { FIBER_STACK_WORDS = 32, MAX_THREAD_LOCAL_BYTES = 1 << 30, MAX_OWN_IMAGES = 8 };

static struct address_range own_images[MAX_OWN_IMAGES];
static size_t own_image_count;

/* libunwind opens a pipe when it starts, for a kind of unwinding that the shim never asks of it.
 * The target would find two descriptors taken. */
PROF_EXPORT int pipe2(int fds[2], int flags)
{
    return in_unwind_lock ? -1 : NEXT(pipe2)(fds, flags);
}

static void *find_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

struct loading {
    void *library;
    bool ready;
};

static void start_libunwind(void *context)
{
    struct loading *loading = context;
    loading->ready = derive_init(find_symbol, loading->library);
}

static void *open_library(const char *name, const char *shim_path)
{
    static char path[PATH_BYTES];
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    const char *slash = strrchr(shim_path, '/');
    if (library || !slash)
        return library;
    struct text text = text_over(path, sizeof path);
    text_add_bytes(&text, shim_path, (size_t)(slash - shim_path));
    text_add(&text, "/%s", name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* A container may have only glibc, and copies beside the shim. The system's own come first, since
 * the program would be given ours if it later asked for the same name. */
static void *open_libunwind(const char *shim_path)
{
    void *library = dlopen(REQUIRED_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    if (library)
        return library;
    open_library("liblzma.so.5", shim_path);
    open_library("libunwind.so.8", shim_path);
    return open_library(REQUIRED_LIBUNWIND, shim_path);
}

/* Linked in the usual way, its _Unwind_ functions would take over C++ exceptions. */
static void load_libunwind(const char *shim_path)
{
    struct loading loading = {.library = open_libunwind(shim_path)};
    if (loading.library)
        unwind_lock_run(UNWIND_IN_HOOK, start_libunwind, &loading);
    if (loading.ready) {
        message_debug("unwinding with " REQUIRED_LIBUNWIND);
        return;
    }
    const char *cause = dlerror();
    message_debug("following frame pointers: %s",
                  cause ? cause : REQUIRED_LIBUNWIND " did not start");
    notes_add(WIRE_NOTE_NO_LIBUNWIND, NULL);
    /* The second call frees the text of the first. */
    dlerror();
}

static void note_layout(const struct image *image, const struct module *module)
{
    if (module->flags & WIRE_MODULE_ALLOCATOR)
        layout.allocator = module->range;
    if (image_function(image, "gnu_get_libc_version"))
        layout.libc = module->range;
    if (module->range.start == (layout_has_libc_allocator() ? layout.libc : layout.allocator).start)
        fresh_set_allocator(module->range, image_function_address(image, "malloc_usable_size"));
    /* Libraries that are loaded later can take some spare room below the lowest. */
    size_t depth_bytes =
        (uintptr_t)__builtin_thread_pointer() - (uintptr_t)image->info.dlpi_tls_data + PAGE_BYTES;
    if (image->info.dlpi_tls_data && depth_bytes < MAX_THREAD_LOCAL_BYTES)
        layout.thread_local_bytes = GREATER(layout.thread_local_bytes, depth_bytes);
}

static bool note_module(const struct image *image, void *context)
{
    const uintptr_t *allocator_address = context;
    uint32_t flags = module_by_id(1) ? 0 : WIRE_MODULE_PROGRAM;
    flags |= image_contains(image, getauxval(AT_SYSINFO_EHDR)) ? WIRE_MODULE_VDSO : 0;
    flags |= image_contains(image, _r_debug.r_ldbase) ? WIRE_MODULE_LOADER : 0;
    flags |= image_contains(image, *allocator_address) ? WIRE_MODULE_ALLOCATOR : 0;
    const struct module *module = module_add_permanent(&image->info, flags);
    if (module)
        note_layout(image, module);
    return module != NULL;
}

/* Where a function started by makecontext returns to. */
static uintptr_t fiber_return_address(void)
{
    static ucontext_t context;
    static uintptr_t stack[FIBER_STACK_WORDS];
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&context, abort, 0);
    return *(uintptr_t *)context.uc_mcontext.gregs[REG_RSP];
}

static void note_own_image(void *address_inside)
{
    struct dl_find_object found;
    if (own_image_count < MAX_OWN_IMAGES && _dl_find_object(address_inside, &found) == 0)
        own_images[own_image_count++] =
            (struct address_range){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end};
}

bool unwinder_own_image(size_t index, struct address_range *range)
{
    if (index < own_image_count)
        *range = own_images[index];
    return index < own_image_count;
}

bool unwinder_init(uintptr_t first_sp, uintptr_t allocator_address, const char *shim_path)
{
    if (!unwind_lock_init() || !cache_init())
        return false;
    images_walk(note_module, &allocator_address);
    /* Other modules are searched when a walk has failed in them, which costs their first stacks. */
    if (module_by_id(1) && derive_has_few_rules(module_by_id(1)))
        debug_frame_load(module_by_id(1), UNWIND_IN_HOOK);
    walk_set_ends(fiber_return_address(), first_sp);
    const struct link_map *last = _r_debug.r_map;
    while (last->l_next)
        last = last->l_next;
    load_libunwind(shim_path);
    note_own_image(own_images);
    while ((last = last->l_next))
        note_own_image(last->l_ld);
    return true;
}
