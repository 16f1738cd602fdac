#include "results/figures.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/writer.h"

static const char digits[] = "0123456789";

/* Whatever the locale wrote between the digits becomes a full stop. */
static figure with_full_stop(figure written)
{
    char *point = written.text + strspn(written.text, "-0123456789");
    size_t length = strcspn(point, digits);
    if (*point != 'e' && point[length] != '\0') {
        *point = '.';
        memmove(point + 1, point + length, strlen(point + length) + 1);
    }
    return written;
}

static bool ungrouped;

void figures_stop_grouping(void)
{
    ungrouped = true;
}

static figure grouped(figure plain)
{
    figure result = {""};
    const char *from = plain.text;
    char *to = result.text;
    if (*from == '-')
        *to++ = *from++;
    for (size_t left = strspn(from, digits); left > 0; left--) {
        *to++ = *from++;
        if (left > 1 && left % 3 == 1 && !ungrouped)
            *to++ = ',';
    }
    memcpy(to, from, strlen(from) + 1);
    return result;
}

figure figure_whole(uint64_t value)
{
    figure plain;
    snprintf(plain.text, sizeof plain.text, "%" PRIu64, value);
    return grouped(plain);
}

figure figure_fixed(double value, int decimals)
{
    figure plain;
    if (fabs(value) < 1e21)
        snprintf(plain.text, sizeof plain.text, "%.*f", decimals, value);
    else
        snprintf(plain.text, sizeof plain.text, "%.3e", value);
    return grouped(with_full_stop(plain));
}

figure figure_real(double value)
{
    double size = fabs(value);
    if (size == 0)
        return figure_whole(0);
    if (size < 1e-6) {
        figure tiny;
        snprintf(tiny.text, sizeof tiny.text, "%.3e", value);
        return with_full_stop(tiny);
    }
    return figure_fixed(value, size >= 1000 ? 0
                               : size >= 1  ? 3 - (int)log10(size)
                                            : 3 - (int)log10(size * 1.000001));
}

figure figure_percent(double value)
{
    return fabs(value) < 0.005 ? figure_real(value) : figure_fixed(value, 2);
}

figure figure_time(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    figure result;
    for (; unit < 3 && nanoseconds >= 1000; unit++)
        nanoseconds /= 1000;
    snprintf(result.text, sizeof result.text, "%.40s %s", figure_real(nanoseconds).text,
             units[unit]);
    return result;
}

figure figure_scaled(const count *of, uint64_t raw)
{
    return of->scale == 1 ? figure_whole(raw) : figure_real((double)raw * of->scale);
}

figure figure_mean(const count *of)
{
    assert(of->numbers.samples > 0);
    uint64_t samples = of->numbers.samples;
    uint64_t whole = of->numbers.value / samples;
    uint64_t rest = of->numbers.value % samples;
    if (of->scale != 1 || (rest != 0 && whole < 1000))
        return figure_real(count_mean(of));
    if (rest != 0 && whole < 100000)
        return figure_fixed(count_mean(of), 1);
    return figure_whole(whole + (rest >= samples - rest));
}

figure figure_plain(double value)
{
    assert(isfinite(value));
    figure plain;
    double thousandths = round(value * 1000);
    /* Most means are short, and printf's exact arithmetic is slow. */
    if (value >= 1 && value < 1e12 && thousandths / 1000 == value) {
        pmk_buffer text;
        pmk_write_digits(pmk_buffer_start(&text, plain.text, sizeof plain.text),
                         (uint64_t)thousandths, 10);
        char *point = plain.text + text.writer.written - 3;
        size_t decimals = point[2] != '0' ? 3 : point[1] != '0' ? 2 : point[0] != '0';
        memmove(point + 1, point, decimals);
        point[0] = decimals > 0 ? '.' : '\0';
        point[decimals + 1] = '\0';
        return plain;
    }
    snprintf(plain.text, sizeof plain.text, "%.15g", value == 0 ? 0 : value);
    return with_full_stop(plain);
}
