/* libpmc on the guest's kernel, whose Cortex-A53 counts instructions exactly. */
#include <errno.h>
#include <pmc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compat/expect.h"

#define EXPECT_ERRNO(call, wanted) EXPECT((call) == -1 ? errno : 0, wanted)
#define EXPECT_COUNT(id, least) EXPECT_WITHIN(value_of(id), least, (least) + 20000)

static uint64_t value_of(pmc_id_t id)
{
    pmc_value_t value;
    EXPECT(pmc_read(id, &value), 0);
    return value;
}

static pmc_id_t allocate(const char *spec, uint32_t flags)
{
    pmc_id_t id;
    EXPECT(pmc_allocate(spec, PMC_MODE_TC, flags, PMC_CPU_ANY, &id, 0), 0);
    return id;
}

/* The child spins once *go is closed. */
static pid_t start_child(uintptr_t rounds, int *go)
{
    int ends[2];
    char nothing;
    EXPECT(pipe(ends), 0);
    pid_t child = fork();
    close(ends[child == 0]);
    if (child == 0)
        _exit(read(ends[0], &nothing, 1) != 0 || spin((void *)rounds));
    *go = ends[1];
    return child;
}

static void finish_child(pid_t child, int go)
{
    close(go);
    EXPECT(waitpid(child, NULL, 0), child);
}

static void check_threads_and_descendants(void)
{
    pmc_id_t own = allocate("ARMV8-INST_RETIRED,usr", 0);
    pmc_id_t family = allocate("instructions,usr", PMC_F_DESCENDANTS);
    pthread_t thread;
    int go;
    EXPECT(pmc_attach(own, 0) + pmc_attach(family, 0), 0);
    EXPECT(pmc_start(family), 0);
    EXPECT(pmc_start(own), 0);
    spin((void *)1000000);
    pthread_create(&thread, NULL, spin, (void *)2000000);
    pthread_join(thread, NULL);
    pid_t child = start_child(4000000, &go);
    finish_child(child, go);
    EXPECT(pmc_stop(own) + pmc_stop(family), 0);
    spin((void *)1000000);
    EXPECT_COUNT(own, 6000000);
    EXPECT_COUNT(family, 14000000);
    EXPECT(pmc_release(own) + pmc_release(family), 0);
}

static void check_targets(void)
{
    int go[2];
    pid_t first = start_child(1000000, &go[0]);
    pid_t second = start_child(3000000, &go[1]);
    pmc_id_t id = allocate("instructions:u", 0);
    EXPECT_ERRNO(pmc_attach(id, 999999), ESRCH);
    EXPECT_ERRNO(pmc_detach(id, 999999), ESRCH);
    EXPECT_ERRNO(pmc_attach(id, -1), EINVAL);
    EXPECT_ERRNO(pmc_detach(id, first), EINVAL);
    EXPECT(pmc_attach(id, first) + pmc_attach(id, second), 0);
    EXPECT_ERRNO(pmc_attach(id, first), EEXIST);
    if (geteuid() != 0)
        EXPECT_ERRNO(pmc_attach(id, 1), EPERM);
    EXPECT(pmc_start(id), 0);
    EXPECT_ERRNO(pmc_attach(id, 0), EBUSY);
    spin((void *)9000000);
    finish_child(second, go[1]);
    EXPECT(pmc_detach(id, second), 0);
    EXPECT_COUNT(id, 6000000);
    finish_child(first, go[0]);
    EXPECT_COUNT(id, 8000000);
    EXPECT(pmc_release(id), 0);
}

static void check_system_scope(void)
{
    pmc_id_t id;
    int go;
    pid_t child = start_child(5000000, &go);
    int result = pmc_allocate("instructions,usr", PMC_MODE_SC, 0, 0, &id, 0);
    EXPECT_ERRNO(result, geteuid() != 0 ? EPERM : 0);
    if (result == 0)
        EXPECT(pmc_start(id), 0);
    finish_child(child, go);
    if (result == 0) {
        EXPECT_COUNT(id, 10000000);
        EXPECT(pmc_release(id), 0);
    }
}

static void check_class(void)
{
    const struct pmc_cpuinfo *info;
    pmc_id_t ids[6];
    pmc_id_t extra;
    uint32_t caps;
    EXPECT(pmc_cpuinfo(&info), 0);
    EXPECT(info->pm_cputype, PMC_CPU_ARMV8_CORTEX_A53);
    EXPECT(info->pm_classes[0].pm_class, PMC_CLASS_ARMV8);
    EXPECT(info->pm_classes[0].pm_num, 6);
    EXPECT_ERRNO(pmc_allocate("l1d-misses", PMC_MODE_TC, 0, PMC_CPU_ANY, &extra, 0), EINVAL);
    EXPECT_ERRNO(pmc_allocate("clk_request", PMC_MODE_SC, 0, 0, &extra, 0), EINVAL);
    for (int row = 0; row < 6; row++)
        EXPECT(pmc_start(ids[row] = allocate("instructions", 0)), 0);
    EXPECT_ERRNO(pmc_allocate("instructions", PMC_MODE_TC, 0, PMC_CPU_ANY, &extra, 0), EINVAL);
    EXPECT(pmc_capabilities(ids[0], &caps), 0);
    EXPECT(caps & PMC_CAP_SYSTEM, geteuid() != 0 ? 0 : PMC_CAP_SYSTEM);
    for (int row = 0; row < 6; row++)
        EXPECT(value_of(ids[row]) == 0 || pmc_release(ids[row]) != 0, 0);
}

/* With an argument, it runs beside other users of the counters and must notice them. */
static void check_sharing(void)
{
    pmc_id_t id = allocate("instructions", 0);
    pmc_value_t value;
    EXPECT(pmc_start(id), 0);
    spin((void *)20000000);
    EXPECT_ERRNO(pmc_read(id, &value), EIO);
    puts(pmc_explain());
}

int main(int argc, char **argv)
{
    (void)argv;
    EXPECT(pmc_init(), 0);
    if (argc > 1) {
        check_sharing();
        return 0;
    }
    check_class();
    check_threads_and_descendants();
    check_targets();
    check_system_scope();
    return 0;
}
