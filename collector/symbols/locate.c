#include "symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "wire/wire.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum { BUILD_ID_FOLDER_DIGITS = 2 };

/* One look for one file. */
struct quest {
    struct elf_file *file;
    const struct module *module;
    const struct search *search;
    struct misses *misses;
};

static bool keep_if(struct elf_file *file, bool is_wanted)
{
    if (!is_wanted)
        elf_file_close(file);
    return is_wanted;
}

/* For a file that was just opened, or is closed. */
static bool keep_if_right(const struct quest *quest, const char *path)
{
    struct elf_file *file = quest->file;
    if (!file->elf)
        return false;
    bool is_same = elf_file_has_build_id(file, quest->module->build_id);
    bool is_damaged = elf_file_is_damaged(file);
    if (is_damaged && (is_same || elf_file_has_build_id(file, "")) && !quest->misses->damaged_path)
        quest->misses->damaged_path = memory_copy_string(path);
    return keep_if(file, is_same && !is_damaged);
}

static bool open_own(const struct quest *quest, const char *path)
{
    return elf_file_open(quest->file, path) && keep_if_right(quest, path);
}

static bool open_in_root(const struct quest *quest, const char *path)
{
    const struct root *root = quest->search->root;
    return root && elf_file_adopt(quest->file, root_open(root, path)) && keep_if_right(quest, path);
}

static bool open_in_folders(const struct quest *quest, const char *name)
{
    const struct shelf *shelf = quest->search->shelf;
    bool found = false;
    for (size_t i = 0; !found && *quest->module->build_id && i < shelf->folders.count; i++) {
        char *path = memory_format("%s/%s", shelf->folders.items[i], name);
        found = open_own(quest, path);
        free(path);
    }
    return found;
}

static bool open_on_shelf(const struct quest *quest, bool needs_code)
{
    const struct shelf_file *best =
        shelf_find(quest->search->shelf, quest->module->build_id, needs_code);
    return best && (needs_code || best->worth != SHELF_STRIPPED) && open_own(quest, best->path);
}

static bool download(const struct quest *quest, enum debuginfod_file kind)
{
    struct debuginfod *servers = quest->search->servers;
    return servers && !(quest->module->flags & WIRE_MODULE_VDSO) &&
           elf_file_adopt(quest->file, debuginfod_fetch(servers, kind, quest->module)) &&
           keep_if_right(quest, "a file from debuginfod");
}

static bool borrow(const struct quest *quest)
{
    const struct search *search = quest->search;
    const struct module *module = quest->module;
    return search->lender.borrow && *module->build_id &&
           elf_file_adopt(quest->file, search->lender.borrow(search->lender.directory,
                                                             search->owner, module->build_id)) &&
           keep_if_right(quest, module->raw_path);
}

/* A user may run a program in a folder that is closed to it, through its working directory. */
static bool open_running(const struct quest *quest)
{
    char *path = memory_format("/proc/%d/exe", quest->search->runner_pid);
    bool found = quest->search->runner_pid && *quest->module->build_id && open_own(quest, path);
    free(path);
    return found;
}

static bool take_mapped(const struct quest *quest)
{
    struct elf_file *mapped = quest->search->mapped;
    if (!mapped || !mapped->elf)
        return false;
    *quest->file = *mapped;
    *mapped = (struct elf_file){0};
    return true;
}

bool locate_path(struct elf_file *file, const char *path, const struct search *search)
{
    *file = (struct elf_file){0};
    return (search->root && elf_file_adopt(file, root_open(search->root, path))) ||
           (!search->shuns_own_files && elf_file_open(file, path));
}

static bool open_where_it_ran(const struct quest *quest)
{
    const struct module *module = quest->module;
    const struct search *search = quest->search;
    struct elf_file *file = quest->file;
    if (module->flags & WIRE_MODULE_VDSO ? !elf_file_open_vdso(file)
                                         : !locate_path(file, module->raw_path, search))
        return false;
    bool is_too_new = !*module->build_id && search->ran_until_unix_us &&
                      file->modified_unix_us > search->ran_until_unix_us;
    quest->misses->has_other_build = !elf_file_is_damaged(file);
    return keep_if_right(quest, module->raw_path) && keep_if(file, !is_too_new);
}

