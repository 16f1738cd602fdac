#include "offline/recipe.h"

#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "drivers/coresight.h"
#include "targets/offer.h"

static void append(recipe *to, step added)
{
    to->steps = reallocate(to->steps, to->step_count + 1, sizeof *to->steps);
    to->steps[to->step_count++] = added;
}

static int refuse_unnamed(const register_map *map, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_FAILED,
                    "the %s's driver uses a register that encode has no name for; please report "
                    "this fault in pmukit",
                    map->unit->kind->title);
}

static bool is_same_write(const recorded_access *one, const recorded_access *other)
{
    return other->write && one->unit == other->unit && one->reg == other->reg &&
           one->selected == other->selected;
}

/* All the writes to one register. */
typedef struct history {
    const recorded_access *first, *last;
    uint64_t together;
} history;

static history history_of(const recorder *log, const recorded_access *one)
{
    history found = {one, one, 0};
    for (const recorded_access *each = log->accesses; each != PMK_END(log->accesses, log->count);
         each++) {
        if (!is_same_write(one, each))
            continue;
        found.first = each < found.first ? each : found.first;
        found.last = each;
        found.together |= each->value;
    }
    return found;
}

/* Turns a write into what stands in its place, by the rules of enum register_role. */
static bool boil_down(const recorded_access *write, const history *all, step *into)
{
    uint64_t changed = all->first->before ^ all->last->value;
    switch (into->row->role) {
    case ROLE_SETTING:
    case ROLE_COUNTER:
        into->value = all->last->value;
        break;
    case ROLE_GATE:
        if (write != all->last)
            return write == all->first && (write->value & into->row->holds) != 0;
        into->value |= all->together & into->row->strobes;
        return true;
    case ROLE_STOPS:
    case ROLE_STARTS:
        into->value = all->together;
        return write == all->first && into->value != 0;
    case ROLE_SHARED:
        into->action = (changed & all->last->value) != 0 ? STEP_SET_BITS : STEP_CLEAR_BITS;
        into->value = changed;
        return write == all->first && changed != 0;
    case ROLE_KEY:
        into->action = STEP_UNLOCK;
        break;
    default:
        return into->row->role == ROLE_SEQUENCE;
    }
    return write == all->first;
}

enum phase {
    SETTING_UP,
    STARTING,
    OPENING_GATE,
    PHASES
};

static enum phase phase_of(const step *of)
{
    if (of->row->role == ROLE_GATE && (of->value & of->row->holds) == 0)
        return OPENING_GATE;
    return of->row->role == ROLE_STARTS ? STARTING : SETTING_UP;
}

static int add_steps(recipe *to, const register_map *map, enum phase phase, pmk_problem *problem)
{
    const recorder *log = &to->chip.log;
    int selected = -1;
    for (const recorded_access *each = log->accesses; each != PMK_END(log->accesses, log->count);
         each++) {
        if (!each->write || each->unit != map->unit)
            continue;
        step made = {map, register_at(map, each->reg), STEP_WRITE, each->selected, each->value};
        if (made.row == NULL)
            return refuse_unnamed(map, problem);
        history all = history_of(log, each);
        if (!boil_down(each, &all, &made) || phase_of(&made) != phase)
            continue;
        if (made.row->is_windowed && (int)made.selected != selected) {
            selected = (int)made.selected;
            append(to, (step){map, register_at(map, ARM_PMSELR), STEP_WRITE, 0, made.selected});
        }
        append(to, made);
    }
    return 0;
}

/* The driver reads one register, or high, low and high again. */
static int add_reading(recipe *to, pmk_slot *slot, pmk_problem *problem)
{
    const register_map *map = offline_map(&to->chip, slot->unit);
    const recorder *log = &to->chip.log;
    step reads[3];
    size_t found = 0;
    size_t index = log->count;
    slot->unit->type->driver->read(slot);
    for (; index < log->count && found < 3; index++) {
        const recorded_access *each = &log->accesses[index];
        const register_row *row = register_at(map, each->reg);
        if (row != NULL && row->role == ROLE_COUNTER)
            reads[found++] = (step){map, row, STEP_WRITE, each->selected, 0};
    }
    if (found == 0)
        return refuse_unnamed(map, problem);
    reading made = {copy_text(slot->label, slot->label_length),
                    map,
                    reads[found == 3],
                    {0},
                    slot->width,
                    slot->width,
                    slot->shift};
    if (found == 3 && (slot->width > 32 || slot->chain != PMK_CHAIN_NONE)) {
        made.high = reads[0];
        made.low_bits = slot->width / 2U;
    }
    to->readings = reallocate(to->readings, to->reading_count + 1, sizeof *to->readings);
    to->readings[to->reading_count++] = made;
    return 0;
}

static int record_set(recipe *made, event_set *events, pmk_problem *problem)
{
    if (event_set_start(events, problem) != 0)
        return -1;
    PMK_EACH_SLOT (slot, events->set) {
        if (slot->dead == 0)
            continue;
        const char *reason = reason_sentence(event_set_reason(events, slot, slot->dead));
        pmk_describe(problem, PMK_BAD_INPUT, "%.*s: %s", (int)slot->label_length, slot->label,
                     reason);
        return -1;
    }
    for (size_t index = 0; index < made->chip.map_count; index++) {
        for (enum phase phase = SETTING_UP; phase < PHASES; phase++) {
            if (add_steps(made, &made->chip.maps[index], phase, problem) != 0)
                return -1;
        }
    }
    PMK_EACH_SLOT (slot, events->set) {
        if (add_reading(made, slot, problem) != 0)
            return -1;
    }
    return 0;
}

int recipe_make(recipe *made, const target_options *options, uint64_t bits, const char *events,
                pmk_problem *problem)
{
    event_set set = {0};
    pmk_problem ignored;
    *made = (recipe){0};
    if (offline_open(&made->chip, options, bits, problem) != 0)
        return -1;
    event_list list = {0};
    int result = *events != '\0' ? event_list_parse(&list, events, problem) : 0;
    if (*events == '\0')
        units_add_defaults(made->chip.on, &(event_list){0}, &list);
    if (result == 0 && list.count == 0)
        result =
            pmk_fail(problem, PMK_BAD_INPUT, "name the events with -e; pmukit list shows them");
    if (result == 0)
        result = event_set_plan(&set, made->chip.on, &list, problem);
    if (result == 0)
        result = record_set(made, &set, problem);
    event_set_close(&set, &ignored);
    event_list_free(&list);
    return result;
}

void recipe_free(recipe *gone)
{
    for (size_t index = 0; index < gone->reading_count; index++)
        free(gone->readings[index].event);
    free(gone->readings);
    free(gone->steps);
    offline_close(&gone->chip);
    *gone = (recipe){0};
}

bool recipe_uses(const recipe *of, const register_map *map)
{
    for (size_t index = 0; index < of->reading_count; index++) {
        if (of->readings[index].map == map)
            return true;
    }
    return false;
}

void write_step_purpose(buffer *to, const step *of)
{
    explanation meaning;
    if (of->action == STEP_UNLOCK) {
        buffer_print(to, "unlock, only if the low two bits of %s are both set",
                     register_at(of->map, CORESIGHT_LSR)->name);
        return;
    }
    explain(&meaning, of->map, of->row, of->selected, of->value);
    buffer_put(to, of->action == STEP_CLEAR_BITS ? "let run: " : "");
    write_purpose(to, &meaning);
}
