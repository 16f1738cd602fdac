/* What every way of sampling fills: a table of the distinct stacks of addresses. */
#ifndef PMK_PROFILE_STACKS_H
#define PMK_PROFILE_STACKS_H

#include "profile/code_image.h"
#include "profile/tree.h"
#include "util/names_index.h"

/* The rows that stand for no function. */
enum special_row {
    ROW_OF_CODE,
    ROW_LOST,    /* samples that were due or taken, and never arrived */
    ROW_OUTSIDE, /* an address that no image holds; such addresses get it by themselves */
    ROW_ASLEEP,
    ROW_HALTED,
    ROW_CUT_SHORT /* stands for the callers that could not be found */
};

/* "[lost]", and so on. */
const char *special_row_name(enum special_row row);

#define NO_IMAGE UINT32_C(0x7FFFFFFF)

/* One stack, with how often it was seen. */
typedef struct stack_sample {
    /* The innermost first. Each lies within the instruction concerned and has no Thumb bit, so for
     * a caller it is the return address less one. */
    const uint64_t *addresses;
    const uint32_t *images; /* of each address, or NO_IMAGE; null if all are in image 0, --elf */
    size_t depth;
    const char *task;     /* or null */
    enum special_row row; /* such as ROW_ASLEEP; any addresses are then its callers */
    bool cut_short;       /* the outermost address has callers that are not known */
    uint64_t samples;     /* how many; when exact, instructions */
    uint64_t weight;      /* the events that they stand for in all; 0 for one each */
    uint64_t calls;       /* when exact: entries into the function that holds addresses[0] */
} stack_sample;

/* Zeroed, it is empty. */
typedef struct stack_table {
    profile_facts facts;
    amount total;
    code_image **images;
    uint32_t image_count;

    /* A node's kind is an image and its value an address, or else its kind is one of these. */
    call_tree tree;
    names_index tasks;
} stack_table;

#define STACK_TASK UINT32_C(0x80000000)    /* outermost; the value numbers one of `tasks` */
#define STACK_SPECIAL UINT32_C(0x80000001) /* the value is a special_row */

void stacks_add(stack_table *to, const stack_sample *seen);

/* The same for samples that have no address or task, and weigh one each. */
void stacks_add_row(stack_table *to, enum special_row row, uint64_t samples);

/* Takes the image over, and returns its number. */
uint32_t stacks_add_image(stack_table *to, code_image *image);

/* Forgets the samples, and keeps the images and facts. */
void stacks_clear(stack_table *of);
void stacks_free(stack_table *gone);

#endif