bool locate_binary(struct elf_file *file, const struct module *module, const struct search *search,
                   struct misses *misses)
{
    const struct quest quest = {file, module, search, misses};
    /* An image has few names, so it comes last, unless nothing could vouch for another file. */
    bool is_mapped_best = search->mapped && (!search->mapped->image || !*module->build_id);
    return open_in_folders(&quest, path_base_name(module->raw_path)) ||
           (is_mapped_best && take_mapped(&quest)) || open_where_it_ran(&quest) ||
           open_running(&quest) || borrow(&quest) || open_on_shelf(&quest, true) ||
           download(&quest, DEBUGINFOD_BINARY) || take_mapped(&quest);
}

static bool open_by_build_id(const struct quest *quest)
{
    const char *build_id = quest->module->build_id;
    if (strlen(build_id) <= BUILD_ID_FOLDER_DIGITS)
        return false;
    char *path = memory_format(SYSTEM_DEBUG_FOLDER "/.build-id/%.*s/%s.debug",
                               BUILD_ID_FOLDER_DIGITS, build_id, build_id + BUILD_ID_FOLDER_DIGITS);
    bool found = open_in_folders(quest, path + strlen(SYSTEM_DEBUG_FOLDER "/")) ||
                 open_own(quest, path) || open_in_root(quest, path);
    free(path);
    return found;
}

static bool open_by_link(const struct quest *quest, const struct elf_file *binary)
{
    static const char *const around_folder[][2] = {
        {"", ""}, {"", ".debug/"}, {SYSTEM_DEBUG_FOLDER, ""}};
    const struct module *module = quest->module;
    GElf_Word checksum;
    const char *name = binary->elf ? dwelf_elf_gnu_debuglink(binary->elf, &checksum) : NULL;
    if (!name || strchr(name, '/'))
        return false;
    int folder_length = (int)(path_base_name(module->raw_path) - module->raw_path);
    bool found = false;
    for (size_t i = 0; !found && i < LENGTH_OF(around_folder); i++) {
        char *path = memory_format("%s%.*s%s%s", around_folder[i][0], folder_length,
                                   module->raw_path, around_folder[i][1], name);
        /* The link may have the binary's own name, which is meant for another folder. */
        found =
            strcmp(path, module->raw_path) != 0 && locate_path(quest->file, path, quest->search) &&
            keep_if_right(quest, path) &&
            keep_if(quest->file, *module->build_id || elf_file_has_checksum(quest->file, checksum));
        free(path);
    }
    return found;
}

bool locate_debug_file(struct elf_file *file, const struct elf_file *binary,
                       const struct module *module, const struct search *search,
                       struct misses *misses)
{
    const struct quest quest = {file, module, search, misses};
    return open_by_build_id(&quest) || open_by_link(&quest, binary) ||
           open_on_shelf(&quest, false) || download(&quest, DEBUGINFOD_DEBUG_FILE);
}

static bool open_beside(const struct quest *quest, const struct elf_file *holder)
{
    const char *name = quest->module->raw_path;
    char place[PATH_MAX] = {0};
    char *link = memory_format("/proc/self/fd/%d", holder->descriptor);
    bool is_relative = *name != '/' && readlink(link, place, sizeof place - 1) > 0;
    char *path = memory_format("%.*s%s", is_relative ? (int)(path_base_name(place) - place) : 0,
                               place, name);
    bool found = locate_path(quest->file, path, quest->search) && keep_if_right(quest, path);
    free(path);
    free(link);
    return found;
}

bool locate_shared_file(struct elf_file *file, const struct elf_file *holder,
                        const struct module *shared, const struct search *search,
                        struct misses *misses)
{
    const struct quest quest = {file, shared, search, misses};
    if (open_by_build_id(&quest) || open_beside(&quest, holder))
        return true;
    const struct shelf_file *best = shelf_find(search->shelf, shared->build_id, false);
    return (best && open_own(&quest, best->path)) || download(&quest, DEBUGINFOD_DEBUG_FILE);
}
