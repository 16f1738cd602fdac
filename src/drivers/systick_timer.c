/* SysTick counts down and reloads, usually a thousand times a second, so each reading adds its
 * movement to a 32-bit count in memory. What tells of a reload depends on who runs it:
 *
 * - Nobody did, so we do: COUNTFLAG, and the promised gap.
 * - Other code, with the interrupt: the pending bit, and the handler's call of pmk_systick().
 *   COUNTFLAG is its owner's, who may clear it or wait for it.
 * - Other code, with no interrupt: only the promised gap. */
#include "drivers/systick_timer.h"

#include "drivers/holder.h"
#include "pmukit/systick.h"

#if PMK_USES_SYSTICK

#define WORD(address) (*(volatile uint32_t *)(address))
#define CSR WORD(SYSTICK_BASE)
#define RVR WORD(SYSTICK_BASE + 4)
#define CVR WORD(SYSTICK_BASE + 8)
#define ICSR_ADDRESS 0xE000ED04U
#define ICSR WORD(ICSR_ADDRESS)

enum {
    CSR_ENABLE = 1,
    CSR_TICKINT = 2,
    CSR_CLKSOURCE = 4, /* set for the core's clock */
    CSR_SETTINGS = 7,
    CSR_OURS = CSR_ENABLE | CSR_CLKSOURCE,
    CSR_COUNTFLAG_BIT = 16,
    ICSR_PENDSTSET_BIT = 26,
    ICSR_VECTACTIVE = 0x1FF,
    THREAD_MODE = 0,
    SYSTICK_EXCEPTION = 15,
    LONGEST_RELOAD = 0xFFFFFF,
    READS_TO_SEE_A_STEP = 32
};

enum mode {
    OURS,
    TICKING,     /* its owner's handler calls pmk_systick() */
    POLLED,      /* its owner takes no interrupt */
    UNANNOUNCED, /* pmk_systick() has not been called, or not for every tick */
    NOT_CYCLES,  /* stopped, or on the reference clock */
    STARTING
};

typedef pmk_systick_state timer;

/* The structure that holds a timer as that member. */
#define HOLDER_OF(self, type, member) ((type *)(void *)((char *)(self)-offsetof(type, member)))

static void doubt(timer *self, int reason)
{
    if (!pmk_doubts_every_count(self->doubt))
        self->doubt = (int8_t)reason;
}

static void set_mode(timer *self, enum mode mode)
{
    self->mode = (uint8_t)mode;
    self->is_shared = mode != OURS;
}

/* Reading CSR clears COUNTFLAG, so in a timer of somebody else's this is kept for announced
 * changes. */
static void read_settings(timer *self)
{
    uint32_t control = CSR;
    if ((control & CSR_OURS) != CSR_OURS)
        set_mode(self, NOT_CYCLES);
    else
        set_mode(self, control & CSR_TICKINT ? TICKING : POLLED);
}

/* Whether a reload has been flagged, and the cycles left, as of one moment. The flag goes up as the
 * value reaches 0, so that is where a period begins. */
static bool sample(const timer *self, uint32_t *left)
{
    uint32_t value = CVR;
    bool flagged = self->is_shared ? ICSR >> ICSR_PENDSTSET_BIT & 1 : CSR >> CSR_COUNTFLAG_BIT & 1;
    if (flagged)
        value = CVR;
    *left = value != 0 ? value : self->reload + 1;
    return flagged;
}

/* Goes on from the timer as it is, with no cycles for the time since the last reading. */
static void rebase(timer *self)
{
    self->reload = RVR;
    self->is_owed = sample(self, &self->left) && self->is_shared;
#if !PMK_LEAN
    self->tick_count = self->count;
    self->interval_count = self->interval_time = 0;
#endif
}

static bool is_read_twice_a_period(timer *self)
{
#if PMK_LEAN
    return HOLDER_OF(self, pmk_set, bound)->limit <= (self->reload + 1) / 2 + PMK_GAP_ALLOWANCE;
#else
    const pmk_slot *slot = pmk_holder(HOLDER_OF(self, pmk_unit, state), 0);
    return slot != NULL && slot->promised && slot->set->gap <= (self->reload + 1) / 2;
#endif
}

#if !PMK_LEAN
/* Ticks that come while one is pending leave no trace in any register. But then the clock has gone
 * further, for the cycles counted, than it did in the interval before. */
