#include "server/access/users.h"

#include <sha2.h>
#include <sys/random.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"
#include "base/thread.h"
#include "base/vector.h"

enum {
    REREAD_INTERVAL_MS = 1000,
    TURN_WAIT_MS = 3000,
};

typedef struct Digest {
    uint8_t bytes[SHA256_DIGEST_LENGTH];
} Digest;

typedef struct User {
    PasswordEntry entry;
    uint64_t serial; /* 0 until the user has signed in. */
    Digest password; /* From then on. */
} User;

typedef struct Roll {
    Arena arena;
    Bytes text; /* Of the file. */
    VECTOR(User) users;
} Roll;

struct Users {
    char *path;
    uint8_t key[16];
    size_t most_waiting;

    Monitor monitor; /* Guards the rest. */
    Roll roll;
    int64_t next_read_ms;
    bool is_unreadable;
    bool is_checking;     /* A slow check is under way. */
    size_t waiting_count; /* For a turn at one. */
    uint64_t last_serial;
    LoggingThrottle refusals;
};

static User *find_user(const Roll *roll, const char *name)
{
    for (size_t i = 0; i < roll->users.count; i++) {
        if (strcmp(roll->users.items[i].entry.name, name) == 0)
            return &roll->users.items[i];
    }
    return NULL;
}

static Status add_line(Roll *roll, char *line, Error *err)
{
    for (size_t end = strlen(line); end > 0 && strchr(" \t\r", line[end - 1]) != NULL; end--)
        line[end - 1] = '\0';
    if (line[0] == '\0' || line[0] == '#')
        return STATUS_OK;
    User user = {0};
    TRY(password_entry_parse(line, &user.entry, err));
    if (find_user(roll, user.entry.name) != NULL)
        return error_set(err, ERROR_REQUEST, "the user %s is on an earlier line too",
                         user.entry.name);
    VECTOR_PUSH_IN(&roll->arena, &roll->users, user);
    return STATUS_OK;
}

/* Takes every good line, and reports the last bad one. */
static Status fill_roll(Roll *roll, const char *path, Bytes text, Error *err)
{
    roll->text = arena_copy_bytes(&roll->arena, text);
    char *rest = (char *)arena_copy_bytes(&roll->arena, text).data;
    Status status = STATUS_OK;
    for (unsigned number = 1; rest != NULL; number++) {
        if (add_line(roll, strsep(&rest, "\n"), err) != STATUS_OK)
            status = error_wrap(err, "%s, line %u", path, number);
    }
    return status;
}

static Status read_first(Users *users, Error *err)
{
    Buffer text = {0};
    Status status = files_read_text(users->path, &text, err);
    if (status == STATUS_OK)
        status = fill_roll(&users->roll, users->path, buffer_bytes(&text), err);
    buffer_free(&text);
    if (status != STATUS_OK || users->roll.users.count > 0)
        return status;
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s names no user", users->path);
    return error_hint(err, "Add the line that `weir password NAME` prints.");
}

Status users_open(const char *path, size_t most_waiting, Users **users, Error *err)
{
    Users *opened = MEMORY_NEW(Users);
    opened->path = memory_copy_text(path);
    opened->most_waiting = most_waiting;
    CHECK(getentropy(opened->key, sizeof opened->key) == 0);
    monitor_init(&opened->monitor);
    if (read_first(opened, err) != STATUS_OK) {
        users_close(opened);
        return STATUS_ERROR;
    }
    *users = opened;
    return STATUS_OK;
}

void users_close(Users *users)
{
    if (users == NULL)
        return;
    monitor_destroy(&users->monitor);
    arena_free(&users->roll.arena);
    free(users->path);
    free(users);
}

static Digest digest_of(const Users *users, const char *password)
{
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, users->key, sizeof users->key);
    SHA256Update(&context, (const uint8_t *)password, strlen(password));
    Digest digest;
    SHA256Final(digest.bytes, &context);
    return digest;
}

/* The static functions from here on are called with the lock held. */

static void replace_roll(Users *users, Bytes text)
{
    Roll roll = {0};
    Error err;
    if (fill_roll(&roll, users->path, text, &err) != STATUS_OK)
        LOG_ERROR("a line of the password file is left out: %s", error_line(&err).text);
    for (size_t i = 0; i < roll.users.count; i++) {
        User *user = &roll.users.items[i];
        const User *before = find_user(&users->roll, user->entry.name);
        if (before != NULL && strcmp(before->entry.hash, user->entry.hash) == 0)
            *user = (User){user->entry, before->serial, before->password};
    }
    arena_free(&users->roll.arena);
    users->roll = roll;
    LOG_INFO("%s has changed, and now has %zu users", users->path, roll.users.count);
}

