/* Priorities, time slices, delays and notifications. A misuse ends the program. */
#include "firmware/cortex_m.h"
#include "task.h"

enum {
    TASKS = 8,
    STACK_WORDS = 1024,
    FRAME_WORDS = 16, /* r8 to r11 and r4 to r7, then what the core pushes */
    PAINT = 0x5A5A5A5A,
    PENDSVSET = 1 << 28,
    DELETED_TASK_USED = 90,
    BLOCKED_WHILE_SUSPENDED = 91,
    STACK_OVERFLOW = 92
};

typedef struct task {
    uint32_t *top;
    enum {
        FREE,
        READY,
        DELAYED,
        AWAITING
    } state;
    UBaseType_t priority;
    TickType_t ticks_left;
    uint32_t notifications;
    char pcTaskName[16];
    void *pvThreadLocalStoragePointers[configNUM_THREAD_LOCAL_STORAGE_POINTERS];
    uint32_t *limit; /* the word below the stack that it asked for */
    uint64_t stack[STACK_WORDS / 2];
} task;

static task tasks[TASKS];
static task *volatile pxCurrentTCB;
static volatile unsigned is_running, suspensions;

static uint32_t mask(void)
{
    uint32_t before;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(before) : : "memory");
    return before;
}

static void unmask(uint32_t before)
{
    __asm__ volatile("msr primask, %0\n isb" : : "r"(before) : "memory");
}

static void require(int condition, int status)
{
    if (!condition)
        board_exit(status);
}

