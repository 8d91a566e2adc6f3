#include "symbols/symbol_table.h"

#include <string.h>

#include "base/map.h"

enum {
    /* What makes an alias less readable, worst first. Its length breaks ties. */
    RANK_NO_SIZE = 1 << 30,
    RANK_PER_UNDERSCORE = 1 << 20,
    RANK_LOCAL = 1 << 19,
    MAX_RANKED_BYTES = 1 << 9,
    JUMP_BYTES = 6,
    JUMP_OPCODE_BYTES = 2
};

static uint32_t rank_of(const GElf_Sym *symbol, const char *name)
{
    size_t length = strcspn(name, "@");
    size_t underscores = strspn(name, "_");
    /* Hidden aliases such as __GI_memcpy have no more underscores than __memcpy does. */
    if (strncmp(name, "__GI_", strlen("__GI_")) == 0 || underscores > MAX_RANKED_BYTES)
        underscores = MAX_RANKED_BYTES;
    return (symbol->st_size ? 0 : RANK_NO_SIZE) + (uint32_t)underscores * RANK_PER_UNDERSCORE +
           (GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? RANK_LOCAL : 0) +
           (uint32_t)(length < MAX_RANKED_BYTES ? length : MAX_RANKED_BYTES);
}

static void add(struct symbol_table *table, struct ranges *list, struct range range,
                const char *name)
{
    range.item = (uint32_t)table->names.count;
    array_push(&table->names, name);
    array_push(&list->list, range);
}

static bool load_section(struct symbol_table *table, const struct elf_file *file, const char *title)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, title, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS ||
            (!is_code && type != STT_OBJECT))
            continue;
        struct range range = {.start = symbol.st_value,
                              .end = symbol.st_value + (symbol.st_size ? symbol.st_size : 1),
                              .rank = rank_of(&symbol, name)};
        add(table, is_code ? &table->functions : &table->variables, range, name);
    }
    return data != NULL;
}

/* Maps each slot of the global offset table to the dynamic symbol that fills it. */
static void load_slots(struct map *slots, const struct elf_file *binary, const char *title)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(binary, title, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        if (GELF_R_SYM(relocation.r_info) && GELF_R_SYM(relocation.r_info) != MAP_ABSENT)
            *map_at(slots, relocation.r_offset, 0) = (uint32_t)GELF_R_SYM(relocation.r_info);
    }
}

static const char *dynamic_name(const struct elf_file *binary, uint32_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *section = elf_file_section(binary, ".dynsym", &header);
    if (!section || !gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol))
        return NULL;
    return elf_strptr(binary->elf, header.sh_link, symbol.st_name);
}

/* Each stub holds a `jmp *slot(%rip)`. */
static void load_stubs(struct symbol_table *table, const struct elf_file *binary, const char *title,
                       const struct map *slots)
{
    const size_t usual_stub_bytes = 16;
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(binary, title, &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return;
    size_t stub_bytes = header.sh_entsize >= JUMP_BYTES ? header.sh_entsize : usual_stub_bytes;
    for (size_t offset = 0; stub_bytes <= data->d_size - offset; offset += stub_bytes) {
        const char *stub = (const char *)data->d_buf + offset;
        const char *jump =
            memmem(stub, stub_bytes - sizeof(int32_t), "\xff\x25", JUMP_OPCODE_BYTES);
        if (!jump)
            continue;
        int32_t distance;
        memcpy(&distance, jump + JUMP_OPCODE_BYTES, sizeof distance);
        uint64_t start = header.sh_addr + offset;
        uint64_t slot = start + (uint64_t)(jump - stub + JUMP_BYTES + distance);
        uint32_t index = map_get(slots, slot, 0);
        const char *name = index == MAP_ABSENT ? NULL : dynamic_name(binary, index);
        if (name)
            add(table, &table->stubs, (struct range){.start = start, .end = start + stub_bytes},
                name);
    }
}

void symbol_table_load(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug_file)
{
    table->is_full = load_section(table, debug_file, ".symtab") ||
                     load_section(table, binary, ".symtab") ||
                     (elf_file_open_embedded(&table->embedded, binary) &&
                      load_section(table, &table->embedded, ".symtab"));
    load_section(table, binary, ".dynsym");

    struct map slots = {0};
    load_slots(&slots, binary, ".rela.plt");
    load_slots(&slots, binary, ".rela.dyn");
    load_stubs(table, binary, ".plt", &slots);
    load_stubs(table, binary, ".plt.sec", &slots);
    load_stubs(table, binary, ".plt.got", &slots);
    map_free(&slots);

    ranges_sort(&table->functions);
    ranges_sort(&table->variables);
    ranges_sort(&table->stubs);
}

const char *symbol_table_find(const struct symbol_table *table, const struct ranges *list,
                              uint64_t address)
{
    const struct range *range = ranges_find(list, address);
    return range ? table->names.items[range->item] : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    elf_file_close(&table->embedded);
    array_free(&table->names);
    array_free(&table->functions.list);
    array_free(&table->variables.list);
    array_free(&table->stubs.list);
}
