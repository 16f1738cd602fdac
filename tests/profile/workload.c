/* Work with known shares: tenth(), three_tenths() and six_tenths(), called by one_round().
 *
 *   loops ROUNDS LENGTH   each round is LENGTH turns of a loop
 *   time ROUNDS NS        each round takes that much of the thread's CPU time, and never drifts
 *   faults ROUNDS PAGES   each round touches that many new pages
 *
 * Words before these say where it is done: thread, named NAME, child, deep, plugin PATH, or wait
 * (for a line of input). The word spent prints the CPU time so far. Built with -DPLUGIN, it is that
 * plugin. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, visibility("default")))
#define INLINED static inline __attribute__((always_inline))

static char kind;
static uint64_t due_ns;
static volatile char *next_page;
static long page_size;

static __attribute__((noinline)) uint64_t cpu_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#define SPIN(turns)                                                                                \
    for (uint64_t left = (turns); left > 0; left--)                                                \
    __asm__ volatile("")

#define WORK(amount)                                                                               \
    if (kind == 't')                                                                               \
        for (due_ns += (amount); cpu_time_ns() < due_ns;)                                          \
            SPIN(2000);                                                                            \
    else if (kind == 'f')                                                                          \
        for (uint64_t page = 0; page < (amount); page++, next_page += page_size)                   \
            (void)*next_page;                                                                      \
    else                                                                                           \
        SPIN(amount)

APART void tenth(uint64_t whole);
APART void three_tenths(uint64_t whole);
APART void six_tenths(uint64_t whole);
APART void one_round(uint64_t whole);
APART void all_rounds(char **words);

void tenth(uint64_t whole)
{
    WORK(whole / 10);
}

void three_tenths(uint64_t whole)
{
    WORK(whole / 10 * 3);
}

INLINED void inlined_work(uint64_t amount)
{
    WORK(amount); /* the hottest line */
}

void six_tenths(uint64_t whole)
{
    inlined_work(whole / 10 * 6);
}

void one_round(uint64_t whole)
{
    tenth(whole);
    three_tenths(whole);
    six_tenths(whole);
}

void all_rounds(char **words)
{
    uint64_t rounds = strtoull(words[1], NULL, 10);
    uint64_t whole = strtoull(words[2], NULL, 10);
    kind = words[0][0];
    page_size = sysconf(_SC_PAGESIZE);
    size_t size = kind == 'f' ? (size_t)(whole * (uint64_t)page_size) : 1;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    due_ns = cpu_time_ns();
    while (rounds-- > 0) {
        next_page = pages;
        one_round(whole);
        if (kind == 'f')
            madvise(pages, size, MADV_DONTNEED);
    }
}

#ifndef PLUGIN

APART void descend(unsigned depth, char **words);
APART void perform(char **words);

static void *in_thread(void *words)
{
    prctl(PR_SET_NAME, "worker");
    perform(words);
    return NULL;
}

void descend(unsigned depth, char **words)
{
    if (depth > 0)
        descend(depth - 1, words);
    else
        perform(words);
}

static void use_plugin(const char *path, char **words)
{
    void *plugin = dlopen(path, RTLD_NOW);
    void *address = plugin != NULL ? dlsym(plugin, "all_rounds") : NULL;
    void (*function)(char **);
    if (address == NULL)
        exit(1);
    memcpy(&function, &address, sizeof function);
    function(words);
    dlclose(plugin);
}

void perform(char **words)
{
    pthread_t thread;
    if (strcmp(*words, "thread") == 0) {
        pthread_create(&thread, NULL, in_thread, words + 1);
        pthread_join(thread, NULL);
    } else if (strcmp(*words, "named") == 0) {
        prctl(PR_SET_NAME, words[1]);
        perform(words + 2);
    } else if (strcmp(*words, "child") == 0) {
        if (fork() == 0) {
            perform(words + 1);
            _exit(0);
        }
        wait(NULL);
    } else if (strcmp(*words, "deep") == 0) {
        descend(300, words + 1);
    } else if (strcmp(*words, "plugin") == 0) {
        use_plugin(words[1], words + 2);
    } else if (strcmp(*words, "wait") == 0) {
        puts("waiting");
        fflush(stdout);
        getchar();
        perform(words + 1);
    } else if (strcmp(*words, "spent") == 0) {
        printf("%llu\n", (unsigned long long)cpu_time_ns());
    } else {
        all_rounds(words);
    }
}

/* A comma between two lists of words has one done after the other. */
int main(int count, char **words)
{
    for (int index = 1; index < count; index++) {
        if (index == 1 || strcmp(words[index - 1], ",") == 0)
            perform(words + index);
    }
    return 0;
}

#endif
