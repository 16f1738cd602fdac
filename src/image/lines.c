/* Follows section 6.2 of the DWARF 5 standard; versions 2 to 4 differ only in the header. */
#include "image/lines.h"

#include <stdlib.h>

#include "util/bytes.h"

enum {
    EXTENDED = 0,
    COPY = 1,
    ADVANCE_PC = 2,
    ADVANCE_LINE = 3,
    SET_FILE = 4,
    CONST_ADD_PC = 8,
    FIXED_ADVANCE_PC = 9,
    END_SEQUENCE = 1, /* this and the next follow EXTENDED */
    SET_ADDRESS = 2
};

/* Reading past the end gives zeros, and is remembered. */
typedef struct cursor {
    const uint8_t *at, *end;
    bool big_endian, overrun;
} cursor;

typedef struct line_program {
    cursor input;
    unsigned instruction_size, line_range, first_special;
    int line_base;
    const uint8_t *operand_counts;
    line_table *table;
    line_row row;
    size_t first_row; /* of the sequence in hand */
    size_t most_rows; /* so far, as those of dropped sequences are used again */
    bool is_ordered;
    code_at_zero live;
    uint32_t zero_distance; /* of the best sequence at 0 so far, from the line that is wanted */
} line_program;

static const uint8_t *take(cursor *from, uint64_t size)
{
    const uint8_t *start = from->at;
    from->overrun |= size > (size_t)(from->end - start);
    from->at = from->overrun ? from->end : start + size;
    return start;
}

static uint64_t take_number(cursor *from, uint64_t size)
{
    const uint8_t *bytes = take(from, size);
    from->overrun |= size > sizeof(uint64_t);
    return from->overrun ? 0 : number_from_bytes(bytes, (size_t)size, from->big_endian);
}

static uint64_t take_leb128(cursor *from, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take_number(from, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return is_signed && byte >= 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7)
                                                           : value;
    }
    from->overrun = true;
    return 0;
}

static bool read_header(line_program *self)
{
    cursor *input = &self->input;
    uint64_t length = take_number(input, 4);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    if (offset_size == 8)
        length = take_number(input, 8);
    if (length > (size_t)(input->end - input->at))
        return false;
    input->end = input->at + length;
    uint64_t version = take_number(input, 2);
    take(input, version >= 5 ? 2 : 0); /* sizes of an address and a segment */
    uint64_t header_length = take_number(input, offset_size);
    cursor header = *input;
    take(input, header_length);
    self->instruction_size = (unsigned)take_number(&header, 1);
    take(&header, version >= 4 ? 2 : 1); /* operations in an instruction, and default_is_stmt */
    self->line_base = (int8_t)take_number(&header, 1);
    self->line_range = (unsigned)take_number(&header, 1);
    self->first_special = (unsigned)take_number(&header, 1);
    self->operand_counts = take(&header, self->first_special - 1);
    return version >= 2 && version <= 5 && self->line_range > 0 && !header.overrun &&
           !input->overrun;
}

static void add_row(line_program *self)
{
    line_table *table = self->table;
    if (table->row_count > self->first_row)
        self->is_ordered &= table->rows[table->row_count - 1].address <= self->row.address;
    if (table->row_count == self->most_rows)
        table->rows = room_for_next(table->rows, self->most_rows++, sizeof *table->rows);
    table->rows[table->row_count++] = self->row;
}

static void begin_sequence(line_program *self)
{
    self->row = (line_row){.file = 1, .line = 1};
    self->first_row = self->table->row_count;
    self->is_ordered = true;
}

/* A dropped function may be as long as the live one, but it is further from its declaration. */
static bool is_best_at_zero(line_program *self, const line_row *first)
{
    uint32_t distance = first->line - self->live.line;
    if (self->row.address != self->live.length || distance > self->zero_distance)
        return false;
    self->zero_distance = distance;
    for (size_t index = 0; index < self->table->sequences.count; index++) {
        if (self->table->sequences.items[index].start == 0)
            self->table->sequences.items[index].end = 0;
    }
    return true;
}

static void end_sequence(line_program *self)
{
    line_table *table = self->table;
    const line_row *first =
        table->row_count > self->first_row ? &table->rows[self->first_row] : NULL;
    if (first != NULL && self->is_ordered && first->address < self->row.address &&
        (first->address != 0 || is_best_at_zero(self, first))) {
        size_t number = table->sequences.count;
        table->firsts = room_for_next(table->firsts, number, sizeof *table->firsts);
        table->firsts[number] = self->first_row;
        ranges_add(&table->sequences, first->address, self->row.address, number);
    } else {
        table->row_count = self->first_row;
    }
    begin_sequence(self);
}

static void run_extended(line_program *self)
{
    uint64_t length = take_leb128(&self->input, false);
    uint64_t opcode = length > 0 ? take_number(&self->input, 1) : 0;
    if (opcode == SET_ADDRESS)
        self->row.address = take_number(&self->input, length - 1);
    else
        take(&self->input, length - (length > 0));
    if (opcode == END_SEQUENCE)
        end_sequence(self);
}

static void run_instruction(line_program *self)
{
    cursor *input = &self->input;
    line_row *row = &self->row;
    unsigned opcode = (unsigned)take_number(input, 1);
    if (opcode >= self->first_special) {
        unsigned step = opcode - self->first_special;
        row->address += (uint64_t)(step / self->line_range) * self->instruction_size;
        row->line += (uint32_t)(self->line_base + (int)(step % self->line_range));
        add_row(self);
    } else if (opcode == EXTENDED) {
        run_extended(self);
    } else if (opcode == COPY) {
        add_row(self);
    } else if (opcode == ADVANCE_PC) {
        row->address += take_leb128(input, false) * self->instruction_size;
    } else if (opcode == ADVANCE_LINE) {
        row->line += (uint32_t)take_leb128(input, true);
    } else if (opcode == SET_FILE) {
        row->file = (uint32_t)take_leb128(input, false);
    } else if (opcode == CONST_ADD_PC) {
        row->address +=
            (uint64_t)((255 - self->first_special) / self->line_range) * self->instruction_size;
    } else if (opcode == FIXED_ADVANCE_PC) {
        row->address += take_number(input, 2);
    } else {
        for (unsigned left = self->operand_counts[opcode - 1]; left > 0; left--)
            take_leb128(input, false);
    }
}

bool line_table_read(line_table *table, elf_bytes section, uint64_t offset, bool big_endian,
                     code_at_zero live)
{
    if (offset >= section.size)
        return false;
    line_program self = {
        .input = {section.at + offset, section.at + section.size, big_endian, false},
        .table = table,
        .live = live,
        .zero_distance = UINT32_MAX};
    if (!read_header(&self))
        return false;
    for (begin_sequence(&self); self.input.at != self.input.end;)
        run_instruction(&self);
    if (self.input.overrun) {
        table->sequences.count = 0;
        return false;
    }
    table->firsts = room_for_next(table->firsts, table->sequences.count, sizeof *table->firsts);
    table->firsts[table->sequences.count] = self.first_row;
    ranges_sort(&table->sequences);
    return true;
}

const line_row *line_table_find(const line_table *table, uint64_t address)
{
    const address_range *sequence = ranges_find(&table->sequences, address);
    if (sequence == NULL)
        return NULL;
    size_t low = table->firsts[sequence->value];
    for (size_t high = table->firsts[sequence->value + 1]; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(table->rows[middle].address <= address ? &low : &high) = middle;
    }
    return &table->rows[low];
}

void line_table_free(line_table *table)
{
    free(table->rows);
    free(table->sequences.items);
    free(table->firsts);
}
