/* The MON CPU monitor's interface, over pmukit. See pmukit-mon(3).
 *
 * Functions and enumerators are the original's. Its structure layouts are not public, so the
 * members below are pmukit's own. Every function returns 0, or a code from <MON_pmukit.h>. */
#ifndef MON_PUBDEFS_H
#define MON_PUBDEFS_H

#include <stdint.h>

#include <PBS/TASK.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the tags are the original's. */

/* One set of events for each of the PowerPC 750's four counters; the values are its codes. Every
 * set starts with: nothing (it reads 0), core clocks, finished instructions, rising edges of the
 * time base bit that `rtc_select` names, and dispatched instructions. */
typedef enum _MON_Perf_Event_1 {
    MON_EVENT_1_HOLD = 0,
    MON_EVENT_1_CYCLE = 1,
    MON_EVENT_1_INST_CMPLT = 2,
    MON_EVENT_1_BIT_TRANS = 3,
    MON_EVENT_1_INST_DISPATCH = 4,
    MON_EVENT_1_EIEIO_CMPLT = 5,     /* finished eieio */
    MON_EVENT_1_ITLB_SEARCH = 6,     /* clocks in page table walks for instructions */
    MON_EVENT_1_L2_HIT = 7,          /* hits in L2 */
    MON_EVENT_1_INST_EA_DELIVER = 8, /* fetch addresses sent to memory */
    MON_EVENT_1_IABR_MATCH = 9,      /* hits of the instruction breakpoint */
    MON_EVENT_1_L1_MISS_LATENT = 10, /* L1 load misses slower than `threshold` */
    MON_EVENT_1_BR_UNRESOLVE = 11,   /* branches met before their outcome was known */
    MON_EVENT_1_DISPATCH_STALL = 12  /* clocks waiting behind a second open branch */
} MON_Perf_Event_1;

typedef enum _MON_Perf_Event_2 {
    MON_EVENT_2_HOLD = 0,
    MON_EVENT_2_CYCLE = 1,
    MON_EVENT_2_INST_CMPLT = 2,
    MON_EVENT_2_BIT_TRANS = 3,
    MON_EVENT_2_INST_DISPATCH = 4,
    MON_EVENT_2_L1_INST_MISS = 5,     /* misses in the L1 instruction cache */
    MON_EVENT_2_ITLB_MISS = 6,        /* misses in the instruction TLB */
    MON_EVENT_2_L2_INST_MISS = 7,     /* fetches that miss L2 */
    MON_EVENT_2_BR_NOT_TAKEN = 8,     /* branches that fall through */
    MON_EVENT_2_MSR_PR_TOG = 9,       /* changes between user and supervisor mode */
    MON_EVENT_2_RSV_LOAD_CMPLT = 10,  /* finished load-and-reserve */
    MON_EVENT_2_LD_ST_CMPLT = 11,     /* finished loads and stores */
    MON_EVENT_2_L1_L2_SNOOP = 12,     /* snoops of either cache */
    MON_EVENT_2_L1_CAST_OUT = 13,     /* lines evicted from L1 into L2 */
    MON_EVENT_2_SYS_INST_CMPLT = 14,  /* instructions that the system unit finished */
    MON_EVENT_2_INST_FETCH_MISS = 15, /* fetches that miss L1 */
    MON_EVENT_2_BR_RSLV_CORRECT = 16  /* speculated branches that proved right */
} MON_Perf_Event_2;

typedef enum _MON_Perf_Event_3 {
    MON_EVENT_3_HOLD = 0,
    MON_EVENT_3_CYCLE = 1,
    MON_EVENT_3_INST_CMPLT = 2,
    MON_EVENT_3_BIT_TRANS = 3,
    MON_EVENT_3_INST_DISPATCH = 4,
    MON_EVENT_3_L1_DATA_MISS = 5,    /* misses in the L1 data cache */
    MON_EVENT_3_DTLB_MISS = 6,       /* misses in the data TLB */
    MON_EVENT_3_L2_DATA_MISS = 7,    /* data accesses that miss L2 */
    MON_EVENT_3_BR_TAKEN = 8,        /* taken branches */
    MON_EVENT_3_USR_MSR_PM_TOG = 9,  /* changes of MSR[PM] in user mode */
    MON_EVENT_3_ST_COND_CMPLT = 10,  /* finished conditional stores */
    MON_EVENT_3_FPU_INST_CMPLT = 11, /* instructions that the FPU finished */
    MON_EVENT_3_L2_CAST_OUT = 12,    /* modified L2 lines pushed out by a snoop */
    MON_EVENT_3_L2_HIT = 13,         /* cache operations that hit L2 */
    MON_EVENT_3_L1_MISS_CYCLE = 15,  /* clocks lost to L1 load misses */
    MON_EVENT_3_SPEC_BR_RSLV = 16,   /* doubly speculated branches that proved right */
    MON_EVENT_3_BPU_STALL_CYCLE = 17 /* clocks the branch unit waits for LR or CR */
} MON_Perf_Event_3;

