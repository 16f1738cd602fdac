/* A lock between threads. */
#ifndef PMK_OS_LIB_MUTEX_H
#define PMK_OS_LIB_MUTEX_H

#include <pthread.h>

typedef pthread_mutex_t pmk_mutex;
#define PMK_MUTEX_FREE PTHREAD_MUTEX_INITIALIZER

static inline void pmk_mutex_lock(pmk_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

static inline void pmk_mutex_unlock(pmk_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

#endif
