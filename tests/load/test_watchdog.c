/* The watchdog on a fake board. The real device is tested in the Linux guest alone. */
#include <stdlib.h>
#include <unistd.h>

#include "pmukit/watchdog.h"
#include "support/check.h"

typedef struct fake_dog {
    bool running, bitten;
    uint32_t timeout_ms, left_ms;
    int result; /* of the next hook */
} fake_dog;

static uint64_t memory[PMK_WATCHDOG_WORDS];

/* It counts in steps of 256 ms. */
static int arm(void *user, uint32_t *timeout_ms)
{
    fake_dog *dog = user;
    dog->left_ms = dog->timeout_ms = *timeout_ms = (*timeout_ms + 255) / 256 * 256;
    dog->running = dog->result == 0;
    return dog->result;
}

static int feed(void *user)
{
    fake_dog *dog = user;
    dog->left_ms = dog->timeout_ms;
    return dog->result;
}

static int disarm(void *user)
{
    fake_dog *dog = user;
    dog->running = dog->result != 0;
    return dog->result;
}

static void pass(fake_dog *dog, uint32_t ms)
{
    dog->bitten |= dog->running && ms >= dog->left_ms;
    dog->left_ms -= ms;
}

static pmk_watchdog_options hooks_of(fake_dog *dog)
{
    return (pmk_watchdog_options){sizeof(pmk_watchdog_options), NULL, arm, feed, disarm, dog, 1000};
}

TEST(fed_or_disarmed_it_stays_quiet_and_starved_it_bites)
{
    fake_dog dog = {0};
    pmk_watchdog_options options = hooks_of(&dog);
    pmk_watchdog *watchdog;
    uint32_t timeout_ms;
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), 0);
    assert_code(pmk_watchdog_timeout(watchdog, &timeout_ms), 0);
    assert_int_equal(timeout_ms, 1024);
    for (int round = 0; round < 5; round++) {
        pass(&dog, 1000);
        assert_code(pmk_watchdog_feed(watchdog), 0);
    }
    assert_code(pmk_watchdog_disarm(watchdog), 0);
    pass(&dog, 5000);
    assert_false(dog.bitten);
    assert_code(pmk_watchdog_feed(watchdog), PMK_E_STATE);
    assert_code(pmk_watchdog_disarm(watchdog), 0);

    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), 0);
    pass(&dog, 1024);
    assert_true(dog.bitten);
}

TEST(one_that_does_not_stop_can_still_be_fed)
{
    fake_dog dog = {0};
    pmk_watchdog_options options = hooks_of(&dog);
    pmk_watchdog *watchdog;
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), 0);
    dog.result = -1234;
    assert_int_equal(pmk_watchdog_disarm(watchdog), -1234);
    dog.result = 1;
    assert_code(pmk_watchdog_feed(watchdog), PMK_E_ACCESS);
    dog.result = 0;
    assert_code(pmk_watchdog_disarm(watchdog), 0);

    options.disarm = NULL;
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), 0);
    assert_code(pmk_watchdog_disarm(watchdog), PMK_WHY(NO_WAY_OUT));
    assert_code(pmk_watchdog_feed(watchdog), 0);
}

TEST(refuses_wrong_calls)
{
    fake_dog dog = {.result = -9};
    pmk_watchdog_options options = hooks_of(&dog);
    pmk_watchdog *watchdog;
    assert_int_equal(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), -9);
    assert_null(watchdog);
    dog.result = 0;
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, 8), PMK_E_STORAGE);
    assert_code(pmk_watchdog_arm(&watchdog, NULL, memory, sizeof memory), PMK_E_ARGUMENT);
    assert_code(pmk_watchdog_arm(NULL, &options, memory, sizeof memory), PMK_E_ARGUMENT);
    options.feed = NULL;
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), PMK_E_ARGUMENT);
    assert_false(dog.running);
    assert_code(pmk_watchdog_feed(NULL), PMK_E_ARGUMENT);
    assert_code(pmk_watchdog_disarm(NULL), 0);
}

TEST(a_file_that_is_no_watchdog_is_not_written)
{
    char path[] = "/tmp/pmukit-watchdog-XXXXXX";
    int file = mkstemp(path);
    pmk_watchdog_options options = {.size = sizeof options, .device = path};
    pmk_watchdog *watchdog;
#ifdef PMK_WITH_LINUX
    int refusal = PMK_WHY(NO_WATCHDOG);
#else
    int refusal = PMK_E_ARGUMENT;
#endif
    int present = pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory);
    unlink(path);
    assert_code(present, refusal);
    assert_int_equal(lseek(file, 0, SEEK_END), 0);
    close(file);
    assert_code(pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory), refusal);
    assert_null(watchdog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fed_or_disarmed_it_stays_quiet_and_starved_it_bites),
        cmocka_unit_test(one_that_does_not_stop_can_still_be_fed),
        cmocka_unit_test(refuses_wrong_calls),
        cmocka_unit_test(a_file_that_is_no_watchdog_is_not_written),
    };
    return cmocka_run_group_tests_name("watchdog", tests, NULL, NULL);
}
