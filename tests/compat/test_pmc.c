/* libpmc's calls on two modelled DMC-620s and one other unit, as its manual pages state them. */
#include <errno.h>
#include <pmc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "models/dmc620_model.h"
#include "models/plain_unit.h"
#include "support/check.h"

#define assert_errno(call, expected)                                                               \
    do {                                                                                           \
        errno = 0;                                                                                 \
        assert_int_equal((call), -1);                                                              \
        assert_int_equal(errno, (expected));                                                       \
    } while (0)

static test_bench bench;
static dmc620_model models[2];
static plain_unit other = {.width = 64};
static pmc_id_t id;
static pmc_value_t value;

/* The library's thread reads the models too. Holding this stops time for it. */
static pthread_mutex_t hardware = PTHREAD_MUTEX_INITIALIZER;

static int access_model(pmk_unit *unit, pmk_reg reg, pmk_word *word, bool write)
{
    pthread_mutex_lock(&hardware);
    int error = dmc620_model_route.access(unit, reg, word, write);
    pthread_mutex_unlock(&hardware);
    return error;
}

static uint64_t read_clock(void *user)
{
    pthread_mutex_lock(&hardware);
    uint64_t now = bench_clock(user);
    pthread_mutex_unlock(&hardware);
    return now;
}

/* Returns how often the first controller has been accessed. */
static unsigned long traffic(int controller, uint64_t transfers, uint64_t milliseconds)
{
    pthread_mutex_lock(&hardware);
    dmc620_model_event(&models[controller], DMC620_MODEL_CLKDIV2, 0x12, transfers);
    bench.now += milliseconds;
    unsigned long accesses = models[0].bus.accesses;
    pthread_mutex_unlock(&hardware);
    return accesses;
}

static int allocate(const char *spec)
{
    return pmc_allocate(spec, PMC_MODE_SC, 0, 0, &id, 0);
}

static uint64_t read_exactly(pmc_id_t counter)
{
    assert_int_equal(pmc_read(counter, &value), 0);
    return value;
}

static void assert_handle_refused(pmc_id_t handle, int expected)
{
    assert_errno(pmc_start(handle), expected);
    assert_errno(pmc_stop(handle), expected);
    assert_errno(pmc_read(handle, &value), expected);
    assert_errno(pmc_write(handle, 1), expected);
    assert_errno(pmc_set(handle, 1), expected);
    assert_errno(pmc_rw(handle, 1, &value), expected);
    assert_errno(pmc_attach(handle, 0), expected);
    assert_errno(pmc_detach(handle, 0), expected);
    assert_errno(pmc_release(handle), expected);
}

/* It runs first. */
TEST(nothing_works_before_init)
{
    static const pmk_route route = {.access = access_model};
    const struct pmc_cpuinfo *info;
    assert_errno(pmc_cpuinfo(&info), ENXIO);
    assert_errno(pmc_ncpu(), ENXIO);
    assert_errno(pmc_npmc(0), ENXIO);
    assert_errno(allocate("clk_request"), ENXIO);
    assert_handle_refused(0, ENXIO);

    bench_start(&bench, NULL);
    assert_errno(pmc_use_context(bench.context), EINVAL);
    bench_start(&bench, &(pmk_config){.clock = read_clock, .clock_hz = 1000});
    for (int index = 0; index < 2; index++) {
        dmc620_model_start(&models[index]);
        bench_add(&bench, index ? "mc1" : "mc0", pmk_dmc620(), &route, &models[index]);
    }
    plain_attach(&bench, "bus", &other);
    assert_int_equal(pmc_use_context(bench.context), 0);
    assert_int_equal(pmc_init(), 0);
    assert_int_equal(pmc_init(), 0);
    assert_errno(pmc_use_context(NULL), EBUSY);
    assert_handle_refused(0, ESRCH);
}

static void set_clock_rate(unsigned ticks_per_access)
{
    pthread_mutex_lock(&hardware);
    models[0].ticks_per_access = ticks_per_access;
    pthread_mutex_unlock(&hardware);
}