void taskYIELD(void)
{
    if (is_running)
        ICSR = PENDSVSET;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

/* The most urgent that is ready; among equals, the next in turn. */
static task *choose(void)
{
    task *best = NULL;
    unsigned first = pxCurrentTCB != NULL ? (unsigned)(pxCurrentTCB - tasks) + 1 : 0;
    for (unsigned index = first; index < first + TASKS; index++) {
        task *each = &tasks[index % TASKS];
        if (each->state == READY && (best == NULL || each->priority > best->priority))
            best = each;
    }
    return best;
}

static void preempt(void)
{
    if (is_running && choose()->priority > pxCurrentTCB->priority)
        taskYIELD();
}

__attribute__((used)) uint32_t *switch_tasks(uint32_t *top)
{
    uint32_t before = mask();
    if (is_running == 1) { /* the first task has been chosen, and nothing is to be saved */
        is_running = 2;
    } else {
        pxCurrentTCB->top = top;
        require(*pxCurrentTCB->limit == PAINT, STACK_OVERFLOW);
        if (suspensions == 0) {
            pxCurrentTCB = choose();
            traceTASK_SWITCHED_IN();
        }
    }
    unmask(before);
    return pxCurrentTCB->top;
}

__attribute__((naked)) void pendsv_handler(void)
{
    __asm__(".syntax unified\n mrs r0, psp\n subs r0, #16\n stmia r0!, {r4-r7}\n"
            "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
            "subs r0, #32\n stmia r0!, {r4-r7}\n subs r0, #16\n"
            "bl switch_tasks\n"
            "ldmia r0!, {r4-r7}\n mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
            "ldmia r0!, {r4-r7}\n msr psp, r0\n"
            "movs r0, #2\n mvns r0, r0\n bx r0"); /* to thread mode, on the task's stack */
}

void systick_handler(void)
{
    uint32_t before = mask();
    FROM_VERSION_11(traceISR_ENTER());
    traceTASK_INCREMENT_TICK(0);
    for (task *each = tasks; each != tasks + TASKS; each++) {
        if (each->state > READY && each->ticks_left != portMAX_DELAY && --each->ticks_left == 0)
            each->state = READY;
    }
    FROM_VERSION_11(traceISR_EXIT());
    if (choose() != pxCurrentTCB)
        taskYIELD();
    unmask(before);
}

BaseType_t xTaskCreate(TaskFunction_t run, const char *name, configSTACK_DEPTH_TYPE words,
                       void *argument, UBaseType_t priority, TaskHandle_t *made)
{
    uint32_t before = mask();
    task *new = tasks;
    while (new != tasks + TASKS &&new->state != FREE)
        new ++;
    if (new == tasks + TASKS || words >= STACK_WORDS || priority >= configMAX_PRIORITIES) {
        unmask(before);
        return -1;
    }
    for (unsigned at = 0; at < sizeof new->pcTaskName - 1; at++)
        ((volatile char *)new->pcTaskName)[at] = *name != '\0' ? *name++ : '\0';
    new->top = (uint32_t *)new->stack + STACK_WORDS - FRAME_WORDS;
    new->limit = (uint32_t *)new->stack + STACK_WORDS - words - 1;
    *new->limit = PAINT;
    new->top[8] = (uint32_t)argument;
    new->top[14] = (uint32_t)run & ~1U;
    new->top[15] = 1U << 24; /* Thumb */
    new->priority = priority;
    new->notifications = 0;
    new->state = READY;
    if (made != NULL)
        *made = new;
    traceTASK_CREATE(new);
    preempt();
    unmask(before);
    return pdPASS;
}

static task *or_current(task *given)
{
    task *found = given != NULL ? given : pxCurrentTCB;
    require(found != NULL && found->state != FREE, DELETED_TASK_USED);
    return found;
}

void vTaskDelete(TaskHandle_t task)
{
    uint32_t before = mask();
    or_current(task)->state = FREE;
    taskYIELD();
    unmask(before);
}

static void idle(void *unused)
{
    (void)unused;
    for (;;) {
        if (choose() != pxCurrentTCB)
            taskYIELD();
#if configUSE_IDLE_HOOK
        vApplicationIdleHook();
#endif
    }
}

void vTaskStartScheduler(void)
{
    static uint64_t unused_stack[8];
    (void)xTaskCreate(idle, "IDLE", configMINIMAL_STACK_SIZE, NULL, 0, NULL);
    (void)mask();
    pxCurrentTCB = choose();
    traceTASK_SWITCHED_IN();
    SHPR3 = 0xFFFF0000;
    start_systick(configCPU_CLOCK_HZ / configTICK_RATE_HZ, CORE_CLOCK | TICKINT);
    __asm__ volatile("msr psp, %0" : : "r"(unused_stack + 8));
    is_running = 1;
    taskYIELD();
    unmask(0);
}

BaseType_t xTaskGetSchedulerState(void)
{
    return is_running ? taskSCHEDULER_RUNNING : taskSCHEDULER_NOT_STARTED;
}

TaskHandle_t xTaskGetCurrentTaskHandle(void)
{
    return pxCurrentTCB;
}

UBaseType_t uxTaskGetNumberOfTasks(void)
{
    UBaseType_t count = 0;
    for (const task *each = tasks; each != tasks + TASKS; each++)
        count += each->state != FREE;
    return count;
}

UBaseType_t uxTaskPriorityGet(TaskHandle_t task)
{
    return or_current(task)->priority;
}

char *pcTaskGetName(TaskHandle_t task)
{
    return or_current(task)->pcTaskName;
}

/* Call it masked; the switch comes when that ends. */
static void block(int state, TickType_t ticks)
{
    require(suspensions == 0 && is_running, BLOCKED_WHILE_SUSPENDED);
    if (ticks == 0)
        return;
    pxCurrentTCB->state = state;
    pxCurrentTCB->ticks_left = ticks;
    taskYIELD();
}

void vTaskDelay(TickType_t ticks)
{
    uint32_t before = mask();
    block(DELAYED, ticks);
    unmask(before);
}

void vTaskSuspendAll(void)
{
    suspensions++;
}

BaseType_t xTaskResumeAll(void)
{
    if (--suspensions == 0)
        preempt();
    return pdFALSE;
}

uint32_t ulTaskNotifyTake(BaseType_t clear, TickType_t ticks)
{
    uint32_t before = mask();
    if (pxCurrentTCB->notifications == 0)
        block(AWAITING, ticks);
    unmask(before);
    (void)mask();
    uint32_t count = pxCurrentTCB->notifications;
    pxCurrentTCB->notifications = clear || count == 0 ? 0 : count - 1;
    unmask(before);
    return count;
}

void vTaskNotifyGiveFromISR(TaskHandle_t task, BaseType_t *woken)
{
    uint32_t before = mask();
    require(task != NULL, DELETED_TASK_USED);
    task = or_current(task);
    task->notifications++;
    if (task->state == AWAITING)
        task->state = READY;
    *woken = is_running && task->priority > pxCurrentTCB->priority;
    unmask(before);
}

BaseType_t xTaskNotifyGive(TaskHandle_t task)
{
    BaseType_t woken;
    vTaskNotifyGiveFromISR(task, &woken);
    preempt();
    return pdPASS;
}