static void follow_file(Users *users)
{
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms < users->next_read_ms)
        return;
    users->next_read_ms = now_ms + REREAD_INTERVAL_MS;
    Buffer text = {0};
    Error err;
    bool is_unreadable = files_read_text(users->path, &text, &err) != STATUS_OK;
    if (is_unreadable && !users->is_unreadable)
        LOG_ERROR("the users stay as they were: %s", err.message);
    users->is_unreadable = is_unreadable;
    if (!is_unreadable && !bytes_equal(buffer_bytes(&text), users->roll.text))
        replace_roll(users, buffer_bytes(&text));
    buffer_free(&text);
}

static bool is_remembered(const Users *users, const char *name, const Digest *digest,
                          Account *account)
{
    const User *user = find_user(&users->roll, name);
    if (user == NULL || user->serial == 0 ||
        !secrets_equal(&user->password, digest, sizeof *digest))
        return false;
    *account = (Account){user->serial, user->entry.role};
    return true;
}

/* Lets go of the lock meanwhile. A stranger's password is tried on someone's hash all the same, so
 * that the time taken does not tell which names exist. */
static void check_slowly(Users *users, const char *name, const char *password, const Digest *digest)
{
    if (users->roll.users.count == 0)
        return;
    User *user = find_user(&users->roll, name);
    char *hash = memory_copy_text((user != NULL ? user : users->roll.users.items)->entry.hash);
    users->is_checking = true;
    monitor_unlock(&users->monitor);
    bool matches = password_matches(password, hash);
    monitor_lock(&users->monitor);
    users->is_checking = false;
    monitor_wake_all(&users->monitor);

    user = find_user(&users->roll, name);
    if (matches && user != NULL && strcmp(user->entry.hash, hash) == 0)
        *user =
            (User){user->entry, user->serial != 0 ? user->serial : ++users->last_serial, *digest};
    free(hash);
}

/* An unknown name is not logged, since it may be a password that was typed in the wrong place. */
static void log_refusal(Users *users, const char *name)
{
    if (!logging_throttle_admit(&users->refusals))
        return;
    if (find_user(&users->roll, name) != NULL)
        LOG_WARNING("refused a request with the wrong password for %s", name);
    else
        LOG_WARNING("refused a request from an unknown user");
}

static bool await_turn(Users *users, int64_t deadline_ms)
{
    if (users->waiting_count >= users->most_waiting)
        return false;
    users->waiting_count++;
    bool is_woken = monitor_wait(&users->monitor, deadline_ms);
    users->waiting_count--;
    return is_woken;
}

static SignIn sign_in(Users *users, const char *name, const char *password, const Digest *digest,
                      Account *account)
{
    int64_t deadline_ms = clock_monotonic_ms() + TURN_WAIT_MS;
    while (!is_remembered(users, name, digest, account)) {
        if (!users->is_checking) {
            check_slowly(users, name, password, digest);
            return is_remembered(users, name, digest, account) ? SIGN_IN_ACCEPTED : SIGN_IN_REFUSED;
        }
        if (!await_turn(users, deadline_ms))
            return SIGN_IN_BUSY;
    }
    return SIGN_IN_ACCEPTED;
}

SignIn users_sign_in(Users *users, const char *name, const char *password, Account *account)
{
    Digest digest = digest_of(users, password);
    monitor_lock(&users->monitor);
    follow_file(users);
    SignIn outcome = sign_in(users, name, password, &digest, account);
    if (outcome == SIGN_IN_REFUSED)
        log_refusal(users, name);
    monitor_unlock(&users->monitor);
    return outcome;
}

bool users_find_role(Users *users, uint64_t serial, Role *role)
{
    monitor_lock(&users->monitor);
    follow_file(users);
    bool is_found = false;
    for (size_t i = 0; i < users->roll.users.count && !is_found; i++) {
        const User *user = &users->roll.users.items[i];
        is_found = user->serial == serial;
        if (is_found)
            *role = user->entry.role;
    }
    monitor_unlock(&users->monitor);
    return is_found;
}
