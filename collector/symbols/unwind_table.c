#include "symbols/unwind_table.h"

#include <dwarf.h>
#include <stddef.h>
#include <string.h>

/* .eh_frame_hdr as every linker writes it. Rows follow, sorted by start. */
struct index_header {
    uint8_t version;
    uint8_t pointer_encoding;
    uint8_t count_encoding;
    uint8_t row_encoding;
    int32_t entries_pointer;
    uint32_t row_count;
};

/* Both are offsets from the index. */
struct index_row {
    int32_t start;
    int32_t entry;
};

struct entry {
    uint32_t length;
    uint32_t common_part;
    int32_t start; /* An offset from this field. */
    uint32_t size_bytes;
};

static bool copy_out(const Elf_Data *data, uint64_t offset, void *into, size_t size_bytes)
{
    if (!data || !data->d_buf || offset > data->d_size || size_bytes > data->d_size - offset)
        return false;
    memcpy(into, (const char *)data->d_buf + offset, size_bytes);
    return true;
}

static const Elf_Data *load_section(const struct elf_file *binary, const char *name,
                                    uint64_t *address)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(binary, name, &header);
    if (!section)
        return NULL;
    *address = header.sh_addr;
    return elf_rawdata(section, NULL);
}

void unwind_table_load(struct unwind_table *table, const struct elf_file *binary)
{
    table->index = load_section(binary, ".eh_frame_hdr", &table->index_address);
    table->entries = load_section(binary, ".eh_frame", &table->entries_address);
}

static bool find_row(const struct unwind_table *table, uint64_t address, struct index_row *found)
{
    struct index_header header;
    if (!copy_out(table->index, 0, &header, sizeof header) ||
        header.count_encoding != DW_EH_PE_udata4 ||
        header.row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    size_t low = 0;
    for (size_t high = header.row_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct index_row row;
        if (!copy_out(table->index, sizeof header + middle * sizeof row, &row, sizeof row))
            return false;
        if (table->index_address + (uint64_t)row.start <= address) {
            *found = row;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0;
}

bool unwind_table_find(const struct unwind_table *table, uint64_t address, uint64_t *start)
{
    struct index_row row = {0};
    struct entry entry;
    if (!find_row(table, address, &row))
        return false;
    uint64_t entry_address = table->index_address + (uint64_t)row.entry;
    if (!copy_out(table->entries, entry_address - table->entries_address, &entry, sizeof entry))
        return false;
    /* The two starts differ when the entry has another encoding, whose size cannot be trusted. */
    uint64_t function = table->index_address + (uint64_t)row.start;
    if (entry_address + offsetof(struct entry, start) + (uint64_t)entry.start != function ||
        address - function >= entry.size_bytes)
        return false;
    *start = function;
    return true;
}
