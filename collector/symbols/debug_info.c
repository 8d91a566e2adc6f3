#include "symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "symbols/dwarf_names.h"
#include "symbols/ranges.h"

enum { MAX_NESTING = 256, FIRST_VERSION_WITH_FILE_ZERO = 5 };

struct unit {
    Dwarf_Die lines; /* The skeleton, when the unit is split. */
    Dwarf_Die entries;
    bool is_indexed;
    struct ranges functions;
};

struct debug_info {
    Dwarf *dwarf;
    Dwarf *shared;
    ARRAY(struct unit) units;
    ARRAY(Dwarf_Die) functions;
    struct map copies; /* From a declaration to one of those functions. */
    struct ranges unit_ranges;
    struct dwarf_names names;
    bool lacks_split_units;
};

static bool add_ranges(struct ranges *ranges, Dwarf_Die *entry, size_t item)
{
    size_t count_before = ranges->list.count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        /* The linker moves the code that it discards to address 0 or 1. */
        if (start > 1 && start < end)
            array_push(&ranges->list, (struct range){start, end, (uint32_t)item, 0});
    }
    return ranges->list.count > count_before;
}

struct debug_info *debug_info_new(const struct elf_file *file)
{
    Dwarf *dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return NULL;
    struct debug_info *info = memory_zeroed(1, sizeof *info);
    info->dwarf = dwarf;
    struct unit unit = {0};
    uint8_t type;
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.lines, &unit.entries) == 0;) {
        info->lacks_split_units |= type == DW_UT_skeleton && !unit.entries.addr;
        if (type != DW_UT_skeleton || !unit.entries.addr)
            unit.entries = unit.lines;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(&info->unit_ranges, &unit.lines, info->units.count))
            array_push(&info->units, unit);
    }
    ranges_sort(&info->unit_ranges);
    if (info->units.count)
        return info;
    debug_info_free(info);
    return NULL;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++)
        array_free(&info->units.items[i].functions.list);
    array_free(&info->units);
    array_free(&info->functions);
    map_free(&info->copies);
    dwarf_names_free(&info->names);
    array_free(&info->unit_ranges.list);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    free(info);
}

bool debug_info_lacks_split_units(const struct debug_info *info)
{
    return info->lacks_split_units;
}

const char *debug_info_shared_path(const struct debug_info *info, char **build_id)
{
    const char *path = NULL;
    const void *bytes = NULL;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &path, &bytes);
    *build_id = hex_from_bytes(bytes, length > 0 ? (size_t)length : 0);
    return length > 0 ? path : NULL;
}

bool debug_info_use_shared(struct debug_info *info, const struct elf_file *file)
{
    info->shared = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    dwarf_setalt(info->dwarf, info->shared);
    return info->shared != NULL;
}

static bool can_hold_functions(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_lexical_block;
}

static uintptr_t declaration_key(Dwarf_Die *function)
{
    return (uintptr_t)dwarf_names_declaration(function).addr;
}

static void index_functions(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
                            int depth)
{
    Dwarf_Die entry;
    if (depth > MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram &&
            add_ranges(&unit->functions, &entry, info->functions.count)) {
            *map_at(&info->copies, declaration_key(&entry), 0) = (uint32_t)info->functions.count;
            array_push(&info->functions, entry);
        }
        if (can_hold_functions(tag))
            index_functions(info, unit, &entry, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Finds the call, inlined directly in `scope`, that holds the address. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *found, int depth)
{
    Dwarf_Die entry;
    if (depth > MAX_NESTING || dwarf_child(scope, &entry) != 0)
        return false;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&entry, address) == 1) {
            *found = entry;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined(&entry, address, found, depth + 1))
            return true;
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return false;
}

/* dwarf_decl_file() would do, but for refusing file 0, which is clang's main file in DWARF 5. */
static struct source_place place_of(Dwarf_Die *entry, unsigned int file_name,
                                    unsigned int line_name)
{
    struct source_place place = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(entry, line_name, &attribute), &number) == 0)
        place.line = (uint32_t)number;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, file_name, &attribute), &number) == 0 &&
        dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) &&
        (number || version >= FIRST_VERSION_WITH_FILE_ZERO) &&
        dwarf_getsrcfiles(&unit, &files, NULL) == 0) {
        place.file = dwarf_filesrc(files, number, NULL, NULL);
        place.folder = dwarf_names_string(&unit, DW_AT_comp_dir);
    }
    return place;
}

static struct source_frame frame_of(struct debug_info *info, struct unit *unit, Dwarf_Die *entry)
{
    struct dwarf_name name = dwarf_names_find(&info->names, entry, dwarf_srclang(&unit->entries));
    struct source_frame frame = {.name = name.name,
                                 .variant = name.variant,
                                 .entry = name.is_vague ? dwarf_dieoffset(&name.place) : 0,
                                 .declared =
                                     place_of(&name.place, DW_AT_decl_file, DW_AT_decl_line)};
    uint32_t copy = name.is_built ? map_get(&info->copies, declaration_key(entry), 0) : MAP_ABSENT;
    Dwarf_Addr base;
    Dwarf_Addr end;
    if (copy != MAP_ABSENT)
        dwarf_ranges(&info->functions.items[copy], 0, &base, &frame.copy, &end);
    return frame;
}

static struct source_place place_at(struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_place){0};
    return (struct source_place){dwarf_names_string(&unit->lines, DW_AT_comp_dir),
                                 dwarf_linesrc(row, NULL, NULL), (uint32_t)line};
}

size_t debug_info_frames(struct debug_info *info, uint64_t address, struct source_frame *frames,
                         size_t max_frames)
{
    const struct range *range = info ? ranges_find(&info->unit_ranges, address) : NULL;
    if (!range)
        return 0;
    struct unit *unit = &info->units.items[range->item];
    if (!unit->is_indexed) {
        index_functions(info, unit, &unit->entries, 0);
        ranges_sort(&unit->functions);
        unit->is_indexed = true;
    }

    size_t count = 1;
    frames[0] = (struct source_frame){0};
    range = ranges_find(&unit->functions, address);
    if (range) {
        Dwarf_Die scope = info->functions.items[range->item];
        frames[0] = frame_of(info, unit, &scope);
        while (find_inlined(&scope, address, &scope, 0)) {
            frames[count - 1].running = place_of(&scope, DW_AT_call_file, DW_AT_call_line);
            if (count == max_frames)
                return count;
            frames[count++] = frame_of(info, unit, &scope);
        }
    }
    frames[count - 1].running = place_at(unit, address);
    return count;
}