static void check_by_clock(timer *self, bool is_tick)
{
    pmk_context *context = HOLDER_OF(self, pmk_unit, state)->context;
    if (context->config.clock == NULL)
        return;
    uint32_t now = (uint32_t)context->timing->now(context);
    uint32_t time = now - self->tick_time;
    uint32_t count = self->count - self->tick_count;
    /* Each time may be out by one step of the clock. */
    bool missed = time != 0 && (uint64_t)(time - 1) * self->interval_count >
                                   (uint64_t)(count + self->reload / 2) * (self->interval_time + 1);
    if (missed)
        doubt(self, PMK_WHY(TICK_MISSED));
    if (!is_tick)
        return;
    if (missed) {
        /* Or the core has slowed down for good, which a few ticks will then make the rule. */
        self->interval_time += self->interval_time / 8 + 1;
    } else {
        /* The first interval after a rebase has no known start. */
        self->interval_count = self->interval_time != 0 ? count : 0;
        self->interval_time = time | 1;
    }
    self->tick_time = now;
    self->tick_count = self->count;
}
#endif

/* Returns how many periods have begun since the last reading. */
static uint32_t count_ticks(timer *self, bool pending, uint32_t left, bool is_tick)
{
    uint32_t active = ICSR & ICSR_VECTACTIVE;
    bool was_owed = self->is_owed;
    bool is_new = left > self->left || (!was_owed && (pending || is_tick));
    /* Only a more urgent handler can come between SysTick's entry and its call. */
    bool is_on_its_way =
        pending || is_tick || (active != THREAD_MODE && active != SYSTICK_EXCEPTION);
    /* A handler that is half a period late may as well be a period and a half. */
    uint32_t half = self->reload / 2;
    bool is_late = left <= half && (is_new || is_tick || (was_owed && self->left > half));
    self->is_owed = is_tick ? pending : was_owed || is_new;
    if (self->is_owed && !is_on_its_way) {
        set_mode(self, UNANNOUNCED);
        self->is_owed = false;
        doubt(self, PMK_WHY(TICK_UNSEEN));
    } else if (is_late || (was_owed && is_new) || (is_tick && pending)) {
        doubt(self, PMK_WHY(TICK_MISSED));
    }
    return (uint32_t)is_new + (is_tick && pending && !was_owed);
}

static void follow_start(timer *self)
{
    /* A kernel may tick with another timer, and leave this one to us. */
    if (self->was_ours && RVR == LONGEST_RELOAD && (CSR & CSR_SETTINGS) == CSR_OURS) {
        set_mode(self, OURS);
        rebase(self);
        return;
    }
    read_settings(self);
    rebase(self);
    self->is_owed = false;
    self->left = self->reload + 1;
}

static void follow_change(timer *self)
{
    if (self->mode == OURS && self->is_announced)
        read_settings(self);
    else if (self->mode == OURS)
        set_mode(self, UNANNOUNCED);
    rebase(self);
    doubt(self, PMK_WHY(SYSTICK_CHANGED));
}

static PMK_NOINLINE void advance(timer *self, bool is_tick)
{
    uint32_t left;
    if (self->mode == STARTING)
        follow_start(self);
    if (RVR != self->reload || CVR > self->reload || (is_tick && self->mode == OURS)) {
        follow_change(self);
        return;
    }
    bool flagged = sample(self, &left);
    uint32_t periods = left > self->left;
    if (self->mode == TICKING) {
        periods = count_ticks(self, flagged, left, is_tick);
    } else if (self->mode == OURS && (flagged || periods != 0)) {
        if (periods == 0 || !is_read_twice_a_period(self))
            doubt(self, PMK_WHY(SYSTICK_WRAPPED));
        periods = 1;
    }
    self->count += periods * (self->reload + 1) + self->left - left;
    self->left = left;
#if !PMK_LEAN
    if (self->mode == TICKING && (is_tick || self->is_owed))
        check_by_clock(self, is_tick);
#endif
}

/* Within a period this takes the same instructions in every mode, so that the cost of an edge,
 * once measured, holds when an RTOS takes the timer over. */
uint32_t pmk_systick_read(timer *self)
{
    static const uint32_t flags[2][2] = {{SYSTICK_BASE, CSR_COUNTFLAG_BIT},
                                         {ICSR_ADDRESS, ICSR_PENDSTSET_BIT}};
    uint32_t left = CVR;
    if (RVR == self->reload && left <= self->left && left > self->reload / 2 * self->is_owed) {
        const uint32_t *flag = flags[self->is_shared];
        if ((WORD(flag[0]) >> flag[1] & 1) == self->is_owed) {
            self->count += self->left - left;
            self->left = left;
            return self->count;
        }
        /* That read has cleared COUNTFLAG. */
        if (!self->is_shared && (CVR - 1 < self->left || !is_read_twice_a_period(self)))
            doubt(self, PMK_WHY(SYSTICK_WRAPPED));
    }
    advance(self, false);
    return self->count;
}

