/* The memory that the command shares with its QEMU plugin: a header, the image's functions, their
 * code, and then the plugin's records. The plugin counts in place, so a QEMU that is killed loses
 * nothing. Both run on one machine, and offsets are from the start of the header. */
#ifndef PMK_TARGETS_QEMU_EXCHANGE_H
#define PMK_TARGETS_QEMU_EXCHANGE_H

#include <stdint.h>

#define EXCHANGE_MAGIC UINT32_C(0x504D5101) /* the last byte is the version of this layout */
#define EXCHANGE_NO_FRAME UINT32_MAX

enum instruction_set {
    SET_AARCH32, /* A32 and Thumb */
    SET_AARCH64,
    SET_RV32,
    SET_RV32E,
    SET_RV64,
    SET_COUNT
};

typedef struct exchange_header {
    /* The command's. */
    uint32_t magic, instruction_set;
    uint64_t functions_at, records_at;
    uint32_t function_count, record_room;

    /* The plugin's. While it runs, it also holds a lock on the first byte. */
    uint32_t record_count;
    uint32_t loads;    /* how many QEMUs loaded it; only the first is let run */
    uint8_t finished;  /* QEMU ended in good order */
    uint8_t merged;    /* some recursive calls were filed under another line of their function */
    uint8_t saturated; /* there were too many stacks, so later ones were cut short */
    uint8_t full;      /* records were lost */
    uint8_t confused;  /* this QEMU gives the wrong core for cores that take turns, as they did */
    uint8_t mistaken;  /* what was taken for a callee has turned out to be a handler */
    uint8_t spare[2];
} exchange_header;

enum function_trait {
    TRAIT_THUMB = 1,
    TRAIT_UNTYPED = 2, /* a plain label, which says nothing of its instruction set */
    TRAIT_UNSIZED = 4, /* written by hand, so it may be only a piece of a routine */
    TRAIT_VECTOR = 8,  /* a Cortex-M's vector table names it */
    TRAIT_UNWINDER = 16
};

/* In order of address, with no overlap. */
typedef struct exchange_function {
    uint64_t start, end;
    uint64_t code_at;
    uint64_t traits;
} exchange_function;

enum record_kind {
    /* The outermost frames. `address` is where each began. */
    RECORD_TASK,
    RECORD_EXCEPTION,
    RECORD_CUT_SHORT,
    /* A frame that the instruction at `address` in `frame` called. */
    RECORD_CALL,
    /* `length` instructions from `address`, which ran `count` times in `frame`. */
    RECORD_RUN,
    /* The rest of a long run: it has the frame and the count of the record before it. */
    RECORD_MORE
};

enum {
    RECORD_LONGEST_RUN = 64
};

typedef struct exchange_record {
    uint64_t address, count;
    uint64_t short_ones; /* bit N: the run's instruction N takes two bytes, not four */
    uint32_t frame;      /* the number of an earlier record */
    uint8_t kind, length;
    uint8_t entered; /* each of these runs began a call of the function */
    uint8_t differs; /* the image has other code at these addresses */
} exchange_record;

#endif
