/* Reads a sentence's items, from left to right. */
#include "agent/checks/figures/prose.h"

/* A longer sentence is read in pieces, which keeps the work on each figure bounded. */
#define MAX_ITEMS 120
#define MAX_ROW_ITEMS 400
#define MAX_CODE_BYTES 2000

struct scan {
    struct fig_reader *reader;
    struct fig_sentence *sentence;
    const char *code_end; /* Where the code span that is open ends. */
};

bool fig_item_is(const struct fig_item *item, const char *list)
{
    struct str text = item->token.text;
    char lower[16];

    if (!item->token.key || text.len > sizeof(lower))
        return false;
    for (size_t i = 0; i < text.len; i++)
        lower[i] = (char)(text.ptr[i] | (fig_is_capital(text.ptr[i]) ? 0x20 : 0));
    return str_in_list(list, (struct str){ lower, text.len });
}

struct fig_sentence fig_cell_of(const struct fig_sentence *row, unsigned cell)
{
    struct fig_sentence part = { 0 };

    for (size_t i = 0; row && i < row->count && row->items[i].cell <= cell; i++)
        if (row->items[i].cell == cell && row->items[i].token.mark != '|') {
            part.items = part.count++ ? part.items : &row->items[i];
            part.cues |= row->items[i].cues;
        }
    return part;
}

static const struct fig_item *back(const struct scan *scan, size_t steps)
{
    return fig_item_at(scan->sentence, scan->sentence->count - steps);
}

static size_t span_until(struct str text, const char *stops)
{
    size_t len = 0;

    while (len < text.len && !strchr(stops, text.ptr[len]))
        len++;
    return len;
}

/* The length of what starts here and holds no figures: an address, a link's target, a tag. */
static size_t opaque_len(struct str text)
{
    char first = text.ptr[0], second = fig_byte(text, 1);

    if (first == 'h' && (str_starts(text, STR("http://")) || str_starts(text, STR("https://"))))
        return span_until(text, " \n|)");
    if (first == ']' && second == '(')
        return span_until(text, ")\n") + 1;
    if (first == '[' && second == '^')
        return span_until(text, "] ") + 1;
    if (first == '&' && second == '#')
        return span_until(text, "; ");
    return 0;
}

/* The length of digits joined like a telephone number's or a serial's: 555-123-4567. */
static size_t serial_len(struct str text)
{
    size_t len = 0, joints = 0;

    for (; fig_is_digit(fig_byte(text, len)) || fig_byte(text, len) == '-'; len++)
        joints += text.ptr[len] == '-' && fig_is_digit(fig_byte(text, len + 1));
    return joints >= 2 ? len : 0;
}

/* Whether digits here are the tail of something else: A-1042, v1.2, #7, user_12. */
static bool is_tail(const struct scan *scan, const struct fig_token *token)
{
    const struct fig_item *joint = back(scan, 1), *head = back(scan, 2);
    uint32_t mark = joint->token.mark;

    if (token->spaced || !joint->token.text.len)
        return false;
    if (joint->token.key)
        return token->text.ptr[-1] == '_';
    if (joint->token.spaced || !head->token.key || head->numeral || head->cues & CUE_FIRST)
        return false;
    return mark == '.' || mark == '/' || mark == '@' || (mark == '-' && joint->token.text.len == 1);
}

static size_t read_numeral(struct scan *scan, struct str text, struct fig_item *item)
{
    const struct fig_item *before = back(scan, 1);
    uint32_t mark = item->token.mark;
    struct fig_numeral numeral;

    /* Between two things, a dash joins them and a point ends one. */
    if ((mark == '-' || mark == '.' || mark == '+') && !item->token.spaced && before->token.key)
        return 0;
    /* "Customer 42 530" is two numbers, though "42 530" may be one. */
    if (!mark && (before->token.mark == '#' || before->cues & CUE_NUMBERED) &&
        fig_is_digit(fig_byte(text, span_until(str_slice(text, 0, 4), " ") + 1)))
        text = str_slice(text, 0, span_until(str_slice(text, 0, 40), " "));
    if (text.ptr < scan->code_end || !fig_numeral_read(text, &numeral) ||
        (!mark && is_tail(scan, &item->token)))
        return 0;
    item->numeral = ARENA_NEW(scan->reader->arena, struct fig_numeral, 1);
    *item->numeral = numeral;
    return numeral.text.len;
}

static size_t read_date(struct scan *scan, struct str text, struct fig_item *item)
{
    struct fig_date date;
    size_t len = fig_date_read(text, &date);

    /* "1. September" is a German date, but not in "The gap is 1. September was worse". */
    if (back(scan, 1)->cues & (CUE_LINK | CUE_PLACE) && fig_is_digit(text.ptr[0]) &&
        str_contains(str_slice(text, 0, 4), STR(". ")))
        len = 0;
    item->dated = len > 0;
    for (size_t i = 0; len && i < scan->reader->sheet_count; i++) {
        struct fig_sheet *sheet = &scan->reader->sheets[i];

        if (sheet->date_count)
            fig_naming_add(&item->namings, sheet, FIG_BY_DATE,
                           fig_rows_dated(sheet, date, str_slice(text, 0, len)));
    }
    return len;
}

bool fig_names_column(const struct fig_reader *reader, uint64_t key)
{
    for (size_t i = 0; i < reader->sheet_count; i++)
        for (size_t k = 0; k < reader->sheets[i].column_count; k++)
            if (fig_column_has_word(&reader->sheets[i].columns[k], key))
                return true;
    return false;
}