TEST(an_event_that_did_not_occur_reads_zero_field_case_63)
{
    set_clock_rate(0);
    assert_int_equal(allocate("DMC620_CD2_clkdiv2_training_request"), 0);
    assert_int_equal(pmc_start(id), 0);
    assert_errno(pmc_read(id, &value), EIO);
    set_clock_rate(1);
    assert_int_equal(read_exactly(id), 0);
    assert_int_equal(pmc_release(id), 0);
}

TEST(classes_capabilities_and_widths)
{
    const struct pmc_cpuinfo *info;
    uint32_t rows[256] = {0};
    uint32_t total = 0;
    uint32_t answer;
    assert_int_equal(pmc_cpuinfo(&info), 0);
    for (uint32_t index = 0; index < info->pm_nclass; index++)
        total += rows[info->pm_classes[index].pm_class] = info->pm_classes[index].pm_num;
    assert_int_equal(rows[0x16], 16);
    assert_int_equal(rows[0x17], 4);
    assert_int_equal(pmc_npmc(0), total);
    assert_int_equal(pmc_ncpu(), sysconf(_SC_NPROCESSORS_CONF));
    assert_errno(pmc_npmc(-1), EINVAL);
    assert_errno(pmc_npmc(pmc_ncpu()), EINVAL);
    assert_errno(pmc_cpuinfo(NULL), EINVAL);

    assert_int_equal(allocate("clk_request"), 0);
    assert_int_equal(id >> 8, 0x117); /* CPU 0, mode 1, class 0x17 */
    assert_int_equal(pmc_capabilities(id, &answer), 0);
    assert_int_equal(answer, 0x00F5);
    assert_int_equal(pmc_width(id, &answer), 0);
    assert_int_equal(answer, 32);
    assert_errno(pmc_width(id, NULL), EINVAL);
    assert_errno(pmc_capabilities(PMC_ID_INVALID, &answer), EINVAL);
    assert_handle_refused(id + 1, EINVAL);
    assert_errno(pmc_attach(id, 0), EINVAL);
    assert_errno(pmc_detach(id, 0), EINVAL);
    assert_int_equal(pmc_release(id), 0);
}

TEST(all_29_events_reach_their_domain_with_every_prefix)
{
    static const char *const prefixes[][3] = {{"", "DMC620_CD2_", "dmc620_pmu_cd2-"},
                                              {"", "DMC620_C_", "DMC620_PMU_C-"}};
    for (unsigned domain = 0; domain < 2; domain++) {
        const char **names;
        int count;
        char spec[96];
        assert_int_equal(pmc_event_names_of_class(0x16 + domain, &names, &count), 0);
        assert_int_equal(count, domain ? 3 : 26);
        for (unsigned code = 0; code < (unsigned)count; code++) {
            assert_string_equal(pmc_name_of_event(0x14500 + 0x20 * domain + code), names[code]);
            for (int prefix = 0; prefix < 3; prefix++) {
                snprintf(spec, sizeof spec, "%s%s", prefixes[domain][prefix], names[code]);
                assert_int_equal(allocate(spec), 0);
                assert_int_equal(models[0].regs.counters[domain ? 8 : 0].control, code << 2 | 1);
                assert_int_equal(pmc_release(id), 0);
            }
        }
        assert_string_equal(names[2], domain ? "clk_upload_stall" : "clkdiv2_queue_depth");
        free(names);
    }
}

TEST(qualifiers_in_every_spelling)
{
    static const char *const specs[] = {
        "clkdiv2_rdwr,match=0x1234567890,mask=0377,inv,inc=2",
        "CLKDIV2 RDWR,MASK=255,count=2,INV,match=78187493520",
        "DMC620_CD2_clkdiv2.rdwr,invert=1,incr=2,match=0x1234567890,mask=0xff"};
    for (size_t index = 0; index < PMK_LENGTH(specs); index++) {
        assert_int_equal(allocate(specs[index]), 0);
        assert_int_equal(models[0].regs.counters[0].control, 2 << 7 | 0x12 << 2 | 2 | 1);
        assert_memory_equal(models[0].regs.counters[0].mask, ((uint32_t[]){0xFF, 0}), 8);
        assert_memory_equal(models[0].regs.counters[0].match, ((uint32_t[]){0x34567890, 0x12}), 8);
        assert_int_equal(pmc_release(id), 0);
    }
}

