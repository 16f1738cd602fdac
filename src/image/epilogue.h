/* Finding a caller by following a function's instructions to its return. Most compilers' frame
 * tables do not describe epilogues, and assembly often has none. */
#ifndef PMK_IMAGE_EPILOGUE_H
#define PMK_IMAGE_EPILOGUE_H

#include "image/control_flow.h"
#include "image/stack_frame.h"

/* Turns the frame's registers into those after the return, and says where the return address is;
 * after a trap's return, nowhere. False if the return is far off, or something on the way to it
 * cannot be followed. */
bool follow_epilogue(const image_code *code, const function_range *function, stack_frame *frame,
                     location *return_address);

#endif