/* "Ada" for "Ada Lovelace", "UK" for "United Kingdom". */
static void read_part_of_label(struct scan *scan, struct fig_item *item)
{
    struct str word = item->token.text;
    bool capital = fig_is_capital(word.ptr[0]);
    bool initials = capital && fig_is_capital(fig_byte(word, 1));

    if (fig_is_digit(word.ptr[0]) || (!initials && (item->cues || word.len < 3)))
        return;
    item->namings = fig_labels_with(&scan->reader->labels, item->token.key);
    if (item->namings && fig_names_column(scan->reader, item->token.key))
        item->namings = NULL;
    item->vague = !capital || scan->sentence->count == 0;
}

/* Gives the length of the item that starts the text, whose first token is read. */
static size_t read_item(struct scan *scan, struct str text, struct fig_item *item)
{
    struct fig_meaning meaning = fig_meaning_of(&item->token);
    bool digit = fig_is_digit(text.ptr[0]);
    size_t len = 0, label_len = 0;
    struct fig_naming *label =
        item->token.key ? fig_labels_match(&scan->reader->labels, text, &label_len) : NULL;

    if (digit || meaning.month || meaning.cues & (CUE_FIRST | CUE_ANOTHER) ||
        fig_is_digit(fig_byte(text, 1)))
        len = read_date(scan, text, item);
    if (!len && digit)
        len = max_size(fig_time_len(text), serial_len(text));
    if (!len && (digit || item->token.mark))
        len = read_numeral(scan, text, item);
    if (label && label_len >= len &&
        !(item->numeral && label_len == item->token.text.len &&
          item->numeral->text.len > label_len)) {
        *item = (struct fig_item){ item->token, .namings = label };
        /* A label like "Total" or "High" may also be meant as the word, or as a column. */
        bool one_word = label_len == item->token.text.len;

        item->cues = one_word ? meaning.cues & ~CUE_NUMBERED : 0;
        item->vague = !fig_is_capital(text.ptr[0]) &&
                      (item->cues || (one_word && fig_names_column(scan->reader, item->token.key)));
        if (!item->vague && scan->sentence->count > 0)
            item->cues &= CUE_TOTAL | CUE_WHOLE;
        return label_len;
    }
    if (len) {
        item->token.key = item->token.key ? item->token.key : 1;
        item->token.mark = 0;
        return len;
    }
    item->cues = meaning.cues;
    /* The "low" of a column called daily_low picks no row. */
    if (item->cues & CUE_EXTREME && fig_names_column(scan->reader, item->token.key))
        item->cues &= ~CUE_EXTREME;
    if (item->token.key)
        read_part_of_label(scan, item);
    return item->token.text.len;
}

static bool ends_sentence(const struct scan *scan, struct str after)
{
    uint32_t mark = back(scan, 1)->token.mark;
    const struct fig_item *word = back(scan, 2);
    struct fig_token next;

    if (mark != '.' && mark != '!' && mark != '?')
        return mark == U'。';
    if (!fig_token_next(&after, &next))
        return true;

    /* A sentence may start with a label in lower case, but "Inc. has" goes on. */
    bool lower = next.text.ptr[0] >= 'a' && next.text.ptr[0] <= 'z';
    bool shortened =
        !word->numeral &&
        (word->token.text.len <= 4 ||
         (word->namings &&
          str_contains(str_from(word->token.text, word->token.text.len - 5), STR(" "))));
    return next.spaced && !(word->cues & CUE_SHORTENED) && !(lower && shortened);
}

static bool starts_clause(const struct fig_item *item)
{
    uint32_t mark = item->token.mark;

    return item->cues & (CUE_AND | CUE_BUT | CUE_VERSUS) || mark == ',' || mark == ';' ||
           mark == '|' || mark == FIG_LONG_DASH;
}

void fig_sentence_read(struct fig_reader *reader, struct str *rest, bool table_row,
                       struct fig_sentence *sentence)
{
    struct fig_item items[MAX_ROW_ITEMS];
    struct scan scan = { reader, sentence, rest->ptr };
    unsigned clause = 0, cell = 0;
    struct fig_token token;

    sentence->items = items;
    while (sentence->count < (table_row ? MAX_ROW_ITEMS : MAX_ITEMS) &&
           fig_token_next(rest, &token)) {
        struct str text = { token.text.ptr, token.text.len + rest->len };
        struct fig_item item = { token };
        size_t len = opaque_len(text);

        if (token.mark == '`' && text.ptr >= scan.code_end) {
            const char *end = memchr(rest->ptr, '`', min_size(rest->len, MAX_CODE_BYTES));

            scan.code_end = end ? end + 1 : scan.code_end;
        }
        if (len || token.mark == '`' || token.mark == '[' || token.mark == '"') {
            *rest = str_from(text, max_size(len, token.text.len));
            continue;
        }
        len = read_item(&scan, text, &item);
        item.token.text.len = len;
        *rest = str_from(text, len);
        if (token.mark == '|' && sentence->count && text.ptr[-1] == '\\')
            item.token.mark = '/';
        /* "Higher than Porto" opens a clause, and "more than 100" does not. */
        if (item.numeral && fig_item_is(back(&scan, 1), " than "))
            items[sentence->count - 1].clause = --clause;
        item.clause = clause += starts_clause(&item);
        item.cell = cell += table_row && item.token.mark == '|';
        sentence->cues |= item.cues;
        items[sentence->count++] = item;
        if (!table_row && rest->ptr >= scan.code_end && ends_sentence(&scan, *rest))
            break;
    }
    sentence->items = ARENA_NEW(reader->arena, struct fig_item, sentence->count);
    if (sentence->count)
        memcpy(sentence->items, items, sentence->count * sizeof(*items));
}