TEST(bad_requests_get_their_errno)
{
    static const char *const specs[] = {"",
                                        "nosuch",
                                        "DMC620_C_clkdiv2_rdwr",
                                        "clk_request,inc=4",
                                        "clk_request,mask=1x",
                                        "clk_request,mask",
                                        "clk_request,edge=1",
                                        "clk_request,usr",
                                        "clk_request,",
                                        "clk_request,clk_request",
                                        "{clk_request}",
                                        "mc7/clk_request/"};
    char endless[400];
    for (size_t index = 0; index < PMK_LENGTH(specs); index++)
        assert_errno(allocate(specs[index]), EINVAL);
    snprintf(endless, sizeof endless, "clk_request,mask=%0300d", 1);
    assert_errno(allocate(endless), EINVAL);
    assert_errno(allocate(NULL), EINVAL);
    const char *spec = "clk_request";
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, 0, 0, NULL, 0), EINVAL);
    assert_errno(pmc_allocate(spec, 4, 0, 0, &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, 0x8000, 0, &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, PMC_F_DESCENDANTS, 0, &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, 0, PMC_CPU_ANY, &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, 0, pmc_ncpu(), &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_TC, 0, 0, &id, 0), EINVAL);
    assert_errno(pmc_allocate(spec, PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 0), EOPNOTSUPP);
    assert_errno(pmc_allocate(spec, PMC_MODE_SS, 0, 0, &id, 65536), EOPNOTSUPP);
    assert_errno(pmc_allocate(spec, PMC_MODE_TS, 0, PMC_CPU_ANY, &id, 65536), EOPNOTSUPP);
    assert_errno(pmc_allocate(spec, PMC_MODE_SC, PMC_F_LOG_PROCEXIT, 0, &id), EOPNOTSUPP);
    assert_handle_refused(id, ESRCH);
}

TEST(counting_from_allocation_to_release)
{
    assert_int_equal(pmc_allocate("clkdiv2_rdwr", PMC_MODE_SC, 0, 0, &id, 5), 0);
    traffic(0, 1000, 1);
    assert_int_equal(read_exactly(id), 5);
    for (int twice = 0; twice < 2; twice++) {
        assert_int_equal(pmc_start(id), 0);
        traffic(0, 100, 1);
    }
    assert_int_equal(read_exactly(id), 205);
    assert_errno(pmc_write(id, 0), EBUSY);
    assert_errno(pmc_set(id, 0), EBUSY);
    assert_errno(pmc_rw(id, 0, &value), EBUSY);
    assert_errno(pmc_read(id, NULL), EINVAL);
    for (int twice = 0; twice < 2; twice++) {
        assert_int_equal(pmc_stop(id), 0);
        traffic(0, 1000, 1);
    }
    assert_int_equal(pmc_start(id), 0);
    traffic(0, 30, 1);
    assert_int_equal(pmc_stop(id), 0);
    assert_int_equal(pmc_rw(id, UINT64_C(1) << 40, &value), 0);
    assert_int_equal(value, 235);
    assert_int_equal(pmc_start(id), 0);
    traffic(0, 1, 1);
    assert_int_equal(read_exactly(id), (UINT64_C(1) << 40) + 1);

    pid_t child = fork();
    if (child == 0)
        _exit(pmc_release(id) == -1 && errno == ESRCH ? 0 : 1);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(pmc_release(id), 0);
    assert_int_equal(models[0].regs.counters[0].control, 0);
}

