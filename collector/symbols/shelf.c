#include "symbols/shelf.h"

#include <dirent.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "symbols/elf_file.h"

struct unread_folder {
    char *path;
    int depth;
};

struct unread_folders {
    ARRAY(struct unread_folder) list;
};

void shelf_list_add(struct text *list, const char *folder)
{
    text_add(list, list->length ? ":" : "");
    for (const char *next = folder; *next; next++)
        text_format(list, "%s%c", *next == ':' ? "\\" : "", *next);
    text_add(list, string_ends_with(folder, "\\") ? "/" : "");
}

struct shelf *shelf_new(const char *folders)
{
    struct shelf *shelf = memory_zeroed(1, sizeof *shelf);
    for (const char *next = folders; next && *next; next += *next == ':') {
        struct text folder = {0};
        for (; *next && *next != ':'; next++) {
            next += string_starts_with(next, "\\:");
            text_add_bytes(&folder, next, 1);
        }
        if (folder.length)
            array_push(&shelf->folders, text_take(&folder));
    }
    return shelf;
}

void shelf_free(struct shelf *shelf)
{
    if (!shelf)
        return;
    for (size_t i = 0; i < shelf->folders.count; i++)
        free(shelf->folders.items[i]);
    for (size_t i = 0; i < shelf->files.count; i++) {
        free(shelf->files.items[i].path);
        free(shelf->files.items[i].build_id);
    }
    array_free(&shelf->folders);
    array_free(&shelf->files);
    free(shelf);
}

static enum shelf_worth worth_of(const struct elf_file *file)
{
    GElf_Shdr header;
    if (elf_file_is_damaged(file))
        return SHELF_DAMAGED;
    if (elf_file_has_lines(file))
        return SHELF_LINES;
    return elf_file_section(file, ".symtab", &header) ? SHELF_NAMES : SHELF_STRIPPED;
}

static void add_if_elf(struct shelf *shelf, const char *path)
{
    struct elf_file file;
    GElf_Shdr header;
    if (!elf_file_open(&file, path))
        return;
    array_push(&shelf->files,
               (struct shelf_file){memory_copy_string(path), elf_file_build_id(&file),
                                   worth_of(&file), elf_file_section(&file, ".text", &header)});
    elf_file_close(&file);
}

/* False if a limit kept anything out. Links to folders are not followed. */
static bool read_folder(struct shelf *shelf, struct unread_folder folder,
                        struct unread_folders *unread)
{
    DIR *listing = opendir(folder.path);
    bool is_whole = !listing || folder.depth <= SHELF_MAX_DEPTH;
    for (const struct dirent *entry; listing && is_whole && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        is_whole = ++shelf->entry_count <= SHELF_MAX_ENTRIES;
        char *path = memory_format("%s/%s", folder.path, entry->d_name);
        if (entry->d_type != DT_DIR)
            add_if_elf(shelf, path);
        if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
            array_push(&unread->list, (struct unread_folder){path, folder.depth + 1});
        else
            free(path);
    }
    if (listing)
        closedir(listing);
    return is_whole;
}

/* Nearest first, so that a limit costs the files that are least likely to be meant. */
static void walk(struct shelf *shelf, const char *top)
{
    struct unread_folders unread = {0};
    array_push(&unread.list, (struct unread_folder){memory_copy_string(top), 0});
    for (size_t i = 0; i < unread.list.count; i++) {
        struct unread_folder folder = unread.list.items[i];
        bool is_whole =
            shelf->entry_count <= SHELF_MAX_ENTRIES && read_folder(shelf, folder, &unread);
        if (!is_whole && !shelf->cut_folder)
            shelf->cut_folder = top;
        free(folder.path);
    }
    array_free(&unread.list);
}

const struct shelf_file *shelf_find(struct shelf *shelf, const char *build_id, bool needs_code)
{
    if (!*build_id)
        return NULL;
    for (size_t i = 0; !shelf->is_walked && i < shelf->folders.count; i++)
        walk(shelf, shelf->folders.items[i]);
    shelf->is_walked = true;
    const struct shelf_file *best = NULL;
    for (size_t i = 0; i < shelf->files.count; i++) {
        const struct shelf_file *file = &shelf->files.items[i];
        if (strcmp(file->build_id, build_id) == 0 && (file->has_code || !needs_code) &&
            (!best || file->worth < best->worth))
            best = file;
    }
    return best;
}
