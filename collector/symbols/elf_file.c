#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

/* A mapped file that is overwritten in place takes us down with SIGBUS, so only files that are too
 * large to copy are mapped. */
enum { MAX_COPIED_BYTES = 64 << 20, CHECKSUM_BLOCK_BYTES = 64 << 10 };

enum { FIRST_UNPACKED_BYTES = 1 << 20, MAX_UNPACKED_BYTES = 256 << 20 };

static bool keep_if_elf(struct elf_file *file)
{
    if (file->elf && elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_file_detach(file);
    elf_end(file->elf);
    free(file->image);
    *file = (struct elf_file){0};
    return false;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    struct stat status;
    *file = (struct elf_file){0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return false;
    return elf_file_adopt(file, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

bool elf_file_adopt(struct elf_file *file, int descriptor)
{
    struct stat status;
    *file = (struct elf_file){.descriptor = descriptor};
    if (file->descriptor >= 0 && fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        elf_version(EV_CURRENT);
        Elf_Cmd how = status.st_size <= MAX_COPIED_BYTES ? ELF_C_READ : ELF_C_READ_MMAP;
        file->elf = elf_begin(file->descriptor, how, NULL);
        file->size_bytes = (uint64_t)status.st_size;
        file->modified_unix_us = clock_us_of(status.st_mtim);
    }
    return keep_if_elf(file);
}

bool elf_file_adopt_image(struct elf_file *file, char *image, size_t size_bytes)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){.descriptor = -1, .image = image, .size_bytes = size_bytes};
    file->elf = image ? elf_memory(image, size_bytes) : NULL;
    return keep_if_elf(file);
}

bool elf_file_open_vdso(struct elf_file *file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return elf_file_adopt_image(file, NULL, 0);
    size_t size_bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    char *image = memcpy(memory_resize(NULL, size_bytes, 1), header, size_bytes);
    return elf_file_adopt_image(file, image, size_bytes);
}

bool elf_file_open_embedded(struct elf_file *file, const struct elf_file *binary)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(binary, ".gnu_debugdata", &header);
    const Elf_Data *packed = section ? elf_rawdata(section, NULL) : NULL;
    lzma_ret result = packed && packed->d_buf ? LZMA_BUF_ERROR : LZMA_DATA_ERROR;
    char *image = NULL;
    size_t size_bytes = 0;
    for (size_t room = FIRST_UNPACKED_BYTES; result == LZMA_BUF_ERROR && room <= MAX_UNPACKED_BYTES;
         room *= 4) {
        uint64_t memory_limit = MAX_UNPACKED_BYTES;
        free(image);
        image = memory_resize(NULL, room, 1);
        result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &(size_t){0},
                                           packed->d_size, (uint8_t *)image, &size_bytes, room);
    }
    return elf_file_adopt_image(file, image, result == LZMA_OK ? size_bytes : 0);
}

void elf_file_detach(struct elf_file *file)
{
    if (file->descriptor < 0)
        return;
    if (file->elf)
        elf_cntl(file->elf, ELF_C_FDDONE);
    close(file->descriptor);
    file->descriptor = -1;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_file_detach(file);
    elf_end(file->elf);
    free(file->image);
    *file = (struct elf_file){0};
}

char *elf_file_build_id(const struct elf_file *file)
{
    const void *bytes = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(file->elf, &bytes);
    return hex_from_bytes(bytes, length > 0 ? (size_t)length : 0);
}

bool elf_file_has_build_id(const struct elf_file *file, const char *build_id)
{
    char *found = elf_file_build_id(file);
    bool is_same = strcmp(found, build_id) == 0;
    free(found);
    return is_same;
}

bool elf_file_is_damaged(const struct elf_file *file)
{
    GElf_Ehdr header;
    size_t count;
    size_t names_index;
    if (!gelf_getehdr(file->elf, &header))
        return true;
    if (!header.e_shoff)
        return false;
    if (elf_getshdrnum(file->elf, &count) != 0 || !count ||
        elf_getshdrstrndx(file->elf, &names_index) != 0)
        return true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr part;
        if (!gelf_getshdr(section, &part) ||
            (names_index && !elf_strptr(file->elf, names_index, part.sh_name)))
            return true;
        if (part.sh_type != SHT_NOBITS &&
            (part.sh_offset > file->size_bytes || part.sh_size > file->size_bytes - part.sh_offset))
            return true;
    }
    return false;
}

bool elf_file_has_lines(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section(file, ".debug_line", &header) ||
           elf_file_section(file, ".zdebug_line", &header);
}

bool elf_file_needs_zstd(const struct elf_file *file)
{
    const Elf64_Word zstd = 2; /* ELFCOMPRESS_ZSTD, which older headers lack. */
    GElf_Shdr header;
    GElf_Chdr compression;
    Elf_Scn *section = elf_file_section(file, ".debug_info", &header);
    return section && gelf_getchdr(section, &compression) && compression.ch_type == zstd &&
           elf_compress(section, 0, 0) < 0;
}

bool elf_file_names_debug_file(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section(file, ".gnu_debuglink", &header) ||
           elf_file_section(file, ".gnu_debugdata", &header);
}

bool elf_file_has_checksum(const struct elf_file *file, uint32_t checksum)
{
    Bytef block[CHECKSUM_BLOCK_BYTES];
    uLong sum = 0;
    ssize_t got;
    for (off_t at = 0; (got = pread(file->descriptor, block, sizeof block, at)) > 0; at += got)
        sum = crc32_z(sum, block, (size_t)got);
    return got == 0 && sum == checksum;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names_index;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names_index) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(file->elf, names_index, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}
