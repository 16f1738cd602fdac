#include "os/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40
};

/* For a sudden end. A forked child must leave the draft alone. */
static const char *volatile abandoned_draft;
static pid_t draft_owner;

static void remove_draft(void)
{
    const char *draft = abandoned_draft;
    if (draft != NULL && getpid() == draft_owner)
        unlink(draft);
}

static void on_signal(int number)
{
    /* Past a file size limit the write fails too, and that is reported. */
    if (number == SIGXFSZ)
        return;
    remove_draft();
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_draft(const char *draft)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
    if (draft_owner == 0)
        atexit(remove_draft);
    draft_owner = getpid();
    abandoned_draft = draft;
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        struct sigaction action = {.sa_handler = on_signal};
        struct sigaction found;
        if (sigaction(numbers[index], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(numbers[index], &action, NULL);
    }
}

static int cannot_write(const destination *to, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_FAILED, "cannot write the results to %s: %s", to->name,
                    strerror(errno));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (int)(slash + 1 - path) : 0;
}

/* The descriptor that a path such as /dev/stdout stands for, or -1. */
static int descriptor_named(const char *path)
{
    const char *number = path + folder_length(path);
    if (strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0)
        return strcmp(number, "stdout") == 0 ? STDOUT_FILENO : STDERR_FILENO;
    bool numbered = *number != '\0' && strlen(number) < 8 && !number[strspn(number, "0123456789")];
    if (numbered && (!strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/self/fd/", 14)))
        return (int)strtol(number, NULL, 10);
    return -1;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *followed = copy_string(path);
    for (int links = 0; links < MOST_LINKS && descriptor_named(followed) < 0; links++) {
        char content[4096];
        ssize_t length = readlink(followed, content, sizeof content);
        if (length <= 0)
            break;
        char *next = format_string("%.*s%.*s", content[0] == '/' ? 0 : folder_length(followed),
                                   followed, (int)length, content);
        free(followed);
        followed = next;
    }
    return followed;
}

static int open_draft(destination *made, const struct stat *older)
{
    mode_t mask = umask(0);
    umask(mask);
    if (older != NULL && access(made->path, W_OK) != 0)
        return -1;
    char *draft = format_string("%.*s.pmukit-XXXXXX", folder_length(made->path), made->path);
    int descriptor = mkstemp(draft);
    if (descriptor < 0) {
        free(draft);
        return -1;
    }
    made->draft = draft;
    guard_draft(draft);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    /* Only root may keep the owner, and some file systems have no modes; neither is a failure. */
    if (older != NULL && fchown(descriptor, older->st_uid, older->st_gid) != 0)
        errno = 0;
    fchmod(descriptor, older != NULL ? older->st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

static int open_descriptor(destination *made, const char *path)
{
    struct stat older;
    char *followed = follow_links(path);
    int inherited = descriptor_named(followed);
    bool exists = stat(path, &older) == 0;
    bool is_new = !exists && errno == ENOENT && *path != '\0';
    if (inherited < 0 && (exists ? S_ISREG(older.st_mode) : is_new)) {
        made->path = followed;
        return open_draft(made, exists ? &older : NULL);
    }
    free(followed);
    return inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 3)
                          : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

int destination_open(destination *made, const char *path, FILE *usual, pmk_problem *problem)
{
    *made = (destination){.name = path};
    if (path == NULL || strcmp(path, "-") == 0) {
        made->stream = path == NULL ? usual : stdout;
        made->name = made->stream == stderr ? "standard error" : "standard output";
        return 0;
    }
    int descriptor = open_descriptor(made, path);
    made->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    made->opened = made->stream != NULL;
    if (made->opened)
        return 0;
    cannot_write(made, problem);
    if (descriptor >= 0)
        close(descriptor);
    destination_close(made, false, problem);
    return -1;
}

static int flush(destination *to, pmk_problem *problem)
{
    if (fflush(to->stream) != 0)
        return cannot_write(to, problem);
    if (!ferror(to->stream))
        return 0;
    return pmk_fail(problem, PMK_FAILED, "cannot write all of the results to %s", to->name);
}

int destination_write(destination *to, const char *bytes, size_t length, pmk_problem *problem)
{
    struct pollfd file = {.fd = fileno(to->stream), .events = POLLOUT};
    if (flush(to, problem) != 0)
        return -1;
    for (size_t done = 0; done < length;) {
        ssize_t written = write(file.fd, bytes + done, length - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&file, 1, -1);
        } else if (errno != EINTR) {
            cannot_write(to, problem);
            if (to->path != NULL && ftruncate(file.fd, lseek(file.fd, -(off_t)done, SEEK_CUR)) != 0)
                pmk_problem_append(problem, "; its last record is cut off");
            return -1;
        }
    }
    return 0;
}

static void forget_draft(destination *of)
{
    abandoned_draft = NULL;
    free(of->draft);
    of->draft = NULL;
}

int destination_publish(destination *to, pmk_problem *problem)
{
    if (to->draft == NULL)
        return 0;
    if (rename(to->draft, to->path) != 0)
        return cannot_write(to, problem);
    forget_draft(to);
    return 0;
}

int destination_close(destination *gone, bool keep, pmk_problem *problem)
{
    int result = keep ? flush(gone, problem) : 0;
    if (gone->opened && fclose(gone->stream) != 0 && keep && result == 0)
        result = cannot_write(gone, problem);
    if (keep && result == 0)
        result = destination_publish(gone, problem);
    if (gone->draft != NULL) {
        unlink(gone->draft);
        forget_draft(gone);
    }
    free(gone->path);
    return result;
}
