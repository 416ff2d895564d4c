#include "server/access/password_file.h"

#include <crypt.h>
#include <errno.h>

#include "base/utf8.h"

static const char *const role_names[] = {[ROLE_READ_ONLY] = "read-only", [ROLE_ADMIN] = "admin"};

Status password_check_name(const char *name, Error *err)
{
    bool is_fit = name[0] != '\0' && name[0] != '#' && utf8_is_valid(bytes_of(name));
    for (const char *at = name; *at != '\0'; at++)
        is_fit = is_fit && (unsigned char)*at > ' ' && *at != ':' && *at != 0x7F;
    if (is_fit)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST,
                     "a user's name cannot be empty, start with '#', or hold a space or a colon");
}

static Status parse_role(const char *text, Role *role, Error *err)
{
    for (*role = 0; *role < COUNT_OF(role_names); (*role)++) {
        if (strcmp(text, role_names[*role]) == 0)
            return STATUS_OK;
    }
    return error_set(err, ERROR_REQUEST, "the role must be admin or read-only");
}

Status password_entry_parse(char *line, PasswordEntry *entry, Error *err)
{
    entry->name = strsep(&line, ":");
    entry->hash = strsep(&line, ":");
    if (line == NULL) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "the line is not NAME:HASH:ROLE");
        return error_hint(err, "Make it with `weir password NAME`.");
    }
    TRY(password_check_name(entry->name, err));
    TRY(parse_role(line, &entry->role, err));
    if (crypt_checksalt(entry->hash) == CRYPT_SALT_OK)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "the password is not hashed, or only weakly");
    return error_hint(err, "Make the line with `weir password NAME`, or use yescrypt, bcrypt or "
                           "SHA-512 crypt.");
}

/* NULL on failure, with errno set. The caller frees it. */
static char *hash_password(const char *password, const char *salt)
{
    struct crypt_data *scratch = MEMORY_NEW(struct crypt_data);
    const char *hash = crypt_rn(password, salt, scratch, sizeof *scratch);
    int failure = errno;
    char *copy = hash != NULL ? memory_copy_text(hash) : NULL;
    explicit_bzero(scratch, sizeof *scratch);
    free(scratch);
    errno = failure;
    return copy;
}

Status password_entry_print(Buffer *out, const char *name, const char *password, Role role,
                            Error *err)
{
    TRY(password_check_name(name, err));
    if (password[0] == '\0' || strlen(password) >= CRYPT_MAX_PASSPHRASE_SIZE)
        return error_set(err, ERROR_REQUEST, "a password must have from 1 to %d bytes",
                         CRYPT_MAX_PASSPHRASE_SIZE - 1);
    char salt[CRYPT_GENSALT_OUTPUT_SIZE];
    char *hash = NULL;
    if (crypt_gensalt_rn(NULL, 0, NULL, 0, salt, sizeof salt) != NULL)
        hash = hash_password(password, salt);
    if (hash == NULL)
        return error_set(err, ERROR_INTERNAL, "cannot hash the password: %s", strerror(errno));
    buffer_append_format(out, "%s:%s:%s\n", name, hash, role_names[role]);
    free(hash);
    return STATUS_OK;
}

bool password_matches(const char *password, const char *hash)
{
    char *computed = hash_password(password, hash);
    bool matches = computed != NULL && strlen(computed) == strlen(hash) &&
                   secrets_equal(computed, hash, strlen(hash));
    free(computed);
    return matches;
}

bool secrets_equal(const void *a, const void *b, size_t length)
{
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= ((const unsigned char *)a)[i] ^ ((const unsigned char *)b)[i];
    return difference == 0;
}
