/* What top has seen: per counter a total, the latest rate and a history, each with its status. */
#ifndef CLI_TOP_MODEL_H
#define CLI_TOP_MODEL_H

#include "cli/top/view.h"
#include "results/record.h"

enum {
    MODEL_HISTORY = 512
};

enum point_kind {
    POINT_NONE,   /* not counting */
    POINT_MISSED, /* counting, but this update brought no sound value */
    POINT_RATE
};

typedef struct point {
    enum point_kind kind;
    int status;
    double rate; /* per second, with the scale applied */
} point;

typedef struct counter_row {
    const char *event;
    char *label;    /* shown in its place, or null */
    unsigned modes; /* those that `event` names */
    count sum;      /* the sound readings, pooled; its status is the worst since the last reset */
    uint64_t counted_ns;
    int status; /* of the latest reading */
    status_reason reason;
    double peak;
    int peak_status;
    point history[MODEL_HISTORY]; /* a ring */
} counter_row;

/* PMK_UNAVAILABLE while there is no total. */
int row_total_status(const counter_row *of);

typedef struct model {
    counter_row *rows; /* one per row of the view */
    size_t count;
    uint64_t updates;
} model;

/* Gives the model the view's rows. An event that was there before keeps its figures. */
void model_follow(model *self, const view *setup);
void model_reset(model *self);
void model_free(model *self);

/* Adds a reading, which has one count per counting row, to the totals. If `shown` it is an
 * update too, and gives the rates. */
void model_add(model *self, const view *setup, const record *reading, bool shown);

/* An update that brought no reading. */
void model_miss(model *self, const view *setup);

/* A row's point, `age` updates before the latest. */
point model_point(const model *self, size_t row, size_t age);

/* The highest rate among the latest `points`. */
double model_highest(const model *self, size_t row, size_t points);

/* The latest update's ratio of two rows; not a POINT_RATE if there is none. */
point model_ratio(const model *self, size_t row, size_t divisor);

#endif