TEST(wraps_are_watched_for_and_a_missed_one_is_told)
{
    assert_int_equal(allocate("clkdiv2_rdwr"), 0);
    assert_int_equal(pmc_start(id), 0);
    for (int step = 0; step < 5; step++) {
        unsigned long accesses = traffic(0, 1000000000, 250);
        /* More accesses than a reading in progress has left. */
        for (time_t limit = time(NULL) + 120; traffic(0, 0, 0) < accesses + 3; usleep(1000))
            assert_true(time(NULL) < limit);
    }
    assert_int_equal(read_exactly(id), 5000000000);
    traffic(0, 9000000000, 10000);
    assert_int_equal(pmc_stop(id), 0);
    assert_errno(pmc_read(id, &value), EOVERFLOW);
    assert_string_equal(pmc_explain(), pmk_strerror(PMK_WHY(MAY_HAVE_WRAPPED)));
    assert_int_equal(pmc_write(id, 0), 0);
    assert_int_equal(read_exactly(id), 0);
    assert_int_equal(pmc_release(id), 0);
}

TEST(controllers_fill_in_order_or_by_name)
{
    pmc_id_t ids[16];
    for (int row = 0; row < 16; row++) {
        assert_int_equal(pmc_allocate("clkdiv2_rdwr", PMC_MODE_SC, 0, 0, &ids[row]), 0);
        assert_int_equal(pmc_start(ids[row]), 0);
    }
    assert_errno(allocate("clkdiv2_rdwr"), EINVAL);
    traffic(0, 11, 1);
    traffic(1, 22, 1);
    for (int row = 0; row < 16; row++) {
        assert_int_equal(read_exactly(ids[row]), row < 8 ? 11 : 22);
        assert_int_equal(pmc_release(ids[row]), 0);
    }
    assert_int_equal(allocate("mc1/clk_request/"), 0);
    assert_int_equal(models[1].regs.counters[8].control, 1 << 2 | 1);
    assert_int_equal(pmc_release(id), 0);
}

TEST(any_other_unit_counts_too)
{
    assert_int_equal(allocate("bus/r7/"), 0);
    assert_int_equal(PMC_ID_TO_CLASS(id), PMC_CLASS_OTHER);
    assert_int_equal(pmc_start(id), 0);
    plain_count(&other, 7, 42);
    assert_int_equal(read_exactly(id), 42);
    assert_int_equal(pmc_release(id), 0);
}

TEST(names_of_constants)
{
    const char **names;
    int count;
    assert_string_equal(pmc_name_of_capability(0x20), "READ");
    assert_string_equal(pmc_name_of_capability(0x2000), "DOMWIDE");
    assert_string_equal(pmc_name_of_class(0x16), "DMC620_PMU_CD2");
    assert_string_equal(pmc_name_of_cputype(0x600), "ARMV8_CORTEX_A53");
    assert_string_equal(pmc_name_of_disposition(2), "THREAD");
    assert_string_equal(pmc_name_of_mode(1), "SC");
    assert_string_equal(pmc_name_of_state(4), "RUNNING");
    assert_errno(pmc_name_of_capability(0x21) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_class(0x77) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_cputype(1) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_disposition(4) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_event(0x1451A) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_event(0) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_mode(4) ? 0 : -1, EINVAL);
    assert_errno(pmc_name_of_state(6) ? 0 : -1, EINVAL);
    assert_errno(pmc_event_names_of_class(0x77, &names, &count), EINVAL);
    assert_errno(pmc_event_names_of_class(0x16, NULL, &count), EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_works_before_init),
        cmocka_unit_test(an_event_that_did_not_occur_reads_zero_field_case_63),
        cmocka_unit_test(classes_capabilities_and_widths),
        cmocka_unit_test(all_29_events_reach_their_domain_with_every_prefix),
        cmocka_unit_test(qualifiers_in_every_spelling),
        cmocka_unit_test(bad_requests_get_their_errno),
        cmocka_unit_test(counting_from_allocation_to_release),
        cmocka_unit_test(wraps_are_watched_for_and_a_missed_one_is_told),
        cmocka_unit_test(controllers_fill_in_order_or_by_name),
        cmocka_unit_test(any_other_unit_counts_too),
        cmocka_unit_test(names_of_constants),
    };
    return cmocka_run_group_tests_name("pmc", tests, NULL, NULL);
}
