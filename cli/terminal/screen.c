#include "cli/terminal/screen.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "base/check.h"

/* The other screen, no cursor, and no wrapping, which would scroll a screen that has just shrunk.
 */
#define TAKE "\033[?1049h\033[?25l\033[?7l"
#define GIVE_BACK "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_LINE "\033[2K"

static const int fatal_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE,
                                    SIGILL,  SIGUSR1, SIGUSR2, SIGXCPU};

static struct termios usual_modes;
static struct termios key_modes;
static volatile sig_atomic_t is_open;
static volatile sig_atomic_t is_stale;

/* This and the next two are safe in a signal handler. */
static bool write_all(Bytes text)
{
    while (text.length > 0) {
        ssize_t written = write(STDOUT_FILENO, text.data, text.length);
        if (written < 0 && errno != EINTR)
            return false;
        text = bytes_after(text, written > 0 ? (size_t)written : 0);
    }
    return true;
}

static bool take(void)
{
    is_stale = 1;
    return tcsetattr(STDIN_FILENO, TCSANOW, &key_modes) == 0 && write_all(bytes_of(TAKE));
}

/* If this fails, there is no terminal left to mend. */
static void give_back(void)
{
    write_all(bytes_of(GIVE_BACK));
    tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
}

static void on_fatal(int number)
{
    if (is_open)
        give_back();
    raise(number); /* The handler has been reset. */
}

static void on_suspend(int number)
{
    (void)number;
    int saved_errno = errno;
    if (is_open)
        give_back();
    raise(SIGSTOP);
    if (is_open)
        take();
    errno = saved_errno;
}

static void on_change(int number)
{
    (void)number;
    is_stale = 1;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

Status screen_open(Error *err)
{
    if (tcgetattr(STDIN_FILENO, &usual_modes) != 0)
        return error_set(err, ERROR_INTERNAL, "cannot set up the terminal: %s", strerror(errno));
    key_modes = usual_modes;
    key_modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    key_modes.c_cc[VMIN] = 1;
    key_modes.c_cc[VTIME] = 0;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        handle(fatal_signals[i], on_fatal, (int)SA_RESETHAND);
    handle(SIGTSTP, on_suspend, 0);
    handle(SIGWINCH, on_change, 0);
    is_open = 1;
    if (take())
        return STATUS_OK;
    error_fill(err, ERROR_INTERNAL, (Span){0}, "cannot set up the terminal: %s", strerror(errno));
    screen_close();
    return STATUS_ERROR;
}

void screen_close(void)
{
    is_open = 0;
    give_back();
}

/* Each line is drawn over the old one, since clearing the screen first would flicker. */
bool screen_draw(Bytes lines)
{
    is_stale = 0;
    Buffer frame = {0};
    buffer_append_text(&frame, "\033[H" CLEAR_LINE);
    for (size_t i = 0; i + 1 < lines.length; i++) {
        if (lines.data[i] == '\n')
            buffer_append_text(&frame, "\r\n" CLEAR_LINE);
        else
            buffer_append(&frame, &lines.data[i], 1);
    }
    bool is_written = write_all(buffer_bytes(&frame));
    buffer_free(&frame);
    return is_written;
}

bool screen_is_stale(void)
{
    return is_stale;
}

static int read_byte(int wait_ms)
{
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms) <= 0)
        return KEY_NONE;
    uint8_t byte;
    ssize_t length = read(STDIN_FILENO, &byte, 1);
    if (length < 0 && errno == EINTR)
        return KEY_NONE;
    return length == 1 ? byte : KEY_GONE;
}

int screen_read_key(int wait_ms)
{
    enum {
        SEQUENCE_WAIT_MS = 50
    };
    int key = read_byte(wait_ms);
    if (key != '\033')
        return key;
    key = read_byte(SEQUENCE_WAIT_MS);
    if (key != '[' && key != 'O')
        return KEY_NONE;
    int first = read_byte(SEQUENCE_WAIT_MS);
    for (key = first; key >= ' ' && key < '@';) /* Parameters, up to the last letter. */
        key = read_byte(SEQUENCE_WAIT_MS);
    if (key == '~')
        return first == '5' ? KEY_PAGE_UP : first == '6' ? KEY_PAGE_DOWN : KEY_NONE;
    return key == 'A' ? KEY_UP : key == 'B' ? KEY_DOWN : KEY_NONE;
}