bool pmk_systick_is_moving(void)
{
    uint32_t before = CVR;
    for (unsigned reads = 0; reads < READS_TO_SEE_A_STEP; reads++) {
        if (CVR != before)
            return true;
    }
    return false;
}

int pmk_systick_attach(timer *self)
{
    uint32_t control = pmk_systick_is_moving() ? CSR_ENABLE : CSR & CSR_SETTINGS;
    self->doubt = 0;
    if ((control & (CSR_ENABLE | CSR_TICKINT)) != 0 && self->is_announced) {
        read_settings(self);
    } else if ((control & (CSR_ENABLE | CSR_TICKINT)) != 0) {
        set_mode(self, UNANNOUNCED);
    } else {
        set_mode(self, OURS);
        self->found_control = control & CSR_SETTINGS;
        self->found_reload = RVR & LONGEST_RELOAD;
        RVR = LONGEST_RELOAD;
        CVR = 0;
        CSR = CSR_OURS;
    }
    rebase(self);
    return self->mode == OURS && self->reload != LONGEST_RELOAD ? PMK_WHY(NO_COUNTER) : 0;
}

static bool is_still_ours(timer *self)
{
    if (self->mode != OURS || RVR != LONGEST_RELOAD)
        return false;
    uint32_t control = CSR;
    if ((control >> CSR_COUNTFLAG_BIT & 1) != 0 && !is_read_twice_a_period(self))
        doubt(self, PMK_WHY(SYSTICK_WRAPPED));
    return (control & CSR_SETTINGS) == CSR_OURS;
}

static int lasting_doubt(timer *self)
{
    switch (self->mode) {
    case POLLED:
        return is_read_twice_a_period(self) ? 0 : PMK_WHY(TICK_UNSEEN);
    case UNANNOUNCED:
        return PMK_WHY(TICK_UNSEEN);
    case NOT_CYCLES:
        return PMK_WHY(SYSTICK_NOT_CYCLES);
    default:
        return 0;
    }
}

int pmk_systick_take_doubt(timer *self)
{
    if (self->mode == OURS && !is_still_ours(self))
        follow_change(self);
    int lasting = lasting_doubt(self);
    int reason = lasting != 0 ? lasting : self->doubt;
    self->doubt = 0;
    return reason;
}

void pmk_systick_detach(timer *self)
{
    if (!is_still_ours(self))
        return;
    CSR = self->found_control;
    RVR = self->found_reload;
    CVR = 0;
}

/* Before a change of mode, as counts have been made in the present one. */
static void keep_lasting_doubt(timer *self)
{
    int reason = lasting_doubt(self);
    if (reason != 0)
        doubt(self, reason);
}

static void announce(pmk_set *set, timer *self)
{
    self->is_announced = true;
    if (self->mode != UNANNOUNCED)
        return;
    read_settings(self);
    rebase(self);
    if (set->accounts != PMK_OTHER(set))
        doubt(self, PMK_WHY(TICK_UNSEEN));
}

static int note_tick(pmk_set *set, timer *self, uint32_t active)
{
    if (active == SYSTICK_EXCEPTION)
        advance(self, true);
    if (active == SYSTICK_EXCEPTION || active == THREAD_MODE)
        announce(set, self);
    return 0;
}

static int note_start(pmk_set *set, timer *self, uint32_t active)
{
    if (active != THREAD_MODE)
        return PMK_E_STATE;
    announce(set, self);
    advance(self, false);
    keep_lasting_doubt(self);
    self->was_ours = self->mode == OURS;
    set_mode(self, STARTING);
    self->left = 0; /* so that the next snapshot takes the long way */
    return 0;
}

static int note_change(pmk_set *set, timer *self, uint32_t active)
{
    (void)set;
    (void)active;
    if (is_still_ours(self))
        return 0; /* the kernel's tick is another timer */
    keep_lasting_doubt(self);
    if (self->is_announced)
        read_settings(self);
    follow_change(self);
    return 0;
}

static int notify(pmk_set *set, int (*note)(pmk_set *set, timer *self, uint32_t active))
{
    uintptr_t lock = pmk_lock();
    int error = pmk_set_check(set);
#if PMK_LEAN
    if (error == 0)
        error = note(set, &set->bound, ICSR & ICSR_VECTACTIVE);
#else
    if (error == 0 && set->context->units->acquired)
        error = note(set, pmk_systick_state_of(set->context->units), ICSR & ICSR_VECTACTIVE);
#endif
    pmk_unlock(lock);
    return error;
}

int pmk_systick(pmk_set *set)
{
    return notify(set, note_tick);
}

int pmk_systick_starting(pmk_set *set)
{
    return notify(set, note_start);
}

int pmk_systick_changed(pmk_set *set)
{
    return notify(set, note_change);
}

#endif
