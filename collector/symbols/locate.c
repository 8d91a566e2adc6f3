#include "symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <string.h>

#include "base/memory.h"
#include "wire/wire.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum { BUILD_ID_FOLDER_DIGITS = 2 };

static bool keep_if(struct elf_file *file, bool is_wanted)
{
    if (!is_wanted)
        elf_file_close(file);
    return is_wanted;
}

static bool open_build(struct elf_file *file, const char *path, const char *build_id)
{
    return elf_file_open(file, path) && keep_if(file, elf_file_has_build_id(file, build_id));
}

static bool open_in_folders(struct elf_file *file, const char *folders, const char *name,
                            const char *build_id)
{
    bool found = false;
    for (const char *folder = folders; !found && folder && *folder;) {
        int length = (int)strcspn(folder, ":");
        char *path = memory_format("%.*s/%s", length, folder, name);
        found = length && open_build(file, path, build_id);
        free(path);
        folder += length + (folder[length] == ':');
    }
    return found;
}

bool locate_binary(struct elf_file *file, const struct module *module, const struct search *search,
                   enum module_symbols *why_not)
{
    const char *build_id = module->build_id;
    if (*build_id &&
        open_in_folders(file, search->folders, path_base_name(module->raw_path), build_id))
        return true;
    bool exists = module->flags & WIRE_MODULE_VDSO ? elf_file_open_vdso(file)
                                                   : elf_file_open(file, module->raw_path);
    *why_not = exists ? MODULE_REPLACED : MODULE_MISSING;
    bool is_too_new = !*build_id && search->ran_until_unix_us &&
                      file->modified_unix_us > search->ran_until_unix_us;
    return exists && keep_if(file, !is_too_new && elf_file_has_build_id(file, build_id));
}

static bool open_by_build_id(struct elf_file *file, const char *build_id, const char *folders)
{
    if (strlen(build_id) <= BUILD_ID_FOLDER_DIGITS)
        return false;
    char *name = memory_format(".build-id/%.*s/%s.debug", BUILD_ID_FOLDER_DIGITS, build_id,
                               build_id + BUILD_ID_FOLDER_DIGITS);
    bool found = open_in_folders(file, folders, name, build_id) ||
                 open_in_folders(file, SYSTEM_DEBUG_FOLDER, name, build_id);
    free(name);
    return found;
}

static bool open_by_link(struct elf_file *file, const struct elf_file *binary,
                         const struct module *module, const char *folders)
{
    static const char *const around_folder[][2] = {
        {"", ""}, {"", ".debug/"}, {SYSTEM_DEBUG_FOLDER, ""}};
    GElf_Word checksum;
    const char *name = binary->elf ? dwelf_elf_gnu_debuglink(binary->elf, &checksum) : NULL;
    if (!name)
        return false;
    int folder_length = (int)(path_base_name(module->raw_path) - module->raw_path);
    bool found = *module->build_id && open_in_folders(file, folders, name, module->build_id);
    for (size_t i = 0; !found && i < LENGTH_OF(around_folder); i++) {
        char *path = memory_format("%s%.*s%s%s", around_folder[i][0], folder_length,
                                   module->raw_path, around_folder[i][1], name);
        /* The link may have the binary's own name, which is meant for another folder. */
        found = strcmp(path, module->raw_path) != 0 && open_build(file, path, module->build_id) &&
                keep_if(file, *module->build_id || elf_file_has_checksum(file, checksum));
        free(path);
    }
    return found;
}

bool locate_debug_file(struct elf_file *file, const struct elf_file *binary,
                       const struct module *module, const struct search *search)
{
    return open_by_build_id(file, module->build_id, search->folders) ||
           open_by_link(file, binary, module, search->folders);
}
