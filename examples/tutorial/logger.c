/* A data logger: it smooths a sensor's readings and sends each result as a line with a checksum.
 * It knows nothing of pmukit. One of its functions is needlessly slow: see docs/tutorial.md. */
#include <stdint.h>

#include "boards/board.h"

#ifndef MESSAGES
#define MESSAGES 200 /* 0 for no end */
#endif

/* An inlined function has no entry that a debugger could stop at. */
#define MEASURABLE __attribute__((noinline))

enum {
    TAPS = 16,
    READINGS = 8, /* for each message */
    LONGEST_LINE = 96
};

static const int32_t weights[TAPS] = {1, 2, 4, 7, 11, 12, 13, 14, 14, 13, 12, 11, 7, 4, 2, 1};
static int32_t history[TAPS];
char sent[LONGEST_LINE]; /* stands for a UART's buffer */

static int32_t read_sensor(void)
{
    static uint32_t noise = 1;
    noise = noise * 1664525 + 1013904223;
    return 20000 + (int32_t)(noise >> 22);
}

static MEASURABLE int32_t smooth(int32_t reading)
{
    int32_t sum = reading * weights[0];
    for (unsigned tap = TAPS - 1; tap > 0; tap--) {
        history[tap] = history[tap - 1];
        sum += history[tap] * weights[tap];
    }
    history[0] = reading;
    return sum / 128;
}

static MEASURABLE char *append(char *to, const char *label, uint32_t number)
{
    while (*label != '\0')
        *to++ = *label++;
    for (unsigned digit = 6; digit-- > 0; number /= 10)
        to[digit] = (char)('0' + number % 10);
    to[6] = '\0';
    return to + 6;
}

static MEASURABLE size_t length_of(const volatile char *text)
{
    size_t length = 0;
    while (text[length] != '\0')
        length++;
    return length;
}

static MEASURABLE void send_line(const char *line)
{
    uint32_t checksum = 0;
    size_t at = 0;
    for (; at < length_of(line); at++) {
        sent[at] = line[at];
        checksum += (uint8_t)line[at];
    }
    append(&sent[at], " sum=", checksum);
}

int main(void)
{
    char line[LONGEST_LINE];
    for (uint32_t message = 1; MESSAGES == 0 || message != MESSAGES + 1; message++) {
        int32_t level = 0;
        for (unsigned reading = 0; reading < READINGS; reading++)
            level = smooth(read_sensor());
        append(append(line, "logger message=", message), " temperature=", (uint32_t)level);
        send_line(line);
    }
    return board_write(NULL, sent, length_of(sent)) || board_write(NULL, "\n", 1);
}
