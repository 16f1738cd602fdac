/* What a profile takes from Linux: the records of its rings, and its list of symbols. The input
 * stands for both. A record starts with a word whose bytes give its type, flags, length and task.
 */
#include <string.h>

#include "folder.h"
#include "targets/linux/sampling/records.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Above any id that Linux gives, so that no real process is looked at. */
#define NO_SUCH_TASK UINT32_C(0x40000000)

enum {
    INODE_WORD = 5
};

static uint64_t made_up_tasks(uint64_t pair)
{
    return (pair & UINT64_C(0x300000003)) | NO_SUCH_TASK | (uint64_t)NO_SUCH_TASK << 32;
}

static void take(record_reader *reader, const uint8_t *head, size_t word_count)
{
    uint64_t *words = reallocate(NULL, word_count, sizeof *words);
    memcpy(words, head + sizeof *words, word_count * sizeof *words);
    ring_record found = {
        .type = head[0] % 16,
        .misc = (uint16_t)(head[1] | head[2] << 8),
        .stamp = {NO_SUCH_TASK | head[4] % 4, NO_SUCH_TASK | head[5] % 4, head[6], 0},
        .address = head[7],
        .words = words,
        .word_count = word_count};
    size_t pairs = found.type == PERF_RECORD_SAMPLE                                   ? 0
                   : found.type == PERF_RECORD_FORK || found.type == PERF_RECORD_EXIT ? 2
                                                                                      : 1;
    for (size_t index = 0; index < pairs && index < word_count; index++)
        words[index] = made_up_tasks(words[index]);
    /* Nor is any real file. */
    if (found.type == PERF_RECORD_MMAP2 && word_count > INODE_WORD)
        words[INODE_WORD] = 0;
    if (word_count >= pairs)
        records_take(reader, &found);
    free(words);
}

static void name_addresses(stack_table *stacks)
{
    code_place places[MOST_INLINED];
    for (uint32_t index = 0; index < stacks->tree.count; index++) {
        const tree_node *node = &stacks->tree.nodes[index];
        code_image *image = node->kind < stacks->image_count ? stacks->images[node->kind] : NULL;
        if (image != NULL && image->describe(image, node->value, places, &stacks->facts) > 0 &&
            places[0].function != NULL && strlen(places[0].function) == SIZE_MAX)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum {
        WORD = sizeof(uint64_t)
    };
    stack_table stacks = {0};
    record_reader reader = {.rate = {.first = 1, .keep_every = 1, .is_clock = size % 2 == 0}};
    write_input("proc/kallsyms", data, size);
    rate_follow(&reader.rate, &(pmk_linux_counter){0});
    records_start(&reader, &stacks, 1);
    for (size_t at = 0, words; at + WORD <= size; at += WORD * (words + 1)) {
        words = (size_t)pmk_earliest(data[at + 3], (size - at) / WORD - 1);
        take(&reader, data + at, words);
    }
    if (stacks.total.samples != reader.samples)
        abort();
    name_addresses(&stacks);
    records_free(&reader);
    stacks_free(&stacks);
    return 0;
}
