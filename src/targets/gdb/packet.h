/* The framing of GDB's remote protocol, with no input or output. */
#ifndef PMK_TARGETS_GDB_PACKET_H
#define PMK_TARGETS_GDB_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GDB_LONGEST_PACKET = 65536, /* after its runs are expanded */
    GDB_FRAME_BYTES = 4         /* $, # and the checksum */
};

enum gdb_token {
    GDB_MORE,
    GDB_ACK,
    GDB_NAK,
    GDB_PACKET,
    GDB_NOTIFICATION, /* a packet that begins with % and needs no answer */
    GDB_NOISE,        /* a byte outside any packet */
    GDB_CORRUPT,      /* a wrong checksum: worth asking for again */
    GDB_MALFORMED     /* too long, or a run with nothing to repeat */
};

/* Starts zeroed. */
typedef struct gdb_decoder {
    int state;
    bool is_notification;
    uint8_t sum;
    char checksum[2];
    size_t length;
    char data[GDB_LONGEST_PACKET + 1]; /* terminated, once GDB_PACKET is returned */
} gdb_decoder;

enum gdb_token gdb_decode(gdb_decoder *decoder, char byte);

/* Writes `data`, framed and not terminated. Returns the length. */
size_t gdb_encode(char *to, const char *data, size_t length);

/* Undoes the escapes of binary data, in place. Returns the new length. */
size_t gdb_unescape(char *data, size_t length);

/* Two digits a byte. The first terminates its text; the second fails on a wrong digit. */
void gdb_to_hex(char *text, const void *bytes, size_t size);
bool gdb_from_hex(void *bytes, const char *text, size_t size);

/* Appends as much of the decoded text as fits. Fails on a wrong digit. */
bool gdb_append_hex_text(char *text, size_t size, const char *digits);

/* What a reply is. An error is Enn or E.text; data may start with E too, but is of even length. */
bool gdb_is_error(const char *reply);
bool gdb_is_console(const char *reply);
bool gdb_is_stop(const char *reply);
bool gdb_is_exit(const char *reply);

/* The thread that a stop reply names, or 0. */
uint64_t gdb_stop_thread(const char *reply);

/* A thread's number, and where it ends. QEMU writes "pPROCESS.THREAD" for every client once one has
 * asked for that, as GDB does. */
uint64_t gdb_read_thread(const char *text, const char **end);

#endif
