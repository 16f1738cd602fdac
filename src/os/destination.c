#include "os/destination.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/signals.h"

enum {
    MOST_LINKS = 40
};

/* To remove on exit or a fatal signal, but not by a forked child. */
static const char *volatile open_temporary;
static pid_t temporary_owner;

typedef struct known_file {
    dev_t device;
    ino_t inode;
    char *name;
} known_file;

static known_file *inputs;
static size_t input_count;
static known_file replaced; /* by the open destination; its name is null if there is none */

static void remove_temporary(void)
{
    const char *temporary = open_temporary;
    if (temporary != NULL && getpid() == temporary_owner)
        unlink(temporary);
}

/* As mkstemp(), for a file that is removed however the process ends. */
static int make_temporary(char *name)
{
    sigset_t all;
    sigset_t usual;
    assert(open_temporary == NULL);
    /* Signals wait until their handler knows of the file. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    int descriptor = mkstemp(name);
    if (descriptor >= 0) {
        if (temporary_owner == 0)
            atexit(remove_temporary);
        temporary_owner = getpid();
        open_temporary = name;
        before_fatal_signal(remove_temporary);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return descriptor;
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

static int create_temporary(destination *made, const struct stat *older)
{
    mode_t mask = umask(0);
    umask(mask);
    if (older != NULL && access(made->path, W_OK) != 0)
        return -1;
    char *temporary = format_string("%.*s.pmukit-XXXXXX", folder_length(made->path), made->path);
    int descriptor = make_temporary(temporary);
    if (descriptor < 0) {
        free(temporary);
        return -1;
    }
    made->temporary = temporary;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    /* Only root may keep the owner, and some file systems have no modes; neither is a failure. */
    if (older != NULL && fchown(descriptor, older->st_uid, older->st_gid) != 0)
        errno = 0;
    fchmod(descriptor, older != NULL ? older->st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

static int open_descriptor(destination *made, const char *path, bool append)
{
    struct stat older;
    char *followed = follow_links(path);
    int inherited = descriptor_named(followed);
    bool exists = stat(path, &older) == 0;
    bool is_new = !exists && errno == ENOENT && *path != '\0';
    made->continued = append && exists && older.st_size > 0;
    if (inherited < 0 && !append && (exists ? S_ISREG(older.st_mode) : is_new)) {
        made->path = followed;
        return create_temporary(made, exists ? &older : NULL);
    }
    free(followed);
    return inherited >= 0
               ? fcntl(inherited, F_DUPFD_CLOEXEC, 3)
               : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (append ? O_APPEND | O_CREAT : 0),
                      0666);
}

static bool is_file(const known_file *known, const struct stat *found)
{
    return known->device == found->st_dev && known->inode == found->st_ino;
}

static const known_file *find_input(const struct stat *found)
{
    for (size_t index = 0; index < input_count; index++) {
        if (is_file(&inputs[index], found))
            return &inputs[index];
    }
    return NULL;
}

static const known_file *find_known(const known_file *file)
{
    return find_input(&(struct stat){.st_dev = file->device, .st_ino = file->inode});
}

static int refuse_input(const char *path, const known_file *input, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "writing to %s would replace an input of this command (%s): name another file",
                    path, input->name);
}

static int open_stream(destination *made, const char *path, FILE *fallback, bool append,
                       pmk_problem *problem)
{
    *made = (destination){.name = path};
    if (path == NULL || strcmp(path, "-") == 0) {
        made->stream = path == NULL ? fallback : stdout;
        made->name = made->stream == stderr ? "standard error" : "standard output";
        return 0;
    }
    struct stat older;
    if (stat(path, &older) == 0) {
        if (find_input(&older) != NULL)
            return refuse_input(path, find_input(&older), problem);
        replaced = (known_file){older.st_dev, older.st_ino, copy_string(path)};
    }
    int descriptor = open_descriptor(made, path, append);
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

int destination_open(destination *made, const char *path, FILE *fallback, pmk_problem *problem)
{
    return open_stream(made, path, fallback, false, problem);
}

int destination_append(destination *made, const char *path, FILE *fallback, pmk_problem *problem)
{
    return open_stream(made, path, fallback, true, problem);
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

static void release_temporary(destination *of)
{
    open_temporary = NULL;
    free(of->temporary);
    of->temporary = NULL;
}

int destination_commit(destination *to, pmk_problem *problem)
{
    if (to->temporary == NULL)
        return 0;
    const known_file *input = replaced.name != NULL ? find_known(&replaced) : NULL;
    if (input != NULL)
        return refuse_input(to->name, input, problem);
    if (rename(to->temporary, to->path) != 0)
        return cannot_write(to, problem);
    release_temporary(to);
    return 0;
}

int destination_close(destination *gone, bool keep, pmk_problem *problem)
{
    int result = keep ? flush(gone, problem) : 0;
    if (gone->opened && fclose(gone->stream) != 0 && keep && result == 0)
        result = cannot_write(gone, problem);
    if (keep && result == 0)
        result = destination_commit(gone, problem);
    if (gone->temporary != NULL) {
        unlink(gone->temporary);
        release_temporary(gone);
    }
    free(gone->path);
    free(replaced.name);
    replaced.name = NULL;
    return result;
}

int protect_input(const char *path, pmk_problem *problem)
{
    struct stat found;
    bool is_standard = strcmp(path, "-") == 0;
    if ((is_standard ? fstat(STDIN_FILENO, &found) : stat(path, &found)) != 0 ||
        !S_ISREG(found.st_mode))
        return 0;
    if (find_input(&found) == NULL) {
        inputs = reallocate(inputs, input_count + 1, sizeof *inputs);
        inputs[input_count++] = (known_file){found.st_dev, found.st_ino,
                                             copy_string(is_standard ? "standard input" : path)};
    }
    if (replaced.name != NULL && is_file(&replaced, &found))
        return refuse_input(replaced.name, find_input(&found), problem);
    return 0;
}

void protect_found_input(const char *path)
{
    pmk_problem later;
    (void)protect_input(path, &later);
}

int protect_words(const char *text, pmk_problem *problem)
{
    static const char separators[] = " \t\n=,:;<|&()'\"`@";
    int result = protect_input(text, problem);
    for (const char *at = text; result == 0 && *at != '\0'; at += *at != '\0') {
        size_t length = strcspn(at, separators);
        size_t option = length > 2 && at[0] == '-' && at[1] != '-' ? 2 : 0;
        char *word = copy_text(at + option, length - option);
        result = protect_input(word, problem);
        free(word);
        /* A path after an option's name may hold separators. */
        if (result == 0 && at[length] == '=')
            result = protect_input(at + length + 1, problem);
        at += length;
    }
    return result;
}

int protect_command(char *const *arguments, pmk_problem *problem)
{
    assert(arguments[0] != NULL);
    const char *folders = getenv("PATH");
    int result = protect_input("-", problem);
    for (char *const *each = arguments; result == 0 && *each != NULL; each++)
        result = protect_words(*each, problem);
    while (result == 0 && folders != NULL && strchr(arguments[0], '/') == NULL) {
        int length = (int)strcspn(folders, ":");
        char *program = format_string("%.*s/%s", length, folders, arguments[0]);
        result = protect_input(program, problem);
        free(program);
        folders = folders[length] != '\0' ? folders + length + 1 : NULL;
    }
    return result;
}
