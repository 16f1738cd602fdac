/* Counts a known loop with the snippet of pmukit encode, and returns 0 if the count is exact. */
void pmukit_start(void);
unsigned long pmukit_read_instructions(void);

static __attribute__((noinline)) unsigned long count_loop(unsigned long passes)
{
    unsigned long before = pmukit_read_instructions();
#if defined(__riscv)
    __asm__ volatile("1: addi %0, %0, -1\n\tbnez %0, 1b" : "+r"(passes));
#else
    __asm__ volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(passes) : : "cc");
#endif
    return pmukit_read_instructions() - before;
}

int main(void)
{
    pmukit_start();
    unsigned long shorter = count_loop(1);
    return count_loop(1001) - shorter != 2000;
}
