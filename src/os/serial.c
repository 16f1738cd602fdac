#include "os/serial.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

bool is_serial_path(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 ? S_ISCHR(found.st_mode) : strncmp(path, "/dev/", 5) == 0;
}

static int refuse_open(const char *path, int error, pmk_problem *problem)
{
    const char *remedy = "check that the probe is plugged in, and its device's name";
    if (error == EACCES)
        remedy = "join the group that owns it, often dialout";
    else if (error == EBUSY)
        remedy = "close the debugger that has it";
    return pmk_fail(problem, PMK_FAILED, "cannot open %s (%s): %s", path, strerror(error), remedy);
}

int serial_open(const char *path, pmk_problem *problem)
{
    struct termios modes;
    int descriptor = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return refuse_open(path, errno, problem);
    if (tcgetattr(descriptor, &modes) == 0) {
        modes.c_iflag = modes.c_oflag = modes.c_lflag = 0;
        /* HUPCL drops DTR at the close, by which a probe knows that even a killed client is gone.
         */
        modes.c_cflag =
            (modes.c_cflag & ~(tcflag_t)(CSIZE | PARENB)) | CS8 | CREAD | CLOCAL | HUPCL;
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        if (tcsetattr(descriptor, TCSAFLUSH, &modes) == 0)
            return descriptor;
    }
    pmk_describe(problem, PMK_BAD_INPUT,
                 "%s is no serial line (%s): give the probe's, such as /dev/ttyACM0", path,
                 strerror(errno));
    close(descriptor);
    return -1;
}
