/* The kernel's accounting as the source of a load meter. */
#include "core/load.h"

#include "targets/linux/lib/cpu_times.h"

static int read_times(const pmk_load *load, pmk_cpu_times *times)
{
    unsigned source = load->options.source;
    int64_t cpu = source == 0 ? PMK_ALL_CPUS : (int64_t)(source - PMK_LOAD_CPU(0));
    int found;
    FILE *stat = pmk_cpu_times_open();
    if (stat == NULL)
        return PMK_WHY(NO_ACCOUNTING);
    do
        found = pmk_cpu_times_next(stat, times);
    while (found > 0 && times->cpu != cpu);
    fclose(stat);
    if (found > 0)
        return 0;
    return found == 0 && cpu != PMK_ALL_CPUS ? PMK_WHY(LOAD_OFFLINE) : PMK_WHY(NO_ACCOUNTING);
}

/* The kernel keeps only totals, so a window ends when somebody looks. If that is late, what
 * happened in each of the windows since is not known. */
static void end_windows(pmk_load *load, uint64_t now, unsigned value)
{
    uint64_t passed = now - load->seen_at;
    uint64_t windows = (passed + load->window / 2) / load->window;
    pmk_load_add_windows(load, value, windows > 1 ? windows : 1);
    if (windows > 1)
        pmk_load_doubt(load, PMK_WHY(LOAD_LATE));
    load->seen_at = now;
}

static void set_baseline(pmk_load *load, const pmk_cpu_times *times)
{
    load->kernel_busy = times->busy;
    load->kernel_idle = times->idle;
    load->kernel_known = true;
}

void pmk_load_take_times(pmk_load *load, uint64_t now, const pmk_cpu_times *times, int error)
{
    pmk_cpu_times before = {.busy = load->kernel_busy, .idle = load->kernel_idle};
    bool due = now >= load->window_end;
    unsigned value;
    if (due) {
        bool late = now - load->window_end > load->window / 4;
        load->window_end = (late ? now : load->window_end) + load->window;
    }
    /* Time offline is left out, so the first reading afterwards only starts a window. */
    if (error != 0) {
        load->failure = (int8_t)error;
        load->kernel_known = false;
    } else if (!load->kernel_known) {
        load->failure = PMK_WHY(NO_PASS);
        load->seen_at = now;
        set_baseline(load, times);
    } else if (pmk_cpu_times_load(&before, times, &value)) {
        /* Within the first window the totals are provisional, and each reading replaces them. */
        if (load->history.filled == 0)
            load->elapsed = load->busy = 0;
        else if (!due)
            return;
        load->failure = 0;
        load->elapsed += now - load->seen_at;
        load->busy += pmk_rescale(now - load->seen_at, PMK_LOAD_FULL, value, false);
        if (due) {
            end_windows(load, now, value);
            set_baseline(load, times);
        }
    }
}

static void sample(pmk_follower *self)
{
    pmk_load *load = (pmk_load *)self;
    pmk_cpu_times times;
    uint64_t now = pmk_context_now(load->context);
    if (now >= load->window_end || load->history.filled == 0)
        pmk_load_take_times(load, now, &times, read_times(load, &times));
}

int pmk_load_follow_kernel(pmk_load *load)
{
    pmk_cpu_times times;
    int error =
        load->options.window_ms < PMK_SHORTEST_LOAD_MS ? PMK_E_ARGUMENT : read_times(load, &times);
    if (error != 0)
        return error;
    set_baseline(load, &times);
    load->follower.poll = sample;
    load->fed = true;
    return 0;
}
