/* The stopped core's registers and memory. */
#include <inttypes.h>
#include <string.h>

#include "targets/gdb/link.h"

uint64_t gdb_number_from(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t index = 0; index < size; index++)
        value = value << 8 | bytes[big_endian ? index : size - 1 - index];
    return value;
}

void gdb_number_to(uint8_t *bytes, size_t size, bool big_endian, uint64_t value)
{
    for (size_t index = 0; index < size; index++, value >>= 8)
        bytes[big_endian ? size - 1 - index : index] = (uint8_t)value;
}

/* Returns 0, 1 if the server has no value for it, or -1. */
static int take_value(gdb_link *link, uint64_t *value)
{
    const gdb_decoder *reply = &link->client.reply;
    uint8_t bytes[8];
    if (gdb_collect(&link->client) != 0)
        return -1;
    if (reply->length == 0 || gdb_is_error(reply->data) || reply->data[0] == 'x')
        return 1;
    size_t size = reply->length / 2;
    if ((reply->length != 8 && reply->length != 16) || !gdb_from_hex(bytes, reply->data, size))
        return gdb_nonsense(&link->client, "a register");
    *value = gdb_number_from(bytes, size, link->big_endian);
    return 0;
}

int gdb_get_afresh(gdb_link *link, int number, uint64_t *value)
{
    int result = gdb_queue(&link->client, "p%x", (unsigned)number) ? -1 : take_value(link, value);
    if (result <= 0)
        return result;
    const gdb_register *listed = gdb_register_numbered(&link->description, number);
    return gdb_fail(link, "the GDB server cannot read register %d%s%s: check that the core is on",
                    number, listed != NULL ? ", " : "", listed != NULL ? listed->name : "");
}

static gdb_cached *entry_for(gdb_link *link, int number)
{
    gdb_cached *oldest = link->cache;
    for (gdb_cached *entry = link->cache; entry != PMK_END(link->cache, link->cached); entry++) {
        if (entry->number == number)
            return entry;
        if (entry->wanted_at < oldest->wanted_at)
            oldest = entry;
    }
    gdb_cached *made = link->cached < GDB_CACHED_REGISTERS ? &link->cache[link->cached++] : oldest;
    *made = (gdb_cached){.number = number};
    return made;
}

int gdb_get(gdb_link *link, int number, uint64_t *value)
{
    gdb_cached *entry = entry_for(link, number);
    if (!entry->valid && gdb_get_afresh(link, number, &entry->value) != 0)
        return -1;
    entry->valid = true;
    entry->wanted_at = link->stops;
    *value = entry->value;
    return 0;
}

int gdb_set(gdb_link *link, int number, unsigned bits, uint64_t value)
{
    uint8_t bytes[8];
    char digits[2 * sizeof bytes + 1];
    gdb_number_to(bytes, bits / 8, link->big_endian, value);
    gdb_to_hex(digits, bytes, bits / 8);
    gdb_forget_registers(link);
    return gdb_post(&link->client, "P%x=%s", (unsigned)number, digits);
}

void gdb_forget_registers(gdb_link *link)
{
    for (size_t index = 0; index < link->cached; index++)
        link->cache[index].valid = false;
}

int gdb_prefetch(gdb_link *link, const int *numbers, size_t count)
{
    if (!link->client.pipelined)
        return 0;
    for (size_t index = 0; index < count; index++) {
        if (gdb_queue(&link->client, "p%x", (unsigned)numbers[index]) != 0)
            return -1;
    }
    for (size_t index = 0; index < count; index++) {
        gdb_cached *entry = entry_for(link, numbers[index]);
        int result = take_value(link, &entry->value);
        if (result < 0)
            return -1;
        entry->valid = result == 0;
    }
    return 0;
}

int gdb_prefetch_usual(gdb_link *link)
{
    int numbers[GDB_CACHED_REGISTERS];
    size_t count = 0;
    for (size_t index = 0; index < link->cached; index++) {
        if (link->cache[index].wanted_at + 2 >= link->stops)
            numbers[count++] = link->cache[index].number;
    }
    return gdb_prefetch(link, numbers, count);
}

int gdb_read(gdb_link *link, uint64_t address, void *bytes, size_t size)
{
    const gdb_decoder *reply = &link->client.reply;
    for (size_t done = 0; done < size; done += reply->length / 2) {
        size_t part = size - done < link->bytes_at_once ? size - done : link->bytes_at_once;
        if (gdb_ask(&link->client, "m%" PRIx64 ",%zx", address + done, part) != 0)
            return -1;
        if (reply->length == 0 || gdb_is_error(reply->data))
            return gdb_fail(link, "the GDB server cannot read memory at 0x%" PRIx64,
                            address + done);
        if (reply->length % 2 != 0 || reply->length / 2 > part ||
            !gdb_from_hex((uint8_t *)bytes + done, reply->data, reply->length / 2))
            return gdb_nonsense(&link->client, "memory");
    }
    return 0;
}

int gdb_write(gdb_link *link, uint64_t address, const void *bytes, size_t size)
{
    char digits[GDB_LONGEST_REQUEST];
    for (size_t done = 0; done < size; done += link->bytes_at_once) {
        size_t part = size - done < link->bytes_at_once ? size - done : link->bytes_at_once;
        gdb_to_hex(digits, (const uint8_t *)bytes + done, part);
        if (gdb_post(&link->client, "M%" PRIx64 ",%zx:%s", address + done, part, digits) != 0)
            return -1;
    }
    return 0;
}
