#include "os/streams.h"

#include <fcntl.h>
#include <unistd.h>

int reserve_standard_streams(void)
{
    for (int stream = 0; stream <= 2; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/", O_RDONLY | O_CLOEXEC) < 0)
            return -1;
    }
    return 0;
}

bool stream_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}
