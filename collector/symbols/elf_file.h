/* One ELF file, opened with care: its path comes from a recording, which anyone can write. */
#ifndef PROF_SYMBOLS_ELF_FILE_H
#define PROF_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is a closed one. */
struct elf_file {
    Elf *elf;
    int descriptor; /* -1 once detached. */
    char *image;    /* The bytes of one that is no file. */
    uint64_t size_bytes;
    int64_t modified_unix_us;
};

/* Opens regular files only. */
bool elf_file_open(struct elf_file *file, const char *path);

/* Takes the descriptor, which may be -1. */
bool elf_file_adopt(struct elf_file *file, int descriptor);

/* Takes the image, which was allocated, and may be NULL. */
bool elf_file_adopt_image(struct elf_file *file, char *image, size_t size_bytes);

/* MiniDebugInfo: the file of symbols that Fedora and RHEL pack into a stripped binary. */
bool elf_file_open_embedded(struct elf_file *file, const struct elf_file *binary);

/* The vdso of this process, which is the target's too if their build ids match. */
bool elf_file_open_vdso(struct elf_file *file);

/* Lets the descriptor go. Only the sections that were already read stay readable. */
void elf_file_detach(struct elf_file *file);

void elf_file_close(struct elf_file *file);

/* The build id is in hex, and empty for a file that has none. The caller frees it. */
char *elf_file_build_id(const struct elf_file *file);
bool elf_file_has_build_id(const struct elf_file *file, const char *build_id);

/* Whether its headers cannot be read, or promise more than it holds, as when it was cut short. */
bool elf_file_is_damaged(const struct elf_file *file);

bool elf_file_has_lines(const struct elf_file *file);

/* Whether its DWARF is compressed with zstd, which this libelf cannot unpack. */
bool elf_file_needs_zstd(const struct elf_file *file);

/* Whether it shows that its debug information was moved to another file. */
bool elf_file_names_debug_file(const struct elf_file *file);

/* The CRC-32 of the whole file, which must not be detached. */
bool elf_file_has_checksum(const struct elf_file *file, uint32_t checksum);

/* NULL if it has no such section, or only a placeholder for it. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

#endif
