/* tls.h: the server's side of TLS, through OpenSSL, as a change from bytes to bytes with no socket.
 *
 * Threading: one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct TlsFiles {
    const char *certificate;  /* PEM: the server's certificate, then its chain. */
    const char *key;          /* PEM. Empty if it is in the certificate's file. */
    const char *key_password; /* May be empty. */
} TlsFiles;

typedef struct TlsIdentity TlsIdentity;

Status tls_identity_load(TlsFiles files, TlsIdentity **loaded, Error *err);
void tls_identity_free(TlsIdentity *identity);

typedef struct TlsSession TlsSession;

TlsSession *tls_session_new(TlsIdentity *identity);
void tls_session_free(TlsSession *session);

/* Each appends what must be sent to `wire`. False means that the client will send no more. */
bool tls_decrypt(TlsSession *session, Bytes received, Buffer *plain, Buffer *wire);
bool tls_encrypt(TlsSession *session, Bytes plain, Buffer *wire);
void tls_say_goodbye(TlsSession *session, Buffer *wire);

bool tls_is_established(const TlsSession *session);
bool tls_chose_http2(const TlsSession *session);
