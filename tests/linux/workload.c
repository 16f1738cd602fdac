/* A program for stat to count.
 *
 *   workload spin ROUNDS
 *   workload pages PAGES
 *   workload stores TIMES            stores to one word at 0x10000000
 *   workload switch PAGES            touches them three times, and asks for only the second to be
 *                                    counted, over the FIFOs ctl and ack
 *   workload threads THREADS PAGES   says "ready", and each thread touches its pages at the end of
 *                                    the input */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "known_work.h"

static pthread_barrier_t gate;

static void *work(void *pages)
{
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    touch_pages(*(size_t *)pages);
    return NULL;
}

static int run_threads(unsigned count, size_t pages)
{
    static pthread_t threads[4096];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 << 10);
    pthread_barrier_init(&gate, NULL, count + 1);
    for (unsigned index = 0; index < count; index++) {
        if (pthread_create(&threads[index], &small, work, &pages) != 0)
            return 1;
    }
    pthread_barrier_wait(&gate);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    pthread_barrier_wait(&gate);
    for (unsigned index = 0; index < count; index++)
        pthread_join(threads[index], NULL);
    return 0;
}

static int store(unsigned long times)
{
    volatile int *word = mmap((void *)0x10000000, sizeof *word, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (word == MAP_FAILED)
        return 1;
    while (times-- > 0)
        *word = 1;
    return 0;
}

/* As programs that are written for perf do it: with the zero bytes, in both directions. */
static int ask(int commands, int acks, const char *command)
{
    char ack[8] = "";
    return write(commands, command, strlen(command) + 1) > 0 && read(acks, ack, sizeof ack) == 5 &&
           strcmp(ack, "ack\n") == 0;
}

static int run_switched(size_t pages)
{
    int commands = open("ctl", O_WRONLY);
    int acks = open("ack", O_RDONLY);
    touch_pages(pages);
    int obeyed = ask(commands, acks, "enable\n");
    touch_pages(pages);
    obeyed &= ask(commands, acks, "disable");
    touch_pages(pages);
    return !obeyed;
}

int main(int argc, char **argv)
{
    unsigned long number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    if (argc == 3 && strcmp(argv[1], "spin") == 0)
        spin(number);
    else if (argc == 3 && strcmp(argv[1], "pages") == 0)
        touch_pages(number);
    else if (argc == 3 && strcmp(argv[1], "stores") == 0)
        return store(number);
    else if (argc == 3 && strcmp(argv[1], "switch") == 0)
        return run_switched(number);
    else if (argc == 4 && strcmp(argv[1], "threads") == 0)
        return run_threads((unsigned)number, strtoul(argv[3], NULL, 10));
    else
        return 2;
    return 0;
}
