#include "symbols/loaded_image.h"

#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

enum { MAX_SEGMENTS = 64, MAX_SECTION_BYTES = 64 << 20, MAX_IMAGE_BYTES = 128 << 20 };
enum { MAX_DYNAMIC_ENTRIES = 512, ALIGNMENT = 8 };

struct builder {
    int memory;
    uint64_t bias;
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t segment_count;
    struct text image;
    struct text titles;
    ARRAY(Elf64_Shdr) sections;
};

static bool read_at(const struct builder *builder, void *into, uint64_t address, size_t size_bytes)
{
    return pread(builder->memory, into, size_bytes, (off_t)(builder->bias + address)) ==
           (ssize_t)size_bytes;
}

/* How much of its segment lies at and after the address. */
static uint64_t room_at(const struct builder *builder, uint64_t address)
{
    for (size_t i = 0; i < builder->segment_count; i++) {
        const Elf64_Phdr *segment = &builder->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return segment->p_filesz - (address - segment->p_vaddr);
    }
    return 0;
}

static void align(struct text *image)
{
    text_add_bytes(image, (char[ALIGNMENT]){0}, -image->length % ALIGNMENT);
}

/* With no bytes, it is the section of titles. */
static void add_section(struct builder *builder, const char *title, Elf64_Shdr section,
                        const void *bytes)
{
    align(&builder->image);
    section.sh_offset = builder->image.length;
    section.sh_name = (Elf64_Word)builder->titles.length;
    text_add_bytes(&builder->titles, title, strlen(title) + 1);
    if (!bytes) {
        bytes = builder->titles.bytes;
        section.sh_size = builder->titles.length;
    }
    text_add_bytes(&builder->image, bytes, section.sh_size);
    array_push(&builder->sections, section);
}

static bool copy_section(struct builder *builder, const char *title, Elf64_Shdr section)
{
    bool is_sound = section.sh_size && section.sh_size <= room_at(builder, section.sh_addr) &&
                    section.sh_size <= MAX_SECTION_BYTES && builder->image.length < MAX_IMAGE_BYTES;
    void *bytes = is_sound ? malloc(section.sh_size) : NULL;
    is_sound = bytes && read_at(builder, bytes, section.sh_addr, section.sh_size);
    if (is_sound)
        add_section(builder, title, section, bytes);
    free(bytes);
    return is_sound;
}

/* The index starts with four bytes of encodings, and then the distance to the entries. */
static void copy_unwind_table(struct builder *builder, const Elf64_Phdr *index)
{
    int32_t distance = 0;
    uint64_t field = index->p_vaddr + sizeof distance;
    read_at(builder, &distance, field, sizeof distance);
    uint64_t entries = field + (uint64_t)distance;
    copy_section(builder, ".eh_frame_hdr",
                 (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                              .sh_addr = index->p_vaddr,
                              .sh_size = index->p_filesz});
    copy_section(builder, ".eh_frame",
                 (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                              .sh_addr = entries,
                              .sh_size = room_at(builder, entries)});
}

static bool starts_table(Elf64_Sxword tag)
{
    return tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_VERSYM ||
           tag == DT_VERDEF || tag == DT_VERNEED || tag == DT_RELA || tag == DT_JMPREL;
}

/* The loader adds the bias to some of the dynamic section's addresses. */
static uint64_t unbiased(const struct builder *builder, uint64_t address)
{
    return address >= builder->bias ? address - builder->bias : address;
}

/* Nothing gives the size of the symbol table. It ends where the next table starts. */
static void copy_exports(struct builder *builder, const Elf64_Phdr *dynamic)
{
    Elf64_Dyn entries[MAX_DYNAMIC_ENTRIES];
    Elf64_Shdr strings = {.sh_type = SHT_STRTAB};
    Elf64_Shdr symbols = {.sh_type = SHT_DYNSYM, .sh_entsize = sizeof(Elf64_Sym)};
    size_t count = 0;
    for (; count < MAX_DYNAMIC_ENTRIES &&
           read_at(builder, &entries[count], dynamic->p_vaddr + count * sizeof *entries,
                   sizeof *entries) &&
           entries[count].d_tag != DT_NULL;
         count++) {
        if (entries[count].d_tag == DT_STRSZ)
            strings.sh_size = entries[count].d_un.d_val;
        else if (entries[count].d_tag == DT_STRTAB)
            strings.sh_addr = unbiased(builder, entries[count].d_un.d_ptr);
        else if (entries[count].d_tag == DT_SYMTAB)
            symbols.sh_addr = unbiased(builder, entries[count].d_un.d_ptr);
    }
    symbols.sh_size = room_at(builder, symbols.sh_addr);
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = unbiased(builder, entries[i].d_un.d_ptr) - symbols.sh_addr;
        if (starts_table(entries[i].d_tag) && distance < symbols.sh_size)
            symbols.sh_size = distance;
    }
    symbols.sh_size -= symbols.sh_size % sizeof(Elf64_Sym);
    symbols.sh_link = (Elf64_Word)builder->sections.count;
    if (copy_section(builder, ".dynstr", strings))
        copy_section(builder, ".dynsym", symbols);
}

static void copy_segment(struct builder *builder, const Elf64_Phdr *segment)
{
    if (segment->p_type == PT_DYNAMIC)
        copy_exports(builder, segment);
    else if (segment->p_type == PT_GNU_EH_FRAME)
        copy_unwind_table(builder, segment);
    else if (segment->p_type == PT_NOTE)
        copy_section(builder, ".note",
                     (Elf64_Shdr){.sh_type = SHT_NOTE,
                                  .sh_addr = segment->p_vaddr,
                                  .sh_size = segment->p_filesz,
                                  .sh_addralign = segment->p_align});
}

static bool read_segments(struct builder *builder, Elf64_Ehdr *header)
{
    if (!read_at(builder, header, 0, sizeof *header) || header->e_phnum > MAX_SEGMENTS ||
        !read_at(builder, builder->segments, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return false;
    builder->segment_count = header->e_phnum;
    for (size_t i = 0; i < builder->segment_count; i++) {
        if (builder->segments[i].p_type == PT_LOAD) {
            builder->bias -= builder->segments[i].p_vaddr - builder->segments[i].p_offset;
            return true;
        }
    }
    return false;
}

bool loaded_image_read(struct elf_file *file, int memory, uint64_t start)
{
    struct builder builder = {.memory = memory, .bias = start};
    Elf64_Ehdr header;
    if (!read_segments(&builder, &header))
        return elf_file_adopt_image(file, NULL, 0);
    text_add_bytes(&builder.image, &header, sizeof header);
    text_add_bytes(&builder.titles, "", 1);
    array_push(&builder.sections, (Elf64_Shdr){0});
    for (size_t i = 0; i < builder.segment_count; i++)
        copy_segment(&builder, &builder.segments[i]);
    add_section(&builder, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB}, NULL);

    align(&builder.image);
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = builder.image.length;
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = (Elf64_Half)builder.sections.count;
    header.e_shstrndx = (Elf64_Half)(header.e_shnum - 1);
    text_add_bytes(&builder.image, builder.sections.items, header.e_shnum * sizeof(Elf64_Shdr));
    memcpy(builder.image.bytes, &header, sizeof header);
    array_free(&builder.sections);
    text_free(&builder.titles);
    return elf_file_adopt_image(file, builder.image.bytes, builder.image.length);
}
