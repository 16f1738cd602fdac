/* Any bytes, as the QEMU plugin decodes them in each instruction set. */
#include <stdlib.h>
#include <string.h>

#include "targets/qemu/plugin/instruction.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static decoder *const decoders[] = {decode_a32,  decode_thumb, decode_aarch64,
                                        decode_rv32, decode_rv32e, decode_rv64};
    encoding code = {0};
    memcpy(&code, data, size < sizeof code ? size : sizeof code);
    for (size_t index = 0; index < PMK_LENGTH(decoders); index++) {
        instruction found = decoders[index](&code);
        if ((found.size != 2 && found.size != 4) ||
            (found.marker.span != 0 && found.marker.offset >= found.marker.span))
            abort();
    }
    return 0;
}
