/* A seeded run of passes, hooks, resets, reads and reports, while the counters wrap and other code
 * meddles with them. It prints each figure with the bounds that its true value lies within: at
 * least the cycles that it has let pass, and at most those and all its instructions.
 *
 * The meddling is of every kind that a reading can reveal. docs/firmware.md lists the others. */
#include <stdbool.h>

#include "firmware/on_rig.h"

enum {
    STEPS = 160,
    PROMISE = 100000000,
    CALL = 2000 /* more instructions than any edge or hook takes */
};

/* The first is the account of the other tasks, and regions come last. */
enum {
    OTHER,
    FIRST_INTERRUPT = 3,
    FIRST_REGION = 5,
    ACCOUNTS = 9,
    TOTALS = ACCOUNTS
};

static const char *const names[] = {"(other)", "t1", "t2", "i1", "i2",
                                    "r1",      "r2", "r3", "r4", "total"};

typedef struct span {
    uint64_t least, most;
} span;

typedef struct account {
    pmk_task *task;
    pmk_region *region;
    span sum, min, max, began;
    uint32_t samples;
    bool is_open;
    unsigned parent;    /* what it interrupted, or lies in */
    unsigned innermost; /* of a task or interrupt: its open region, or itself */
} account;

static uint64_t memory[PMK_SET_WORDS(EVENTS, ACCOUNTS) + PMK_WATCH_WORDS(EVENTS)];
static pmk_set *set;
static account accounts[ACCOUNTS + 1];
static unsigned running;
static uint64_t worked;
static span charged_until;
static uint32_t state;
static bool is_promised, has_clock;
static unsigned stopped_for; /* readings */

static uint32_t below(uint32_t limit)
{
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state % limit;
}

static span now(void)
{
    return (span){worked, worked + RIG(INSTRUCTIONS)};
}

static void add(span *sum, span from, span to)
{
    sum->least += to.least - from.least;
    sum->most += to.most - from.most + CALL;
}

static void charge(void)
{
    span until = now();
    add(&accounts[running].sum, charged_until, until);
    add(&accounts[TOTALS].sum, charged_until, until);
    charged_until = until;
}

static void pass_cycles(uint32_t cycles)
{
    RIG(PASS) = cycles;
    worked += cycles;
}

static void work(void)
{
    pass_cycles(below(4) == 0 ? 0 : 2000000 + below(PROMISE / 2 - 3000000));
}

static void require(int result)
{
    if (result < 0)
        RIG(EXIT) = (uint32_t)-result;
}

static void run_as(unsigned next)
{
    charge();
    running = next;
}

static void end_pass(account *ended)
{
    span pass = {0, 0};
    require(pmk_end(ended->region));
    add(&pass, ended->began, now());
    add(&ended->sum, (span){0, 0}, pass);
    bool is_first = ended->samples++ == 0;
    if (is_first || pass.least < ended->min.least)
        ended->min.least = pass.least;
    if (is_first || pass.most < ended->min.most)
        ended->min.most = pass.most;
    if (is_first || pass.least > ended->max.least)
        ended->max.least = pass.least;
    if (is_first || pass.most > ended->max.most)
        ended->max.most = pass.most;
    ended->is_open = false;
    accounts[running].innermost = ended->parent;
}

static void begin_pass(unsigned chosen)
{
    account *begun = &accounts[chosen];
    begun->is_open = true;
    begun->parent = accounts[running].innermost;
    accounts[running].innermost = chosen;
    begun->began = now();
    require(pmk_begin(begun->region));
}

static void enter_interrupt(unsigned chosen)
{
    accounts[chosen].is_open = true;
    accounts[chosen].parent = running;
    accounts[chosen].samples++;
    run_as(chosen);
    require(pmk_interrupt_enter(accounts[chosen].task));
}

static void exit_interrupt(void)
{
    account *left = &accounts[running];
    left->is_open = false;
    run_as(left->parent);
    require(pmk_interrupt_exit(left->task));
}

static void switch_task(unsigned chosen)
{
    run_as(chosen);
    require(pmk_task_switch(set, accounts[chosen].task));
}

static void end_innermost(void)
{
    if (accounts[running].innermost != running)
        end_pass(&accounts[accounts[running].innermost]);
    else if (running >= FIRST_INTERRUPT)
        exit_interrupt();
    else
        switch_task(running);
}

/* Makes one call, which takes a reading. */
static void call(void)
{
    unsigned chosen = below(2 * ACCOUNTS);
    if (chosen >= ACCOUNTS || accounts[chosen].is_open ||
        (chosen < FIRST_INTERRUPT && running >= FIRST_INTERRUPT))
        end_innermost();
    else if (chosen >= FIRST_REGION)
        begin_pass(chosen);
    else if (chosen >= FIRST_INTERRUPT)
        enter_interrupt(chosen);
    else
        switch_task(chosen);
}

