/* Uses the library as programs do, and prints its records: scenes SCENE EVENTS */
#include <pmukit/pmukit.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "known_work.h"

enum {
    THREADS = 16,
    PASSES = 20
};

typedef struct bench {
    uint64_t memory[PMK_SET_WORDS(8, 4)];
    pmk_set *set;
    pmk_region *region;
    const char *events;
    size_t pages;
} bench;

static int print(void *user, const char *text, size_t length)
{
    (void)user;
    return fwrite(text, 1, length, stdout) == length ? 0 : 1;
}

static int report(const bench *of)
{
    int error = pmk_report_records(of->set, print, NULL);
    return fflush(stdout) != 0 || error != 0;
}

static void open_bench(bench *made, const char *region)
{
    pmk_open(&made->set, NULL, made->events, made->memory, sizeof made->memory);
    pmk_region_add(&made->region, made->set, region);
}

static void *touch_in_region(void *given)
{
    const bench *on = given;
    pmk_begin(on->region);
    touch_pages(on->pages);
    pmk_end(on->region);
    return NULL;
}

/* The first pass brings in the code, which faults too. */
static void *warm_and_touch(void *given)
{
    bench *on = given;
    open_bench(on, "touch");
    touch_in_region(on);
    pmk_reset(on->set);
    for (int pass = 0; pass < PASSES; pass++)
        touch_in_region(on);
    return NULL;
}

static int pages(bench *on)
{
    warm_and_touch(on);
    return report(on);
}

static int table(bench *on)
{
    warm_and_touch(on);
    return pmk_report(on->set, print, NULL) != 0;
}

static int codes(bench *on)
{
    static const uint32_t events[] = {PMK_INSTRUCTIONS | PMK_IN_USER, PMK_RAW(0x11) | PMK_IN_USER,
                                      PMK_L1D_MISSES};
    pmk_open_codes(&on->set, NULL, events, 3, on->memory, sizeof on->memory);
    pmk_region_add(&on->region, on->set, "spin");
    pmk_begin(on->region);
    spin(1000);
    pmk_end(on->region);
    return report(on);
}

static __attribute__((noinline)) void measure_nothing(pmk_region *region)
{
    pmk_begin(region);
    pmk_end(region);
    __asm__ volatile("");
}

static __attribute__((noinline)) void measure_spin(pmk_region *region, unsigned long rounds)
{
    __asm__ volatile("" : "+r"(rounds)); /* in its register before the region begins */
    pmk_begin(region);
    spin(rounds);
    pmk_end(region);
    __asm__ volatile("");
}

static __attribute__((noinline)) void measure_nest(pmk_region *outer, pmk_region *inner)
{
    unsigned long rounds = 1000;
    __asm__ volatile("" : "+r"(rounds));
    pmk_begin(outer);
    pmk_begin(inner);
    spin(rounds);
    pmk_end(inner);
    pmk_end(outer);
    __asm__ volatile("");
}

static int loops(bench *on)
{
    pmk_region *loop;
    pmk_region *outer;
    pmk_region *inner;
    open_bench(on, "empty");
    pmk_region_add(&loop, on->set, "loop");
    pmk_region_add(&outer, on->set, "outer");
    pmk_region_add(&inner, on->set, "inner");
    for (int pass = 0; pass < PASSES; pass++) {
        measure_nothing(on->region);
        measure_spin(loop, 1000000);
        measure_nest(outer, inner);
        usleep(100);
    }
    return report(on);
}

/* Thread n touches n + 1 pages a pass. The main thread reports once they have all ended. */
static int threads(bench *first)
{
    static bench benches[THREADS];
    pthread_t ids[THREADS];
    int failed = 0;
    for (size_t index = 0; index < THREADS; index++) {
        benches[index].events = first->events;
        benches[index].pages = index + 1;
        pthread_create(&ids[index], NULL, warm_and_touch, &benches[index]);
    }
    for (size_t index = 0; index < THREADS; index++) {
        pthread_join(ids[index], NULL);
        failed |= report(&benches[index]) | pmk_close(benches[index].set);
    }
    return failed;
}

static void *peek(void *given)
{
    uint64_t value = 0;
    int status = pmk_peek(((bench *)given)->set, &value, 1);
    printf("peek %d %llu\n", status, (unsigned long long)value);
    return NULL;
}

static int stranger(bench *on)
{
    pthread_t other;
    open_bench(on, "touch");
    touch_pages(on->pages);
    peek(on);
    pthread_create(&other, NULL, peek, on);
    pthread_join(other, NULL);
    pthread_create(&other, NULL, touch_in_region, on);
    pthread_join(other, NULL);
    return report(on);
}

/* Reports the inherited set and the child's own, and then the parent's. */
static int fork_by(pid_t (*make_child)(void), bench *on)
{
    int status = 1;
    open_bench(on, "inherited");
    pid_t child = make_child();
    if (child == 0) {
        touch_in_region(on);
        int failed = report(on) | pmk_close(on->set);
        _exit(failed | pages(on));
    }
    waitpid(child, &status, 0);
    touch_in_region(on);
    return (status != 0) | report(on);
}

static int forks(bench *on)
{
    return fork_by(fork, on);
}

/* As _Fork() does, with no fork handlers. */
static pid_t raw_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static int clones(bench *on)
{
    return fork_by(raw_clone, on);
}

static void *touch_in_task(void *given)
{
    const bench *on = given;
    pmk_task *task;
    pmk_task_add(&task, on->set, "task");
    pmk_task_switch(on->set, task);
    touch_pages(on->pages);
    pmk_task_switch(on->set, NULL);
    return NULL;
}

static int strange_hooks(bench *on)
{
    pthread_t other;
    pmk_open(&on->set, NULL, on->events, on->memory, sizeof on->memory);
    pthread_create(&other, NULL, touch_in_task, on);
    pthread_join(other, NULL);
    return report(on);
}

/* The second set's failure, if any, is what it reports. */
static int two_sets(bench *on)
{
    static bench second;
    second.events = on->events;
    open_bench(on, "first");
    open_bench(&second, "second");
    report(&second);
    pmk_close(second.set);
    touch_in_region(on);
    return report(on);
}

static int suspends(bench *on)
{
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    pmk_context *context;
    pmk_init(&context, NULL, memory, sizeof memory);
    pmk_open(&on->set, context, on->events, on->memory, sizeof on->memory);
    touch_pages(1000);
    int failed = pmk_suspend(context);
    touch_pages(5000);
    failed |= pmk_resume(context);
    touch_pages(1000);
    return failed | report(on);
}

static int reopens(bench *on)
{
    int lowest = dup(0);
    close(lowest);
    for (int round = 0; round < 50; round++) {
        pmk_open(&on->set, NULL, on->events, on->memory, sizeof on->memory);
        pmk_close(on->set);
    }
    return dup(0) != lowest;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*play)(bench *on);
    } scenes[] = {{"pages", pages},     {"table", table},       {"codes", codes},
                  {"loops", loops},     {"threads", threads},   {"stranger", stranger},
                  {"forks", forks},     {"two-sets", two_sets}, {"suspends", suspends},
                  {"reopens", reopens}, {"clones", clones},     {"strange-hooks", strange_hooks}};
    static bench main_bench = {.pages = 100};
    for (size_t index = 0; argc == 3 && index < sizeof scenes / sizeof *scenes; index++) {
        main_bench.events = argv[2];
        if (strcmp(argv[1], scenes[index].name) == 0)
            return scenes[index].play(&main_bench);
    }
    return 2;
}
