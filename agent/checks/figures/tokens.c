#include "agent/checks/figures/tokens.h"

#include "base/utf8.h"

#define HASH_START 0xCBF29CE484222325
#define HASH_PRIME 0x100000001B3
/* From here on, scripts have no spaces, so each character is a word. */
#define FIRST_IDEOGRAPH 0x3040

/* An invalid byte is read as a mark of no meaning. */
static size_t decode(struct str text, uint32_t *code)
{
    const unsigned char *bytes = (const unsigned char *)text.ptr;

    *code = bytes[0];
    if (*code < 0x80)
        return 1;

    size_t len = utf8_char_len(text);
    if (len == 0) {
        *code = 0xBF;
        return 1;
    }
    *code &= 0xFFU >> (len + 1);
    for (size_t i = 1; i < len; i++)
        *code = *code << 6 | (bytes[i] & 0x3FU);
    return len;
}

static bool is_space(uint32_t code)
{
    return code <= ' ' || code == 0xA0 || (code >= 0x2000 && code <= 0x200B) || code == 0x202F;
}

static bool is_in_word(uint32_t code)
{
    if (code < 0x80)
        return fig_is_letter((char)code) || fig_is_digit((char)code);
    if (code < 0x2000)
        return code >= 0xC0 && code != 0xD7 && code != 0xF7;
    return code >= FIRST_IDEOGRAPH && code < 0xFE00;
}

static uint32_t fold(uint32_t code)
{
    static const char unaccented[] = "aaaaaaeceeeeiiiidnooooo ouuuuyts"
                                     "aaaaaaeceeeeiiiidnooooo ouuuuyty";

    if (code < 0x80)
        return code | 0x20;
    if (code < 0x100)
        return (uint32_t)unaccented[code - 0xC0];
    if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17E))
        return code + (code & 1);
    if (code < 0x178)
        return code | 1;
    if ((code >= 0x391 && code <= 0x3A9) || (code >= 0x410 && code <= 0x42F))
        return code + 0x20;
    return code;
}

static uint32_t plain_mark(uint32_t code)
{
    if ((code >= 0x2010 && code <= 0x2013) || code == 0x2212)
        return '-';
    if (code == 0x2019)
        return '\'';
    if (code == 0x3001)
        return ',';
    /* Full-width punctuation. */
    return code > 0xFF00 && code < 0xFF20 ? code - 0xFF00 + ' ' : code;
}

/* How many last letters to drop, so that "city" and "cities" agree, as "order" and "orders" do. */
static size_t ending_len(struct str word)
{
    if (word.len < 4)
        return 0;
    if (word.len > 4 && str_is_nocase(str_from(word, word.len - 3), "ies"))
        return 3;

    int last = word.ptr[word.len - 1] | 0x20;
    return last == 's' || last == 'y';
}

static void read_word(struct str text, struct fig_token *token)
{
    uint64_t hashes[4] = { HASH_START };
    size_t at = 0, count = 0;
    uint32_t code;

    while (at < text.len) {
        size_t len = decode(str_from(text, at), &code);

        if (!is_in_word(code) || (code >= FIRST_IDEOGRAPH && at))
            break;
        hashes[(count + 1) % 4] = (hashes[count % 4] ^ fold(code)) * HASH_PRIME;
        count++;
        at += len;
        if (code >= FIRST_IDEOGRAPH)
            break;
    }
    token->text = str_slice(text, 0, at);
    token->word = hashes[count % 4];
    token->key = hashes[(count - ending_len(token->text)) % 4];
}

bool fig_token_next(struct str *rest, struct fig_token *token)
{
    *token = (struct fig_token){ 0 };
    while (rest->len && !token->text.len) {
        uint32_t code;
        size_t len = decode(*rest, &code);

        if (is_in_word(code)) {
            read_word(*rest, token);
            len = token->text.len;
        } else if (is_space(code)) {
            token->spaced = true;
        } else if (code != '*' && code != '_' && code != '\\') {
            token->text = str_slice(*rest, 0, len);
            token->mark = plain_mark(code);
        }
        *rest = str_from(*rest, len);
    }
    return token->text.len > 0;
}

size_t fig_space_len(struct str text)
{
    uint32_t code = 'x';
    size_t len = text.len ? decode(text, &code) : 0;

    return is_space(code) && code >= ' ' ? len : 0;
}

uint64_t fig_key_of(const char *word)
{
    struct fig_token token;

    read_word(str_of(word), &token);
    return token.key;
}
