/* What the code of an image shows about calls, sleep and traps. */
#ifndef PMK_IMAGE_CONTROL_FLOW_H
#define PMK_IMAGE_CONTROL_FLOW_H

#include "image/decode.h"
#include "image/functions.h"

typedef struct image_code {
    const elf_file *elf;
    function_table functions;
    bool only_thumb;
    uint8_t *traits; /* by function, as they are found out */
} image_code;

image_code image_code_of(const elf_file *elf, bool only_thumb);
void image_code_free(image_code *code);

bool is_thumb_function(const image_code *code, const function_range *function);

/* Whether the instruction before the address waits for an interrupt or an event. */
bool follows_wait(const image_code *code, uint64_t address);

/* The same of that one, or of the one at the address. */
bool is_at_wait(const image_code *code, uint64_t address);

enum call_evidence {
    NO_CALL,
    CALL_ELSEWHERE, /* which no tail call could have turned into one of this function */
    CALL_INDIRECT,
    CALL_OF_FUNCTION
};

/* What the instruction before a return address says to `callee` having been called there. */
enum call_evidence call_before(const image_code *code, uint64_t return_address, bool thumb,
                               const function_range *callee);

enum function_trait {
    TRAITS_KNOWN = 1,
    HAS_EPILOGUE = 2,
    HANDLES_TRAP = 4,
    /* It may return elsewhere than REGISTER_TRAP_PC says, or to another stack. */
    DEFEATS_TRAP_PC = 8,
    WRITES_PROCESS_SP = 16,
    LOADS_FLOATS = 32
};

unsigned traits_of(image_code *code, const function_range *function);

#endif
