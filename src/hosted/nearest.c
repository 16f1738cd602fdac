#include "hosted/nearest.h"

#include <string.h>

static unsigned least(unsigned one, unsigned other)
{
    return one < other ? one : other;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static unsigned edit_distance(pmk_text one, pmk_text other)
{
    unsigned rows[3][PMK_NEAREST_LONGEST + 1] = {{0}};
    for (size_t row = 0; row <= one.length; row++) {
        unsigned *now = rows[row % 3];
        const unsigned *above = rows[(row + 2) % 3];
        const unsigned *two_above = rows[(row + 1) % 3];
        for (size_t column = 0; column <= other.length; column++) {
            if (row == 0 || column == 0) {
                now[column] = (unsigned)(row + column);
                continue;
            }
            char mine = pmk_name_letter(one.at[row - 1]);
            char theirs = pmk_name_letter(other.at[column - 1]);
            now[column] = least(least(above[column], now[column - 1]) + 1,
                                above[column - 1] + (mine != theirs));
            if (row > 1 && column > 1 && mine == pmk_name_letter(other.at[column - 2]) &&
                theirs == pmk_name_letter(one.at[row - 2]))
                now[column] = least(now[column], two_above[column - 2] + 1);
        }
    }
    return rows[one.length % 3][other.length];
}

static bool contains(pmk_text whole, pmk_text part)
{
    for (size_t at = 0; at + part.length <= whole.length; at++) {
        if (pmk_same_text((pmk_text){whole.at + at, part.length}, part))
            return true;
    }
    return false;
}

void pmk_nearest_start(pmk_nearest *nearest, pmk_text wanted)
{
    nearest->wanted = wanted;
    nearest->count = 0;
}

void pmk_nearest_offer(pmk_nearest *nearest, const char *name)
{
    pmk_text wanted = nearest->wanted;
    pmk_text offered = {name, strlen(name)};
    if (offered.length > PMK_NEAREST_LONGEST || wanted.length > PMK_NEAREST_LONGEST)
        return;
    unsigned distance = edit_distance(wanted, offered);
    if (distance > 1 + wanted.length / 4 && !(wanted.length >= 3 && contains(offered, wanted)))
        return;
    size_t place = 0;
    for (size_t kept = 0; kept < nearest->count; kept++) {
        if (pmk_same_name(offered, nearest->names[kept]))
            return;
        place += nearest->distances[kept] <= distance;
    }
    if (place == PMK_NEAREST_KEPT)
        return;
    nearest->count += nearest->count < PMK_NEAREST_KEPT;
    for (size_t moved = nearest->count - 1; moved > place; moved--) {
        nearest->distances[moved] = nearest->distances[moved - 1];
        memcpy(nearest->names[moved], nearest->names[moved - 1], sizeof nearest->names[0]);
    }
    nearest->distances[place] = distance;
    memcpy(nearest->names[place], name, offered.length + 1);
}

bool pmk_nearest_suggest(const pmk_nearest *nearest, pmk_problem *problem)
{
    for (size_t index = 0; index < nearest->count; index++) {
        bool last = index + 1 == nearest->count;
        const char *joint = last ? " or " : ", ";
        pmk_problem_append(problem, "%s%s%s", index == 0 ? "; did you mean " : joint,
                           nearest->names[index], last ? "?" : "");
    }
    return nearest->count > 0;
}
