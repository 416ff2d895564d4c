#include "server/http/wire/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/check.h"
#include "base/logging.h"

enum {
    RECORD_BYTES = 16 * 1024
};

/* For TLS 1.2. HTTP/2 forbids the rest. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

struct TlsIdentity {
    SSL_CTX *context;
};

struct TlsSession {
    SSL *ssl;
};

/* The first cause is the most exact. OpenSSL's queue is the thread's, so it is left empty. */
static const char *take_failure(void)
{
    unsigned long code = ERR_peek_error();
    ERR_clear_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason != NULL ? reason : "unknown cause";
}

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *chosen_length,
                           const unsigned char *offered, unsigned offered_length, void *context)
{
    (void)ssl;
    (void)context;
    static const unsigned char preferred[] = "\x02h2\x08http/1.1";
    unsigned char *common;
    if (SSL_select_next_proto(&common, chosen_length, preferred, sizeof preferred - 1, offered,
                              offered_length) != OPENSSL_NPN_NEGOTIATED)
        return SSL_TLSEXT_ERR_NOACK;
    *chosen = common;
    return SSL_TLSEXT_ERR_OK;
}

static Status load_files(SSL_CTX *context, TlsFiles files, Error *err)
{
    if (SSL_CTX_use_certificate_chain_file(context, files.certificate) != 1) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "cannot read a certificate from %s: %s",
                   files.certificate, take_failure());
        return error_hint(err, "The file must be in PEM. JKS and PKCS12 are not read.");
    }
    const char *key = files.key[0] != '\0' ? files.key : files.certificate;
    /* With a password, even an empty one, OpenSSL does not prompt for it. */
    SSL_CTX_set_default_passwd_cb_userdata(context, (void *)files.key_password);
    bool has_key = SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) == 1 &&
                   SSL_CTX_check_private_key(context) == 1;
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    if (has_key)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "cannot read the certificate's key from %s: %s", key,
               take_failure());
    return error_hint(err, "Check listener.https.ssl.key.location, and for an encrypted key "
                           "listener.https.ssl.key.password.");
}

Status tls_identity_load(TlsFiles files, TlsIdentity **loaded, Error *err)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context == NULL || SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) != 1 ||
        SSL_CTX_set_cipher_list(context, CIPHERS) != 1) {
        SSL_CTX_free(context);
        return error_set(err, ERROR_INTERNAL, "cannot set up TLS: %s", take_failure());
    }
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    if (load_files(context, files, err) != STATUS_OK) {
        SSL_CTX_free(context);
        return STATUS_ERROR;
    }
    *loaded = MEMORY_NEW(TlsIdentity);
    (*loaded)->context = context;
    return STATUS_OK;
}

void tls_identity_free(TlsIdentity *identity)
{
    if (identity != NULL)
        SSL_CTX_free(identity->context);
    free(identity);
}

TlsSession *tls_session_new(TlsIdentity *identity)
{
    TlsSession *session = MEMORY_NEW(TlsSession);
    session->ssl = SSL_new(identity->context);
    BIO *inward = BIO_new(BIO_s_mem());
    BIO *outward = BIO_new(BIO_s_mem());
    CHECK(session->ssl != NULL && inward != NULL && outward != NULL);
    SSL_set_bio(session->ssl, inward, outward);
    SSL_set_accept_state(session->ssl);
    return session;
}

void tls_session_free(TlsSession *session)
{
    SSL_free(session->ssl);
    free(session);
}

static void take_wire_bytes(TlsSession *session, Buffer *wire)
{
    BIO *outward = SSL_get_wbio(session->ssl);
    size_t length = BIO_ctrl_pending(outward);
    if (length == 0)
        return;
    CHECK(BIO_read_ex(outward, buffer_reserve(wire, length), length, &length) == 1);
    wire->length += length;
}

bool tls_decrypt(TlsSession *session, Bytes received, Buffer *plain, Buffer *wire)
{
    ERR_clear_error();
    size_t length;
    CHECK(BIO_write_ex(SSL_get_rbio(session->ssl), received.data, received.length, &length) == 1);
    while (SSL_read_ex(session->ssl, buffer_reserve(plain, RECORD_BYTES), RECORD_BYTES, &length))
        plain->length += length;
    int cause = SSL_get_error(session->ssl, 0);
    if (cause == SSL_ERROR_SSL) {
        const char *reason = take_failure();
        LOG_DEBUG("a TLS connection failed: %s", reason);
    }
    take_wire_bytes(session, wire);
    return cause == SSL_ERROR_WANT_READ;
}

bool tls_encrypt(TlsSession *session, Bytes plain, Buffer *wire)
{
    while (plain.length > 0) {
        size_t length = plain.length < RECORD_BYTES ? plain.length : RECORD_BYTES;
        if (SSL_write_ex(session->ssl, plain.data, length, &length) != 1) {
            ERR_clear_error();
            return false;
        }
        take_wire_bytes(session, wire);
        plain = bytes_after(plain, length);
    }
    return true;
}

void tls_say_goodbye(TlsSession *session, Buffer *wire)
{
    if (tls_is_established(session) && SSL_shutdown(session->ssl) < 0)
        ERR_clear_error();
    take_wire_bytes(session, wire);
}

bool tls_is_established(const TlsSession *session)
{
    return SSL_is_init_finished(session->ssl);
}

bool tls_chose_http2(const TlsSession *session)
{
    const unsigned char *name;
    unsigned length;
    SSL_get0_alpn_selected(session->ssl, &name, &length);
    return length > 0 && bytes_equal((Bytes){(const char *)name, length}, bytes_of("h2"));
}
