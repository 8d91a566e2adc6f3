/* The parts of a binary that prof reads itself: the unwind table's index, the linkage table, and
 * the segments of one that is loaded. */
#include <fcntl.h>
#include <unistd.h>

#include "../fuzz.h"
#include "../support/reports.h"
#include "symbols/loaded_image.h"
#include "symbols/symbol_table.h"
#include "symbols/unwind_table.h"

enum { PROBES = 64, PROBE_STEP_BYTES = 8 };

static void look_up(const struct elf_file *file)
{
    struct unwind_table unwind_table = {0};
    struct symbol_table symbols = {0};
    GElf_Shdr code = {0};
    elf_file_section(file, ".plt", &code);
    unwind_table_load(&unwind_table, file);
    symbol_table_load(&symbols, file, &(struct elf_file){0});
    for (uint64_t i = 0; i < PROBES; i++) {
        uint64_t address = code.sh_addr + i * PROBE_STEP_BYTES;
        uint64_t start = 0;
        REQUIRE(!unwind_table_find(&unwind_table, address, &start) || start <= address);
        symbol_table_find(&symbols, &symbols.stubs, address);
        symbol_table_find(&symbols, &symbols.functions, address);
        symbol_table_find(&symbols, &symbols.variables, address);
    }
    symbol_table_free(&symbols);
    free(elf_file_build_id(file));
}

bool __real_elf_file_open(struct elf_file *file, const char *path);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    struct elf_file file;
    const char *path = file_holding(bytes, size_bytes);
    if (__real_elf_file_open(&file, path))
        look_up(&file);
    elf_file_close(&file);

    int memory = open(path, O_RDONLY);
    if (loaded_image_read(&file, memory, 0))
        look_up(&file);
    elf_file_close(&file);
    close(memory);
    return 0;
}
