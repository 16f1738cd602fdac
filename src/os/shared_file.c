#include "os/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/lib/clock.h"

#define GRACE_NS (2 * PMK_NS_PER_SECOND)
#define PAUSE_NS (5 * PMK_NS_PER_MS)

int shared_file_make(open_file *file, uint64_t size)
{
    *file = (open_file){.descriptor = -1, .is_regular = true, .size = size};
#ifdef MFD_CLOEXEC
    file->descriptor = memfd_create("pmukit", MFD_CLOEXEC);
#else
    errno = ENOSYS;
#endif
    return file->descriptor >= 0 && ftruncate(file->descriptor, (off_t)size) == 0 ? 0 : -1;
}

/* Not an inherited descriptor, which a wrapper may close. */
char *shared_file_path(const open_file *file)
{
    return format_string("/proc/%ld/fd/%d", (long)getpid(), file->descriptor);
}

static bool signal_holder(const open_file *file, int number)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(file->descriptor, F_GETLK, &range) == 0 && range.l_type != F_UNLCK &&
           range.l_pid > 0 && kill(range.l_pid, number) == 0;
}

bool shared_file_ask_holder_to_end(const open_file *file)
{
    return signal_holder(file, SIGTERM);
}

void shared_file_end_holder(const open_file *file)
{
    uint64_t deadline_ns = pmk_now_ns() + GRACE_NS;
    for (int number = SIGTERM; signal_holder(file, number);) {
        pmk_sleep_ns(PAUSE_NS);
        number = pmk_now_ns() < deadline_ns ? 0 : SIGKILL;
    }
}
