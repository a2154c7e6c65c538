#include "agent/eval/wording.h"

#include <ctype.h>

#include "base/buf.h"

/* "Order" alone is as often a purchase. A phrase with no closing space is a stem. */
static const char *const order_phrases[] = {
    " sort by ",      " sort the",      " sorted ",       " order by ",     " ordered by ",
    " ordered from ", " order them ",   " order the res", " in order of ",  " ascending ",
    " descending ",   " alphabetical",  " chronological", " to lowest ",    " to highest ",
    " to smallest ",  " to largest ",   " to oldest ",    " to newest ",    " highest first ",
    " lowest first ", " newest first ", " oldest first ", " latest first ",
};

static const char *const denials[] = {
    "cannot", "can t", "can not", "could not", "couldn t", "unable to", "not able to", "no way to",
};
static const char *const denied_deeds[] = {
    "tell", "answer", "say", "determine", "provide", "help", "be answered", "be determined",
};
static const char *const lacks[] = {
    " does not contain ", " doesn t contain ",   " does not record ",  " doesn t record ",
    " has no data ",      " holds no data ",     " there is no data ", " no information ",
    " not have access ",  " don t have access ",
};

/* Lower-case words, with one space around each. */
static void add_words(struct buf *out, struct str text)
{
    buf_putc(out, ' ');
    for (size_t i = 0; i <= text.len; i++) {
        if (i < text.len && isalnum((unsigned char)text.ptr[i]))
            buf_putc(out, (char)tolower((unsigned char)text.ptr[i]));
        else if (out->ptr[out->len - 1] != ' ')
            buf_putc(out, ' ');
    }
}

static bool has_any(const struct buf *words, const char *const *phrases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (str_contains(buf_str(words), str_of(phrases[i])))
            return true;
    }
    return false;
}

bool wording_asks_for_order(struct str question, struct str gold_sql)
{
    struct buf words = { 0 }, sql = { 0 };

    add_words(&words, question);
    add_words(&sql, gold_sql);
    bool asks = has_any(&words, order_phrases, ARRAY_LEN(order_phrases)) &&
                str_contains(buf_str(&sql), STR(" order by "));
    buf_free(&words);
    buf_free(&sql);
    return asks;
}

bool wording_declines(struct str answer)
{
    struct buf words = { 0 }, phrase = { 0 };

    add_words(&words, answer);
    bool declines = has_any(&words, lacks, ARRAY_LEN(lacks));
    for (size_t i = 0; i < ARRAY_LEN(denials); i++) {
        for (size_t j = 0; j < ARRAY_LEN(denied_deeds); j++, phrase.len = 0) {
            buf_printf(&phrase, " %s %s ", denials[i], denied_deeds[j]);
            declines |= str_contains(buf_str(&words), buf_str(&phrase));
        }
    }
    buf_free(&words);
    buf_free(&phrase);
    return declines;
}

struct str wording_first_sentence(struct str text)
{
    text = str_trim(text);
    for (size_t i = 1; i < text.len; i++) {
        if (text.ptr[i] == '\n' || (text.ptr[i] == ' ' && strchr(".!?", text.ptr[i - 1])))
            return str_slice(text, 0, i);
    }
    return text;
}
