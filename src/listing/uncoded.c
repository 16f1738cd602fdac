/* What a unit is known to count, where no source gives pmukit the codes. */
#include "listing/listing.h"

#include <string.h>

static const uncoded_events rows[] = {
    {{"p1013", "p1022"},
     "device",
     " l2 l2c ddr ddr2 ddr3 dram sdram ",
     (const char *const[]){"Reads or writes from core", "Core data accesses to L2 that miss", NULL},
     "The L2 cache's and the DDR controller's events, such as \"Core data accesses to L2 that "
     "miss\" and \"Reads or writes from core\", are on the device monitor (unit device), not on "
     "the "
     "core.\n"
     "pmukit does not have their codes. They are in Table 25-43 of the P1022 QorIQ Integrated "
     "Processor Reference Manual (Rev. 2), which covers the P1013 too.\n"
     "Count one as the table writes it, with -e device/Ref:K/ or -e device/CN:K/. To name it, "
     "give --events-file a file like this, with the table's numbers for N and K:\n",
     "event NAME = Ref:K   # for any counter\n  event NAME = CN:K    # for counter N alone"},
};

const uncoded_events *uncoded_events_of(const char *chip)
{
    for (size_t index = 0; chip != NULL && index < PMK_LENGTH(rows); index++) {
        if (strcmp(rows[index].chips[0], chip) == 0 || strcmp(rows[index].chips[1], chip) == 0)
            return &rows[index];
    }
    return NULL;
}

void show_uncoded(const listing *shown, buffer *to)
{
    const uncoded_events *of = shown->uncoded;
    buffer_print(to, "%s%s\n  pmukit-events 1\n  chip %s\n  unit %s\n  %s\n",
                 to->length > 0 ? "\n" : "", of->advice, shown->chip, of->unit, of->example);
}