typedef enum _MON_Perf_Event_4 {
    MON_EVENT_4_HOLD = 0,
    MON_EVENT_4_CYCLE = 1,
    MON_EVENT_4_INST_CMPLT = 2,
    MON_EVENT_4_BIT_TRANS = 3,
    MON_EVENT_4_INST_DISPATCH = 4,
    MON_EVENT_4_L2_CAST_OUT = 5,     /* all evictions from L2 */
    MON_EVENT_4_DTLB_SEARCH = 6,     /* clocks in page table walks for data */
    MON_EVENT_4_BR_MISPREDICT = 8,   /* wrongly predicted branches */
    MON_EVENT_4_SPVR_MSR_PM_TOG = 9, /* changes of MSR[PM] in supervisor mode */
    MON_EVENT_4_ST_COND_CMPLT = 10,  /* conditional stores that kept their reservation */
    MON_EVENT_4_SYNC_CMPLT = 11,     /* finished sync */
    MON_EVENT_4_SNOOP_RETRY = 12,    /* retried snoops */
    MON_EVENT_4_INT_OP_CMPLT = 13,   /* finished integer operations */
    MON_EVENT_4_BPU_FAIL = 14        /* clocks the branch unit is blocked by two branches */
} MON_Perf_Event_4;

/* An edge for every 2, 512, 8,192 or 131,072 ticks of the time base. */
typedef enum _MON_Perf_RTC_Select {
    MON_RTC_63 = 0,
    MON_RTC_55 = 1,
    MON_RTC_51 = 2,
    MON_RTC_47 = 3
} MON_Perf_RTC_Select;

/* In whole percent. */
typedef struct _MON_Load_Stats {
    unsigned int avgsec;   /* the last second */
    unsigned int avgmin;   /* the last minute's mean */
    unsigned int min, max; /* its lowest and highest second */
    unsigned int seconds; /* how many it has so far; while 0, each figure is the load since start */
} MON_Load_Stats;

typedef struct _MON_Perf_Config {
    MON_Perf_Event_1 event_1;
    MON_Perf_Event_2 event_2;
    MON_Perf_Event_3 event_3;
    MON_Perf_Event_4 event_4;
    MON_Perf_RTC_Select rtc_select;
    unsigned int threshold; /* 0 to 63 */
} MON_Perf_Config;

/* Element 0 is for event_1. */
typedef struct _MON_Perf_Stats {
    uint64_t count[4];
    uint64_t elapsed_us;    /* how long they really counted */
    unsigned int doubt[4];  /* 0 if the count is exact; otherwise a code for MON_strerror() */
    unsigned int user_only; /* nonzero if Linux let only user mode be counted */
} MON_Perf_Stats;

/* NOLINTEND(bugprone-reserved-identifier) */

typedef void (*MON_Perf_Cb)(void *cb_parm);

/* UNINITIALIZED to INITIALIZED, or else to INIT_FAIL. */
unsigned int MON_initialize(void);

/* INITIALIZED, INIT_FAIL or SHUTDOWN_FAIL to UNINITIALIZED, or else to SHUTDOWN_FAIL. */
unsigned int MON_shutdown(void);

/* INITIALIZED to STARTED, or else to START_FAIL. Null attributes mean "IDLE" at priority 255 and
 * "POLL" at 90. MON_start_with_db() asks the provider given to MON_configure() for them. */
unsigned int MON_start(TASK_attr *idle_attr_p, TASK_attr *poll_attr_p);
unsigned int MON_start_with_db(void);

/* STARTED, START_FAIL or STOP_FAIL to INITIALIZED, or else to STOP_FAIL. It abandons a collection:
 * once it has returned 0, no statistics are stored and no callback runs. */
unsigned int MON_stop(void);

/* These four need the state STARTED. */
unsigned int MON_get_loading(MON_Load_Stats *stats_p);

/* Counts from zero. Fails if counting is under way, or if this CPU cannot count an event. */
unsigned int MON_start_perf_mon(MON_Perf_Config *cfg_p);

/* Stops counting, if it has not stopped, and gives the latest counts unless `stats_p` is null. If
 * one of them is in doubt, that is the result. A collection ends early, and still calls back. */
unsigned int MON_stop_perf_mon(MON_Perf_Stats *stats_p);

/* Counts from zero for `time_us`, fills *stats_p, and has the POLL task call cb(cb_parm). Both
 * `stats_p` and `cb` may be null. */
unsigned int MON_collect_perf_stats(MON_Perf_Config *cfg_p, unsigned int time_us,
                                    MON_Perf_Stats *stats_p, MON_Perf_Cb cb, void *cb_parm);

/* In any state: arms the watchdog given to MON_configure(), and from then on feeds it. */
unsigned int MON_set_watchdog(void);

#ifdef __cplusplus
}
#endif

#endif
