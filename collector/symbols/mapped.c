#include "symbols/mapped.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "symbols/loaded_image.h"
#include "wire/wire.h"

static bool keep_if_same(struct elf_file *file, const struct module *module)
{
    if (file->elf && (!elf_file_has_build_id(file, module->build_id) || elf_file_is_damaged(file)))
        elf_file_close(file);
    return file->elf != NULL;
}

/* Takes the path. */
static bool open_link(struct elf_file *file, char *path, const struct module *module)
{
    elf_file_open(file, path);
    free(path);
    return keep_if_same(file, module);
}

static bool copy_from_memory(struct elf_file *file, pid_t pid, uint64_t start,
                             const struct module *module)
{
    char *path = memory_format("/proc/%d/mem", pid);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (memory < 0)
        return false;
    loaded_image_read(file, memory, start);
    close(memory);
    return keep_if_same(file, module);
}

/* The loader may have reached it through a link, such as libz.so.1 for libz.so.1.3. */
static bool may_be(const struct module *module, const char *path)
{
    if (!*module->build_id)
        return strcmp(path, module->raw_path) == 0;
    return string_starts_with(path_base_name(path), path_base_name(module->raw_path));
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool open_mapping(struct elf_file *file, pid_t pid, char *line, const struct module *module)
{
    const char *path = strchr(line, '/');
    bool is_deleted = string_cut_suffix(line, PROC_DELETED_MARK);
    if (!path || !may_be(module, path))
        return false;
    char *next;
    uint64_t start = strtoull(line, &next, HEXADECIMAL);
    uint64_t end = strtoull(next + 1, &next, HEXADECIMAL);
    const char *offset = strchr(next + 1, ' ');
    if (!offset || strtoull(offset, NULL, HEXADECIMAL))
        return false;
    if (module->flags & WIRE_MODULE_PROGRAM &&
        open_link(file, memory_format("/proc/%d/exe", pid), module))
        return true;
    if (!is_deleted)
        return false;
    /* The kernel opens map_files only for root. */
    return open_link(file,
                     memory_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start, end),
                     module) ||
           copy_from_memory(file, pid, start, module);
}

bool mapped_open(struct elf_file *file, pid_t pid, const struct module *module)
{
    struct text maps = {0};
    bool is_found = false;
    *file = (struct elf_file){0};
    proc_read(pid, "maps", &maps);
    for (char *rest = maps.bytes, *line; !is_found && (line = strsep(&rest, "\n"));)
        is_found = open_mapping(file, pid, line, module);
    text_free(&maps);
    return is_found;
}
