/* The rings of Linux's samples, with a file in place of the kernel's mapping. */
#include "support/check.h"

#ifdef PMK_WITH_LINUX

#include <sys/mman.h>
#include <unistd.h>

#include "os/mapping.h"
#include "targets/linux/sampling/rings.h"

typedef struct sample {
    struct perf_event_header header;
    uint64_t address;
    ring_stamp stamp;
} sample;

static void append_address(void *user, const ring_record *found)
{
    uint64_t *digits = user;
    *digits = *digits * 10 + found->address;
}

/* Reads two samples from either side of 2^32 bytes, after which the kernel's head is `head`. */
static void read_across_the_wrap(uint64_t head)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    pmk_linux_descriptor descriptor = {.fd = fileno(file)};
    pmk_linux_counter counter = {.descriptors = &descriptor, .descriptor_count = 1};
    ring_set rings = {0};
    pmk_problem problem;
    assert_int_equal(rings_open(&rings, &counter, false, &problem), 0);
    size_t size = (size_t)page_size() + rings.data_size;
    assert_int_equal(ftruncate(descriptor.fd, (off_t)size), 0);
    struct perf_event_mmap_page *control =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.fd, 0);
    assert_ptr_not_equal(control, MAP_FAILED);

    /* At an empty header, the reader goes straight to the head. */
    uint64_t seen = 0;
    control->data_head = ((uint64_t)1 << 32) - sizeof(sample);
    rings_drain(&rings, append_address, &seen);
    sample *last = (sample *)(void *)((char *)control + size) - 1;
    sample *first = (sample *)(void *)((char *)control + page_size());
    *last = (sample){{PERF_RECORD_SAMPLE, 0, sizeof(sample)}, 4, {.time_ns = 1}};
    *first = (sample){{PERF_RECORD_SAMPLE, 0, sizeof(sample)}, 7, {.time_ns = 2}};
    control->data_head = head;
    rings_drain(&rings, append_address, &seen);
    assert_int_equal(seen, 47);
    assert_int_equal(control->data_tail % rings.data_size, sizeof(sample));

    munmap(control, size);
    rings_close(&rings);
    fclose(file);
}

static void samples_go_on_after_4_gib_with_either_width_of_kernel(void **state)
{
    (void)state;
    read_across_the_wrap(sizeof(sample));
    read_across_the_wrap(((uint64_t)1 << 32) + sizeof(sample));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_go_on_after_4_gib_with_either_width_of_kernel),
    };
    return cmocka_run_group_tests_name("linux_rings", tests, NULL, NULL);
}

#else

int main(void)
{
    return 0;
}

#endif
