#include "unwind/debug_frame.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/peek.h"
#include "base/sys.h"
#include "unwind/cache.h"

enum { MAX_SECTIONS = 256, COMPARED_BYTES = 1024, ALL_COPIES_BYTES = 32 << 20 };
enum { VERSION_WITH_SIZES = 4, SIZES_BYTES = 2 };

#define COMMON_PART_MARK UINT32_MAX

/* A function's entry. One that holds their common part has a mark, and then other fields. */
struct __attribute__((packed)) entry {
    uint32_t length; /* Of what follows. */
    uint32_t common_part;
    uint64_t start;
    uint64_t size_bytes;
};

static size_t spent_bytes;
static uint32_t loaded_id;

static bool read_at(int fd, void *into, size_t size_bytes, uint64_t offset)
{
    return sys(SYS_pread64, fd, into, size_bytes, offset) == (long)size_bytes;
}

/* The headers and the build id lie at the start. */
static bool is_file_of(int fd, const struct module *module)
{
    static char in_file[COMPARED_BYTES];
    static char in_memory[COMPARED_BYTES];
    return read_at(fd, in_file, sizeof in_file, 0) &&
           peek(in_memory, module->range.start, sizeof in_memory) &&
           memcmp(in_file, in_memory, sizeof in_file) == 0;
}

static bool find_section(int fd, Elf64_Shdr *section)
{
    static const char wanted[] = ".debug_frame";
    char title[sizeof wanted];
    Elf64_Ehdr header = {0};
    Elf64_Shdr titles = {0};
    if (!read_at(fd, &header, sizeof header, 0) ||
        !read_at(fd, &titles, sizeof titles, header.e_shoff + header.e_shstrndx * sizeof titles))
        return false;
    /* Sections that are not loaded come last. */
    for (size_t i = LESSER(header.e_shnum, MAX_SECTIONS); i-- > 0;) {
        if (!read_at(fd, section, sizeof *section, header.e_shoff + i * sizeof *section) ||
            section->sh_flags & SHF_ALLOC)
            return false;
        if (section->sh_type == SHT_PROGBITS &&
            read_at(fd, title, sizeof title, titles.sh_offset + section->sh_name) &&
            memcmp(title, wanted, sizeof title) == 0)
            return !(section->sh_flags & SHF_COMPRESSED);
    }
    return false;
}

/* Version 4 has two more bytes after its empty augmentation. Zeroes are rules that do nothing. */
static void rewrite_common_part(struct entry *entry)
{
    uint8_t *version = (uint8_t *)entry + offsetof(struct entry, start);
    uint8_t *sizes = version + 2;
    uint8_t *end = (uint8_t *)entry + sizeof entry->length + entry->length;
    entry->common_part = 0;
    if (end - sizes < SIZES_BYTES || *version != VERSION_WITH_SIZES || version[1])
        return;
    --*version;
    memmove(sizes, sizes + SIZES_BYTES, (size_t)(end - sizes - SIZES_BYTES));
    memset(end - SIZES_BYTES, 0, SIZES_BYTES);
}

/* Gives the number of rows. */
static size_t rewrite(const struct module *module, uint8_t *entries, size_t size_bytes,
                      struct debug_frame_row *rows)
{
    size_t count = 0;
    for (size_t offset = 0; offset + sizeof(struct entry) <= size_bytes;) {
        struct entry *entry = (struct entry *)(entries + offset);
        size_t whole_bytes = sizeof entry->length + entry->length;
        if (whole_bytes < offsetof(struct entry, start) || whole_bytes > size_bytes - offset)
            break;
        if (entry->common_part == COMMON_PART_MARK) {
            rewrite_common_part(entry);
        } else if (whole_bytes >= sizeof *entry && entry->start > 1 &&
                   entry->common_part < offset) {
            /* The linker has moved the code that it discarded to address 0 or 1. */
            entry->common_part = (uint32_t)(offset + sizeof entry->length - entry->common_part);
            entry->start += module->bias;
            rows[count++] = (struct debug_frame_row){(int32_t)(entry->start - module->range.start),
                                                     (int32_t)offset, entry->size_bytes};
        }
        offset += whole_bytes;
    }
    return count;
}

static const struct debug_frame *copy_section(int fd, const struct module *module)
{
    Elf64_Shdr section = {0};
    if (!is_file_of(fd, module) || !find_section(fd, &section) ||
        section.sh_size > ALL_COPIES_BYTES)
        return NULL;
    size_t entries_bytes = ROUND_UP(section.sh_size, sizeof(struct debug_frame_row));
    size_t copy_bytes =
        entries_bytes + section.sh_size / sizeof(struct entry) * sizeof(struct debug_frame_row);
    if (copy_bytes > ALL_COPIES_BYTES - spent_bytes)
        return NULL;
    spent_bytes += copy_bytes;
    struct debug_frame *table = arena_allocate(sizeof *table + copy_bytes);
    uint8_t *entries = table ? (uint8_t *)(table + 1) : NULL;
    if (!entries || !read_at(fd, entries, section.sh_size, section.sh_offset))
        return NULL;
    struct debug_frame_row *rows = (struct debug_frame_row *)(entries + entries_bytes);
    table->copy = (struct address_range){(uintptr_t)entries, (uintptr_t)entries + copy_bytes};
    table->rows = rows;
    table->row_count = rewrite(module, entries, section.sh_size, rows);
    return table;
}

static bool was_just_loaded(uint32_t module_id)
{
    return module_id == loaded_id;
}

static void publish(void *table)
{
    module_by_id(loaded_id)->debug_frame = table;
    cache_forget_modules(was_just_loaded);
}

void debug_frame_load(struct module *module, enum unwind_caller caller)
{
    const uint32_t passed_over = WIRE_MODULE_VDSO | WIRE_MODULE_LOADER | WIRE_MODULE_GO;
    struct stat status = {0};
    if (module->was_searched || module->flags & passed_over)
        return;
    module->was_searched = true;
    if (sys(SYS_newfstatat, AT_FDCWD, module->path, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return;
    int fd = (int)sys(SYS_openat, AT_FDCWD, module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const struct debug_frame *table = fd < 0 ? NULL : copy_section(fd, module);
    sys_close(&fd);
    loaded_id = module->id;
    if (table)
        unwind_lock_run(caller, publish, (void *)table);
}

const struct debug_frame_row *debug_frame_find(const struct module *module, uintptr_t address)
{
    const struct debug_frame *table = module->debug_frame;
    for (size_t i = 0; table && i < table->row_count; i++) {
        const struct debug_frame_row *row = &table->rows[i];
        if (address - module->range.start - (uintptr_t)row->start < row->size_bytes)
            return row;
    }
    return NULL;
}
