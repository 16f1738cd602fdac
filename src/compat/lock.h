/* The one lock of a compatibility library: a mutex on a host, masked interrupts in firmware. */
#ifndef PMK_COMPAT_LOCK_H
#define PMK_COMPAT_LOCK_H

#include "port/port.h"

#if PMK_HOSTED

#include "os/lib/mutex.h"

typedef pmk_mutex compat_lock;
#define COMPAT_LOCK_FREE PMK_MUTEX_FREE

static inline void compat_take(compat_lock *lock)
{
    pmk_mutex_lock(lock);
}

static inline void compat_give(compat_lock *lock)
{
    pmk_mutex_unlock(lock);
}

#else

typedef uintptr_t compat_lock;
#define COMPAT_LOCK_FREE 0

static inline void compat_take(compat_lock *lock)
{
    *lock = pmk_lock();
}

static inline void compat_give(const compat_lock *lock)
{
    pmk_unlock(*lock);
}

#endif

#endif
