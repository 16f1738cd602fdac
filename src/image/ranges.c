#include "image/ranges.h"

#include <stdlib.h>

void ranges_add(range_list *to, uint64_t start, uint64_t end, size_t value)
{
    if (start >= end)
        return;
    to->items = room_for_next(to->items, to->count, sizeof *to->items);
    to->items[to->count++] = (address_range){start, end, value};
}

/* Of those with one start, ranges_find() takes the last: the longest, and then the first added. */
static int by_start(const void *left, const void *right)
{
    const address_range *one = left;
    const address_range *other = right;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    if (one->end != other->end)
        return one->end < other->end ? -1 : 1;
    return (one->value < other->value) - (one->value > other->value);
}

void ranges_sort(range_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_start);
}

const address_range *ranges_find(const range_list *in, uint64_t address)
{
    size_t low = 0;
    for (size_t high = in->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (in->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < in->items[low - 1].end ? &in->items[low - 1] : NULL;
}
