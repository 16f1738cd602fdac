/* symbolize FILE [DEBUG_FOLDER]: answers each line of input with lines of tab-separated fields, and
 * an empty one.
 *   0xADDRESS, +0xFILE_OFFSET   function, file and line of each frame
 *   functions                   name, start and end of each
 * What was lacking goes to standard error at the end. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "image/symbolizer.h"

static void answer(symbolizer *names, const char *question)
{
    const function_table *table = symbolizer_functions(names);
    const source_frame *frames;
    uint64_t address = strtoull(question, NULL, 16);
    if (strcmp(question, "functions\n") == 0) {
        for (size_t index = 0; index < table->count; index++) {
            const function_range *each = &table->items[index];
            printf("%s\t%" PRIu64 "\t%" PRIu64 "\n", symbolizer_name(names, each), each->start,
                   each->end);
        }
    } else if (question[0] != '+' || symbolizer_address_at_offset(names, address, &address)) {
        size_t count = symbolize(names, address, &frames);
        for (size_t index = 0; index < count; index++)
            printf("%s\t%s\t%u\n", frames[index].function,
                   frames[index].file != NULL ? frames[index].file : "", frames[index].line);
    }
    putchar('\n');
}

int main(int count, char **arguments)
{
    char question[64];
    pmk_problem problem;
    symbolizer *names = symbolizer_open(arguments[1], count > 2 ? arguments[2] : NULL, &problem);
    if (names == NULL)
        return complain(&problem);
    while (fgets(question, sizeof question, stdin) != NULL)
        answer(names, question);
    if (symbolizer_shortfall(names) != NULL)
        note("%s", symbolizer_shortfall(names));
    symbolizer_close(names);
    return 0;
}
