#include "doctor/traits.h"

#include <string.h>

#include "base/strings.h"
#include "symbols/unwind_table.h"
#include "wire/requirements.h"

/* In less code than this, the start-up files' share would hide the program's. */
enum { MIN_PROBED_BYTES = 4096, PROBES = 256 };

static const char *const allocator_entries[] = {"malloc", "je_malloc", "_rjem_malloc", "tc_malloc",
                                                "mi_malloc"};
static const char *const sanitizer_entries[] = {SANITIZER_ENTRIES};

struct coverage {
    struct unwind_table table;
    size_t probes;
    size_t misses;
};

static void probe(struct coverage *coverage, uint64_t address)
{
    uint64_t start;
    coverage->probes++;
    coverage->misses += !unwind_table_find(&coverage->table, address, &start);
}

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return elf_file_section(file, name, &header) != NULL;
}

static void read_symbols(struct traits *traits, const struct elf_file *file, const char *table,
                         struct coverage *coverage)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, table, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (!name)
            continue;
        /* Libraries that merely cooperate with a sanitizer refer to it weakly. */
        bool is_defined = symbol.st_shndx != SHN_UNDEF;
        if (is_defined || GELF_ST_BIND(symbol.st_info) != STB_WEAK)
            traits->is_sanitized |=
                !!string_among(name, sanitizer_entries, LENGTH_OF(sanitizer_entries));
        if (!is_defined || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
            continue;
        if (!traits->allocator)
            traits->allocator = string_among(name, allocator_entries, LENGTH_OF(allocator_entries));
        if (coverage)
            probe(coverage, symbol.st_value);
    }
}

static void probe_evenly(struct coverage *coverage, const struct elf_file *file)
{
    GElf_Shdr code;
    if (!elf_file_section(file, ".text", &code) || code.sh_size < MIN_PROBED_BYTES)
        return;
    for (size_t i = 0; i < PROBES; i++)
        probe(coverage, code.sh_addr + code.sh_size / PROBES * i);
}

/* Through the segments, as the loader reads it: sections can be left out, or can lie. */
static bool names_auditor(const struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_DYNAMIC)
            continue;
        Elf_Data *data =
            elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);
        GElf_Dyn entry;
        for (int j = 0; data && gelf_getdyn(data, j, &entry); j++) {
            if (entry.d_tag == DT_AUDIT || entry.d_tag == DT_DEPAUDIT)
                return true;
        }
    }
    return false;
}

static enum module_symbols symbols_in(const struct elf_file *file)
{
    if (elf_file_has_lines(file))
        return MODULE_HAS_LINES;
    return has_section(file, ".symtab") || has_section(file, ".gnu_debugdata") ? MODULE_HAS_NAMES
                                                                               : MODULE_STRIPPED;
}

/* Looks for files as a report would. */
static enum module_symbols find_symbols(const struct module *module, const struct search *search)
{
    struct misses misses = {0};
    struct elf_file binary = {0};
    struct elf_file debug_file = {0};
    enum module_symbols symbols = MODULE_MISSING;
    if (locate_binary(&binary, module, search, &misses))
        symbols = symbols_in(&binary);
    else if (misses.has_other_build)
        symbols = MODULE_REPLACED;
    if (symbols != MODULE_HAS_LINES &&
        locate_debug_file(&debug_file, &binary, module, search, &misses) &&
        symbols_in(&debug_file) != MODULE_STRIPPED)
        symbols = symbols_in(&debug_file);
    elf_file_close(&debug_file);
    elf_file_close(&binary);
    free(misses.damaged_path);
    return symbols;
}

bool traits_read(struct traits *traits, const char *path, const char *known_path,
                 const struct search *search)
{
    struct elf_file file;
    *traits = (struct traits){0};
    if (strcmp(path, known_path) == 0 ? !locate_path(&file, path, search)
                                      : !elf_file_open(&file, path))
        return false;
    char *build_id = elf_file_build_id(&file);
    traits->has_build_id = *build_id;
    /* A running program can be read even if it was deleted or replaced. */
    struct elf_file running = {0};
    struct search with_running = *search;
    if (strcmp(path, known_path) != 0 && elf_file_open(&running, path))
        with_running.mapped = &running;
    traits->symbols =
        find_symbols(&(struct module){.raw_path = known_path, .build_id = build_id}, &with_running);
    elf_file_close(&running);
    enum debug_obstacle obstacle =
        elf_file_names_debug_file(&file) ? DEBUG_APART : DEBUG_NO_OBSTACLE;
    traits->advice =
        advice_for(known_path, traits->symbols, elf_file_needs_zstd(&file) ? DEBUG_ZSTD : obstacle);
    traits->is_go = has_section(&file, ".go.buildinfo") || has_section(&file, ".note.go.buildid");
    traits->has_auditor = names_auditor(&file);

    struct coverage coverage = {0};
    unwind_table_load(&coverage.table, &file);
    read_symbols(traits, &file, ".dynsym", NULL);
    read_symbols(traits, &file, ".symtab", &coverage);
    if (!coverage.probes)
        probe_evenly(&coverage, &file);
    GElf_Shdr rules;
    bool has_debug_frame =
        elf_file_section(&file, ".debug_frame", &rules) && !(rules.sh_flags & SHF_COMPRESSED);
    traits->lacks_unwind_tables =
        !has_debug_frame && coverage.misses && coverage.misses * 2 >= coverage.probes;
    free(build_id);
    elf_file_close(&file);
    return true;
}
