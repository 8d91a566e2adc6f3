#include "hooks/image.h"

#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"
#include "base/peek.h"
#include "base/sys.h"

enum { GNU_HASH_SEED = 5381, GNU_HASH_FACTOR = 33 };

struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[];
};

struct walk {
    image_visitor *visit;
    void *context;
};

static const Elf64_Phdr *segment_at(const struct image *image, uintptr_t address)
{
    for (size_t i = 0; i < image->info.dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->info.dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - image->info.dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool image_contains(const struct image *image, uintptr_t address)
{
    return segment_at(image, address) != NULL;
}

static void read_dynamic(struct image *image, const Elf64_Dyn *entry)
{
    size_t sizes[2] = {0};
    size_t relative_count = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias to these, except where they are read-only, as in the vdso. */
        uintptr_t address = entry->d_un.d_ptr;
        address += image_contains(image, address) ? 0 : image->info.dlpi_addr;
        if (entry->d_tag == DT_SYMTAB)
            image->symbols = (Elf64_Sym *)address;
        else if (entry->d_tag == DT_STRTAB)
            image->names = (const char *)address;
        else if (entry->d_tag == DT_GNU_HASH)
            image->gnu_hash = (const uint32_t *)address;
        else if (entry->d_tag == DT_HASH)
            image->old_hash = (const uint32_t *)address;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            image->relocations[entry->d_tag == DT_JMPREL].start = address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            sizes[entry->d_tag == DT_PLTRELSZ] = entry->d_un.d_val;
        else if (entry->d_tag == DT_RELACOUNT)
            relative_count = entry->d_un.d_val;
    }
    for (size_t i = 0; i < LENGTH_OF(sizes); i++)
        image->relocations[i].end = image->relocations[i].start + sizes[i];
    /* Those come first, name no symbol, and can be a million. */
    image->relocations[0].start += relative_count * sizeof(Elf64_Rela);
}

static struct image read_image(const struct dl_phdr_info *info)
{
    struct image image = {.info = *info};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            read_dynamic(&image, (const Elf64_Dyn *)start);
        if (info->dlpi_phdr[i].p_type == PT_GNU_RELRO)
            image.relro = (struct address_range){start, start + info->dlpi_phdr[i].p_memsz};
    }
    return image;
}

static int visit_one(struct dl_phdr_info *info, size_t size_bytes, void *context)
{
    const struct walk *walk = context;
    struct image image = read_image(info);
    (void)size_bytes;
    return !walk->visit(&image, walk->context);
}

bool image_at(uintptr_t start, const struct link_map *link, struct image *image)
{
    Elf64_Ehdr header;
    if (!peek(&header, start, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) > PAGE_BYTES)
        return false;
    *image = read_image(&(struct dl_phdr_info){.dlpi_addr = link->l_addr,
                                               .dlpi_name = link->l_name,
                                               .dlpi_phdr = (Elf64_Phdr *)(start + header.e_phoff),
                                               .dlpi_phnum = header.e_phnum});
    return true;
}

void images_walk(image_visitor *visit, void *context)
{
    dl_iterate_phdr(visit_one, &(struct walk){visit, context});
}

static bool matches(const struct image *image, uint32_t index, const char *name, bool is_import)
{
    const Elf64_Sym *symbol = &image->symbols[index];
    const char *found = image->names + symbol->st_name;
    return (symbol->st_shndx == SHN_UNDEF) == is_import && *found == *name &&
           strcmp(found, name) == 0;
}

static Elf64_Sym *find_by_gnu_hash(const struct image *image, const char *name, bool is_import)
{
    const struct gnu_hash *table = (const struct gnu_hash *)image->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = GNU_HASH_SEED;
    for (const char *character = name; *character; character++)
        hash = hash * GNU_HASH_FACTOR + (uint8_t)*character;
    for (uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : 0; index;
         index++) {
        /* The lowest bit marks the end of a chain. */
        uint32_t stored = hashes[index - table->first_symbol];
        if ((stored | 1) == (hash | 1) && matches(image, index, name, is_import))
            return &image->symbols[index];
        if (stored & 1)
            break;
    }
    return NULL;
}

