/* A failure, as one sentence for the user: the cause, then the remedy. */
#ifndef PMK_HOSTED_PROBLEM_H
#define PMK_HOSTED_PROBLEM_H

/* The values are the command's exit statuses. */
enum pmk_blame {
    PMK_BAD_INPUT = 2,
    PMK_FAILED = 3 /* the target, or the system */
};

typedef struct pmk_problem {
    enum pmk_blame blame;
    char text[1024];
} pmk_problem;

/* Fills in the problem. pmk_fail() does that and gives -1, the failure of hosted functions. */
void pmk_describe(pmk_problem *problem, enum pmk_blame blame, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define pmk_fail(...) (pmk_describe(__VA_ARGS__), -1)

/* Adds to the sentence. */
void pmk_problem_append(pmk_problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