/* It happens in the midst of work, of which up to half the promise follows. */
static void meddle(void)
{
    uint32_t cycles = RIG(CYCLE_COUNTER);
    uint32_t events = RIG(EVENT_COUNTER);
    unsigned kind = below(5);
    if (kind == 0 && cycles > 3 * PROMISE && cycles < 0U - 2 * PROMISE) {
        RIG(CYCLE_COUNTER) = below(2) == 0 ? 0 : cycles - 2 * PROMISE;
    } else if (kind == 1 && events > 3 * PROMISE && events < 0U - 2 * PROMISE) {
        RIG(EVENT_COUNTER) = 0;
    } else if (kind == 2 && (is_promised || has_clock)) {
        RIG(CYCLE_COUNTER) = cycles + 2 * PROMISE + below(0U - 5U * PROMISE);
    } else if (kind == 3) {
        RIG(STOPPED) = 1;
        stopped_for = 2 + below(4); /* so that one interval is all within it */
    } else if (kind == 4) {
        pass_cycles(PROMISE + below(0U - 3U * PROMISE));
        for (unsigned laps = is_promised ? 0 : below(3); laps > 0; laps--)
            pass_cycles(UINT32_MAX);
    }
}

static void print_number(uint64_t number)
{
    rig_print(" ");
    RIG(PRINT_HEX) = (uint32_t)(number >> 32);
    RIG(PRINT_HEX) = (uint32_t)number;
}

static void print_truth(unsigned of)
{
    const account *true_one = &accounts[of];
    rig_print("truth ");
    rig_print(names[of]);
    print_number(true_one->samples);
    print_number(true_one->sum.least);
    print_number(true_one->sum.most + 2ULL * CALL);
    print_number(true_one->min.least);
    print_number(true_one->min.most);
    print_number(true_one->max.least);
    print_number(true_one->max.most);
    rig_print("\n");
}

static void read_account(unsigned of)
{
    pmk_count counts[EVENTS];
    require(of == TOTALS         ? pmk_read(set, counts, EVENTS)
            : of >= FIRST_REGION ? pmk_region_read(accounts[of].region, counts, EVENTS)
                                 : pmk_task_read(accounts[of].task, counts, EVENTS));
    charge();
    print_truth(of);
    for (const pmk_count *count = counts; count != counts + EVENTS; count++) {
        rig_print("read ");
        rig_print(names[of]);
        print_number((unsigned)count->status);
        print_number(count->samples);
        print_number(count->value);
        print_number(count->min);
        print_number(count->max);
        rig_print("\n");
    }
}

/* As over a slow line: other tasks run meanwhile. */
static int write_slowly(void *user, const char *text, size_t length)
{
    if (text[length - 1] == '\n' || text[length - 1] == '}') {
        unsigned reporter = running;
        work();
        switch_task(below(FIRST_INTERRUPT));
        work();
        switch_task(reporter);
    }
    return rig_write(user, text, length);
}

static void report(void)
{
    charge();
    for (unsigned each = 0; each <= TOTALS; each++)
        print_truth(each);
    require(pmk_report_records(set, write_slowly, NULL));
}

static void reset(void)
{
    charge();
    for (account *each = accounts; each <= &accounts[TOTALS]; each++) {
        each->sum.least = each->sum.most = 0;
        each->samples = each < &accounts[FIRST_INTERRUPT] || each == &accounts[TOTALS];
    }
    require(pmk_reset(set));
    /* Each is cleared at some time during that call. */
    span cleared = now();
    for (account *each = accounts; each < &accounts[FIRST_REGION]; each++)
        each->sum.most = cleared.most - charged_until.most;
}

static uint64_t read_clock(void *user)
{
    (void)user;
    return now().most / RIG_CYCLES_A_TICK;
}

static void open_set(void)
{
    static const uint32_t events[] = {EVENT_CODES};
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = PROMISE};
    require(pmk_open_codes(&set, has_clock ? rig_context(read_clock) : NULL, events, EVENTS, memory,
                           sizeof memory));
    require(pmk_longest_gap(set, is_promised ? PROMISE : 0));
    for (unsigned each = 1; each < ACCOUNTS; each++) {
        account *added = &accounts[each];
        added->innermost = each;
        require(each >= FIRST_REGION      ? pmk_region_add(&added->region, set, names[each])
                : each >= FIRST_INTERRUPT ? pmk_interrupt_add(&added->task, set, names[each])
                                          : pmk_task_add(&added->task, set, names[each]));
    }
    require(pmk_region_watch(accounts[FIRST_REGION].region, &watch));
}

/* Of every six seeds, the first three have a promise, the next two a clock in its place, and the
 * last neither. The first of each kind has no meddling. */
int main(void)
{
    uint32_t seed = RIG(SEED);
    state = seed * 0x9E3779B9U + 1;
    is_promised = seed % 6 < 3;
    has_clock = !is_promised && seed % 6 < 5;
    rig_print("seed");
    print_number(seed);
    rig_print("\n");
    open_set();
    reset();
    for (unsigned step = 1; step <= STEPS; step++) {
        work();
        if (stopped_for != 0 && --stopped_for == 0)
            RIG(STOPPED) = 0;
        else if (stopped_for == 0 && seed % 3 != 0 && step > 10 && below(16) == 0)
            meddle();
        work();
        unsigned choice = below(64);
        bool is_in_task = running < FIRST_INTERRUPT;
        if (choice < 16)
            read_account(1 + below(ACCOUNTS));
        else if (choice < 22 && is_in_task)
            reset();
        else if (choice == 22 && is_in_task)
            report();
        else
            call();
    }
    return 0;
}
