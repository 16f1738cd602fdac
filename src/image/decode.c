#include "image/decode.h"

#include "image/decoders.h"
#include "util/bytes.h"

enum {
    LONGEST_RUN = 512 /* bytes; decoding from the middle of an instruction soon falls into step */
};

static bool fetch(const elf_file *elf, uint64_t address, size_t size, uint32_t *value)
{
    const uint8_t *bytes = elf_bytes_at(elf, address, size);
    if (bytes != NULL)
        *value = (uint32_t)number_from_bytes(bytes, size, elf->big_endian_code);
    return bytes != NULL;
}

static bool decode_fixed(const elf_file *elf, uint64_t address, instruction *it)
{
    uint32_t word;
    if (address % 4 != 0 || !fetch(elf, address, 4, &word))
        return false;
    (elf->machine == ELF_ARM ? decode_a32 : decode_aarch64)(word, it);
    return true;
}

static bool decode_thumb(const elf_file *elf, uint64_t address, instruction *it)
{
    uint32_t first;
    uint32_t second;
    if (!fetch(elf, address, 2, &first))
        return false;
    it->length = first < 0xE800 ? 2 : 4;
    if (it->length == 2)
        decode_thumb16(first, it);
    else if (fetch(elf, address + 2, 2, &second))
        decode_thumb32(first, second, it);
    else
        return false;
    return true;
}

static bool decode_riscv(const elf_file *elf, uint64_t address, instruction *it)
{
    uint32_t word;
    uint32_t before;
    if (!fetch(elf, address, 2, &word))
        return false;
    it->length = (word & 3) != 3 ? 2 : 4;
    if (it->length == 2) {
        decode_riscv16(word, elf->wide, it);
        return true;
    }
    if (!fetch(elf, address, 4, &word))
        return false;
    decode_riscv32(word, elf->wide, it);
    if (it->flow != FLOW_NEXT && fetch(elf, address - 4, 4, &before))
        decode_riscv_pair(before, word, it);
    return true;
}

bool instruction_at(const elf_file *elf, uint64_t address, bool thumb, instruction *found)
{
    *found = (instruction){.length = 4, .via = NO_REGISTER};
    if (elf->machine == ELF_OTHER || address % 2 != 0 ||
        !(elf->machine == ELF_RISCV ? decode_riscv
          : thumb                   ? decode_thumb
                                    : decode_fixed)(elf, address, found))
        return false;
    found->target += address;
    return true;
}

uint32_t popped_by(const instruction *it)
{
    uint32_t popped = 0;
    for (unsigned index = 0; it->sp_change > 0 && index < it->load_count; index++)
        popped |= PMK_BIT(it->loaded[index]);
    return popped;
}

straight_run run_up_to(const elf_file *elf, uint64_t start, uint64_t address, bool thumb)
{
    straight_run run = {0};
    instruction it;
    uint64_t at = address - start > LONGEST_RUN ? address - LONGEST_RUN : start;
    for (; at < address && instruction_at(elf, at, thumb, &it); at += it.length) {
        run.sp_change += it.sp_change;
        run.last_sp_change = it.sp_change != 0 ? it.sp_change : run.last_sp_change;
        run.popped |= popped_by(&it);
        run.sets_frame_pointer |= it.sets_frame_pointer;
        if (it.flow >= FLOW_JUMP)
            run = (straight_run){0};
        run.last = it;
    }
    return at == address ? run : (straight_run){0};
}