static Elf64_Sym *find_symbol(const struct image *image, const char *name)
{
    if (image->gnu_hash)
        return find_by_gnu_hash(image, name, false);
    for (uint32_t index = 0; image->old_hash && index < image->old_hash[1]; index++) {
        if (matches(image, index, name, false))
            return &image->symbols[index];
    }
    return NULL;
}

Elf64_Sym *image_function(const struct image *image, const char *name)
{
    Elf64_Sym *symbol = find_symbol(image, name);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? symbol : NULL;
}

struct address_range image_variable(const struct image *image, const char *name)
{
    const Elf64_Sym *symbol = find_symbol(image, name);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
        return (struct address_range){0};
    uintptr_t start = image->info.dlpi_addr + symbol->st_value;
    return (struct address_range){start, start + symbol->st_size};
}

void *image_function_address(const struct image *image, const char *name)
{
    const Elf64_Sym *symbol = image_function(image, name);
    return symbol ? (void *)(image->info.dlpi_addr + symbol->st_value) : NULL;
}

/* The symbols that are not hashed come first. Most imports are among them. */
bool image_imports(const struct image *image, const char *name)
{
    const struct gnu_hash *table = (const struct gnu_hash *)image->gnu_hash;
    uint32_t count = table ? table->first_symbol : image->old_hash ? image->old_hash[1] : 0;
    for (uint32_t index = 0; index < count; index++) {
        if (matches(image, index, name, true))
            return true;
    }
    return table && find_by_gnu_hash(image, name, true);
}

/* Linkers put them in the segment of the unwind index, before it. */
struct address_range image_constants(const struct image *image)
{
    for (size_t i = 0; i < image->info.dlpi_phnum; i++) {
        uintptr_t index = image->info.dlpi_addr + image->info.dlpi_phdr[i].p_vaddr;
        const Elf64_Phdr *segment =
            image->info.dlpi_phdr[i].p_type == PT_GNU_EH_FRAME ? segment_at(image, index) : NULL;
        if (segment && (segment->p_flags & PF_R))
            return (struct address_range){image->info.dlpi_addr + segment->p_vaddr, index};
    }
    return (struct address_range){0};
}

struct address_range image_variables(const struct image *image)
{
    for (size_t i = 0; i < image->info.dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->info.dlpi_phdr[i];
        uintptr_t start = image->info.dlpi_addr + segment->p_vaddr;
        struct address_range range = {GREATER(start, image->relro.end), start + segment->p_filesz};
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) && range.start < range.end)
            return range;
    }
    return (struct address_range){0};
}

uint64_t *image_find_sealed(const struct image *image, uint64_t value)
{
    for (uint64_t *word = (uint64_t *)ROUND_UP(image->relro.start, sizeof *word);
         (uintptr_t)(word + 1) <= image->relro.end; word++) {
        if (*word == value)
            return word;
    }
    return NULL;
}

void image_walk_slots(const struct image *image, slot_visitor *visit, void *context)
{
    for (size_t table = 0; table < LENGTH_OF(image->relocations); table++) {
        for (const Elf64_Rela *relocation = (const Elf64_Rela *)image->relocations[table].start;
             (uintptr_t)relocation < image->relocations[table].end; relocation++) {
            uint64_t type = ELF64_R_TYPE(relocation->r_info);
            uintptr_t slot = image->info.dlpi_addr + relocation->r_offset;
            if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64) &&
                slot % sizeof(uint64_t) == 0)
                visit(image, relocation, (uint64_t *)slot, context);
        }
    }
}

bool image_write(const struct image *image, uint64_t *word, uint64_t value)
{
    const Elf64_Phdr *segment = segment_at(image, (uintptr_t)word);
    uintptr_t page = (uintptr_t)word & -(uintptr_t)PAGE_BYTES;
    if (!segment)
        return false;
    /* The loader protects only the pages that end inside that range. */
    bool sealed = page + PAGE_BYTES > image->relro.start && page + PAGE_BYTES <= image->relro.end;
    bool writable = (segment->p_flags & PF_W) && !sealed;
    int protection = segment->p_flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ;
    if (!writable && sys(SYS_mprotect, page, PAGE_BYTES, protection | PROT_WRITE) != 0)
        return false;
    *word = value;
    if (!writable)
        sys(SYS_mprotect, page, PAGE_BYTES, protection);
    return true;
}
