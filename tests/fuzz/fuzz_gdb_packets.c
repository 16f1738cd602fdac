/* What a GDB server might send. Each packet is taken every way that a reply can be, and the pieces
 * of files among them are read as a description. */
#include <stdlib.h>
#include <string.h>

#include "targets/gdb/description.h"
#include "targets/gdb/packet.h"

typedef struct stream {
    const uint8_t *at, *end;
    pmk_problem problem;
} stream;

static gdb_decoder decoder;
static gdb_description description;

static void interpret(const char *reply, size_t length)
{
    char text[16] = "";
    uint8_t bytes[8];
    if (length > GDB_LONGEST_PACKET || reply[length] != '\0' ||
        gdb_is_error(reply) + gdb_is_console(reply) + gdb_is_stop(reply) + gdb_is_exit(reply) > 1)
        abort();
    (void)gdb_stop_thread(reply);
    (void)gdb_from_hex(bytes, reply, sizeof bytes);
    (void)gdb_append_hex_text(text, sizeof text, reply);
}

static bool next_packet(stream *input)
{
    while (input->at != input->end) {
        if (gdb_decode(&decoder, (char)*input->at++) == GDB_PACKET ||
            /* A fuzzer would seldom hit on the right checksum. */
            (decoder.state == 0 && input->end - input->at >= 1 && *input->at == '!')) {
            decoder.data[decoder.length] = '\0';
            interpret(decoder.data, decoder.length);
            return true;
        }
    }
    return false;
}

static int fetch(void *user, const char *name, size_t offset, const char **piece, size_t *size)
{
    stream *input = user;
    (void)name;
    (void)offset;
    if (!next_packet(input) || decoder.length == 0)
        return pmk_fail(&input->problem, PMK_FAILED, "no more");
    *piece = decoder.data + 1;
    *size = gdb_unescape(decoder.data + 1, decoder.length - 1);
    return decoder.data[0] == 'm';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stream input = {.at = data, .end = data + size};
    decoder.state = 0;
    decoder.length = description.count = 0;
    memset(description.architecture, 0, sizeof description.architecture);
    if (gdb_description_read(&description, fetch, &input, &input.problem) != 0 &&
        input.problem.text[0] == '\0')
        abort();
    for (size_t index = 0; index < description.count && index < 8; index++) {
        if (gdb_register_named(&description, description.registers[index].name) == NULL)
            abort();
    }
    while (next_packet(&input))
        continue;
    return 0;
}
