#include "agent/source/vault.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"
#include "base/utf8.h"

#define KEY_BYTES crypto_aead_xchacha20poly1305_ietf_KEYBYTES
#define NONCE_BYTES crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define OVERHEAD (NONCE_BYTES + crypto_aead_xchacha20poly1305_ietf_ABYTES)
#define MIN_SECRET_BYTES 32
#define MAKE_A_KEY \
    "Set ASSAY_SECRET_KEY to what `openssl rand -hex 32` prints, the same on every replica."

static bool check_length(struct str secret, const char *origin, struct err *err)
{
    if (secret.len >= MIN_SECRET_BYTES)
        return true;
    err_set(err, ERR_INVALID, "%s must hold at least %d characters", origin, MIN_SECRET_BYTES);
    return err_hint(err, MAKE_A_KEY);
}

bool vault_check(const struct vault *vault, struct err *err)
{
    return !vault->secret || check_length(str_trim(str_of(vault->secret)), "ASSAY_SECRET_KEY", err);
}

/* Or a power cut could lose the key, and keep what was sealed with it. */
static void sync_folder_of(struct arena *arena, const char *path)
{
    int fd = open(dirname((char *)arena_copy(arena, str_of(path)).ptr), O_RDONLY | O_CLOEXEC);

    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

/* Written aside and linked, so that it appears whole, and never replaces another's. */
static bool make_key_file(struct arena *arena, const char *path, struct err *err)
{
    const char *draft = arena_printf(arena, "%s.%08x", path, randombytes_random()).ptr;
    unsigned char key[KEY_BYTES];
    char hex[2 * KEY_BYTES + 1];
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    randombytes_buf(key, sizeof(key));
    sodium_bin2hex(hex, sizeof(hex), key, sizeof(key));
    bool ok = (fd >= 0 && fd_write_all(fd, str_of(hex)) && fsync(fd) == 0 &&
               (link(draft, path) == 0 || errno == EEXIST)) ||
              err_sys(err, "make the key file %s", path);
    if (fd >= 0) {
        close(fd);
        unlink(draft);
        sync_folder_of(arena, path);
    }
    return ok || err_hint(err, MAKE_A_KEY);
}

static bool read_key(const struct vault *vault, unsigned char key[KEY_BYTES], struct err *err)
{
    struct buf text = { 0 };

    if (!vault->secret && !vault->key_file)
        return err_set(err, ERR_INVALID, "ASSAY_SECRET_KEY is not set");
    buf_puts(&text, vault->secret);

    bool ok = vault->secret || file_read(vault->key_file, 4 * KIB, &text, err);
    struct str secret = str_trim(utf8_skip_bom(buf_str(&text)));
    ok = ok && (vault->secret || check_length(secret, vault->key_file, err));
    crypto_generichash(key, KEY_BYTES, (const unsigned char *)secret.ptr, secret.len, NULL, 0);
    buf_free(&text);
    return ok;
}

struct str vault_seal(const struct vault *vault, struct arena *arena, struct str name,
                      struct str plain, struct err *err)
{
    unsigned char key[KEY_BYTES];
    size_t size = plain.len + OVERHEAD;
    unsigned char *box = ARENA_NEW(arena, unsigned char, size);
    char *hex = ARENA_NEW(arena, char, 2 * size + 1);

    if (!vault->secret && vault->key_file && access(vault->key_file, F_OK) < 0 &&
        !make_key_file(arena, vault->key_file, err))
        return (struct str){ 0 };
    if (!read_key(vault, key, err)) {
        err_set(err, ERR_INVALID, "credentials cannot be stored without a key: %s", err->message);
        err_hint(err, MAKE_A_KEY);
        return (struct str){ 0 };
    }
    randombytes_buf(box, NONCE_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(
        box + NONCE_BYTES, NULL, (const unsigned char *)plain.ptr, plain.len,
        (const unsigned char *)name.ptr, name.len, NULL, box, key);
    return str_of(sodium_bin2hex(hex, 2 * size + 1, box, size));
}

struct str vault_open(const struct vault *vault, struct arena *arena, struct str name,
                      struct str sealed, struct err *err)
{
    unsigned char key[KEY_BYTES];
    size_t size = sealed.len / 2;
    unsigned char *box = ARENA_NEW(arena, unsigned char, size + 1);
    unsigned char *plain = ARENA_NEW(arena, unsigned char, size + 1);

    if (read_key(vault, key, err)) {
        if (size >= OVERHEAD &&
            sodium_hex2bin(box, size, sealed.ptr, sealed.len, NULL, NULL, NULL) == 0 &&
            crypto_aead_xchacha20poly1305_ietf_decrypt(
                plain, NULL, NULL, box + NONCE_BYTES, size - NONCE_BYTES,
                (const unsigned char *)name.ptr, name.len, box, key) == 0)
            return (struct str){ (const char *)plain, size - OVERHEAD };
        err_set(err, ERR_INVALID, "%s is not the key that it was stored under",
                vault->secret ? "ASSAY_SECRET_KEY" : vault->key_file);
    }
    err_set(err, ERR_UNAVAILABLE, "the credential of %.*s cannot be read: %s", STR_ARG(name),
            err->message);
    err_hint(err,
             "Restart with the ASSAY_SECRET_KEY or key file that it was stored under, or enter "
             "the credential again. Nothing has been lost.");
    return (struct str){ 0 };
}
