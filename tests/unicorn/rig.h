/* The registers through which firmware drives unicorn_rig. */
#ifndef TESTS_UNICORN_RIG_H
#define TESTS_UNICORN_RIG_H

#define RIG_BASE 0x40000000U

enum rig_register {
    /* To read. */
    RIG_SEED,
    RIG_INSTRUCTIONS, /* how many have run */
    RIG_CYCLE_COUNTER,
    RIG_EVENT_COUNTER, /* the first; all of them count alike */
    /* To write. The two above can be written too, as other code would. */
    RIG_STOPPED, /* 1 stops the counters, and 0 starts them again */
    RIG_PASS,    /* lets that many cycles pass, each with one of every event */
    RIG_PRINT_BYTE,
    RIG_PRINT_STRING,
    RIG_PRINT_HEX, /* eight digits */
    /* At the return of that function's next call, prints its instructions, the most of those in a
     * row with interrupts masked, and its bytes of stack. */
    RIG_MEASURE,
    RIG_EXIT
};

#endif
