#include "targets/gdb/access.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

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
        return gdb_unexpected(&link->client, "a register");
    *value = number_from_bytes(bytes, size, link->owner->big_endian);
    return 0;
}

int gdb_get_uncached(gdb_link *link, int number, uint64_t *value)
{
    int result = gdb_queue(&link->client, "p%x", (unsigned)number) ? -1 : take_value(link, value);
    if (result <= 0)
        return result;
    const gdb_register *listed = gdb_register_numbered(&link->description, number);
    return gdb_fail(link, "%s cannot read register %d%s%s (%.40s): check that the core is on",
                    link->server->name, number, listed != NULL ? ", " : "",
                    listed != NULL ? listed->name : "", gdb_answer(&link->client));
}

/* Where a register is in the reply to `g`, which has them in order of number; and its size, both in
 * bytes. Without a description, only those up to the PC have a certain place. */
static bool find_in_file(const gdb_link *link, int number, size_t *offset, size_t *size)
{
    const gdb_description *description = &link->description;
    const gdb_register *listed = gdb_register_numbered(description, number);
    *size = listed != NULL ? listed->bits / 8 : link->wide ? 8 : 4;
    *offset = listed != NULL ? 0 : (size_t)number * *size;
    for (size_t index = 0; index < description->count; index++) {
        if (description->registers[index].number < number)
            *offset += description->registers[index].bits / 8;
    }
    return (*size == 4 || *size == 8) &&
           (listed != NULL || (description->count == 0 && number <= link->numbers[REGISTER_PC]));
}

/* One `g` brings all the general registers. Returns 0, 1 if it does not have this one, or -1. */
static int get_from_file(gdb_link *link, int number, uint64_t *value)
{
    const char *reply = link->client.reply.data;
    char *file = link->register_file;
    size_t offset;
    size_t size;
    uint8_t bytes[8];
    if (link->client.pipelined || link->lacks_register_file ||
        !find_in_file(link, number, &offset, &size))
        return 1;
    if (file[0] == '\0') {
        if (gdb_ask(&link->client, "g") != 0)
            return -1;
        link->lacks_register_file = reply[0] == '\0';
        snprintf(file, sizeof link->register_file, "%.*s", GDB_REGISTER_FILE_DIGITS, reply);
    }
    if (strlen(file) < 2 * (offset + size) || !gdb_from_hex(bytes, file + 2 * offset, size))
        return 1;
    *value = number_from_bytes(bytes, size, link->owner->big_endian);
    return 0;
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
    assert(number != GDB_NO_REGISTER);
    gdb_cached *entry = entry_for(link, number);
    int result = entry->valid ? 0 : get_from_file(link, number, &entry->value);
    if (result < 0 || (result > 0 && gdb_get_uncached(link, number, &entry->value) != 0))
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
    number_to_bytes(bytes, bits / 8, link->owner->big_endian, value);
    gdb_to_hex(digits, bytes, bits / 8);
    gdb_clear_cache(link);
    return gdb_post(&link->client, "P%x=%s", (unsigned)number, digits);
}

void gdb_clear_cache(gdb_link *link)
{
    link->register_file[0] = '\0';
    for (size_t index = 0; index < link->cached; index++)
        link->cache[index].valid = false;
}

int gdb_prefetch(gdb_link *link, const int *numbers, size_t count)
{
    int missing[GDB_CACHED_REGISTERS];
    size_t asked = 0;
    assert(count <= GDB_CACHED_REGISTERS);
    for (size_t index = 0; link->client.pipelined && index < count; index++) {
        if (entry_for(link, numbers[index])->valid)
            continue;
        missing[asked++] = numbers[index];
        if (gdb_queue(&link->client, "p%x", (unsigned)numbers[index]) != 0)
            return -1;
    }
    for (size_t index = 0; index < asked; index++) {
        gdb_cached *entry = entry_for(link, missing[index]);
        int result = take_value(link, &entry->value);
        if (result < 0)
            return -1;
        entry->valid = result == 0;
    }
    return 0;
}

int gdb_prefetch_recent(gdb_link *link)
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
            return gdb_fail(link, "%s cannot read memory at 0x%" PRIx64 " (%.40s)",
                            link->server->name, address + done, gdb_answer(&link->client));
        if (reply->length % 2 != 0 || reply->length / 2 > part ||
            !gdb_from_hex((uint8_t *)bytes + done, reply->data, reply->length / 2))
            return gdb_unexpected(&link->client, "memory");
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
