#include "base/key_store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef enum StoreFormat {
    STORE_PEM,
    STORE_PKCS12,
    STORE_JKS,
} StoreFormat;

/* By its contents, since Java reads a PKCS12 file even when its type is given as JKS. */
static Status find_store_format(const char *path, StoreFormat *format, Error *err)
{
    static const unsigned char jks_mark[] = {0xFE, 0xED, 0xFE, 0xED};
    static const unsigned char der_sequence = 0x30;
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return error_set(err, ERROR_REQUEST, "cannot read %s: %s", path, strerror(errno));
    unsigned char start[sizeof jks_mark];
    bool is_read = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    if (!is_read)
        return error_set(err, ERROR_REQUEST, "%s holds no certificate", path);
    if (memcmp(start, jks_mark, sizeof jks_mark) == 0)
        *format = STORE_JKS;
    else
        *format = start[0] == der_sequence ? STORE_PKCS12 : STORE_PEM;
    return STATUS_OK;
}

Status key_store_check_authorities(const char *path, Error *err)
{
    StoreFormat format;
    TRY(find_store_format(path, &format, err));
    if (format != STORE_PEM) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s is not in PEM format", path);
        return error_hint(err, "Convert it with `keytool -list -rfc -keystore FILE > ca.pem`.");
    }
    return STATUS_OK;
}

Status key_store_check_identity(const char *path, bool *is_pkcs12, Error *err)
{
    StoreFormat format;
    TRY(find_store_format(path, &format, err));
    if (format == STORE_JKS) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s is in JKS format", path);
        return error_hint(err, "Convert it with `keytool -importkeystore -srckeystore FILE "
                               "-destkeystore client.p12 -deststoretype PKCS12`.");
    }
    *is_pkcs12 = format == STORE_PKCS12;
    return STATUS_OK;
}

Status key_store_check_type(const char *type, Error *err)
{
    if (strcasecmp(type, "PEM") == 0 || strcasecmp(type, "PKCS12") == 0 ||
        strcasecmp(type, "JKS") == 0)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "weir does not read stores of type %s", type);
}
