/* The firmware's side of the live area as a Linux program, with the area mapped onto a file. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include <pmukit/live.h>

static uint32_t pmk_live_area[1024] __attribute__((aligned(4096)));

int pmk_report_records(pmk_set *set, pmk_write write, void *user)
{
    static const char text[] = "{\"pmukit\":1,\"scope\":\"region\",\"counts\":[{\"event\":"
                               "\"cycles\",\"status\":\"ok\",\"value\":4328719365}]}\n";
    (void)set;
    return write(user, text, sizeof text - 1);
}

int main(int count, char **arguments)
{
    const struct timespec pause = {0, 1000000};
    int file = count == 2 ? open(arguments[1], O_RDWR) : -1;
    if (file < 0 || mmap(pmk_live_area, sizeof pmk_live_area, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        return 1;
    while (pmk_publish(NULL, pmk_live_area, sizeof pmk_live_area) == 0)
        nanosleep(&pause, NULL);
    return 1;
}
