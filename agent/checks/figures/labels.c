#include "agent/checks/figures/labels.h"

#include "agent/checks/figures/cues.h"

/* Longer cells are prose, which no one quotes whole as a name. */
#define MAX_LABEL_BYTES 200
#define MAX_LABEL_WORDS 24

struct entry {
    uint64_t key;
    struct fig_naming *namings; /* NULL if the words only start a label. */
    struct str exact;           /* Set where the label is an everyday word, like "A" or "Other". */
};

/* The answer's words, as a Bloom filter, which keeps most cells out of the index. */
struct vocabulary {
    bool *seen;
    size_t size;
};

static bool *seen_at(struct vocabulary vocabulary, uint64_t key)
{
    return &vocabulary.seen[(key >> 16) & (vocabulary.size - 1)];
}

static struct entry *find(const struct map *map, uint64_t key)
{
    return map_get(map, (struct str){ (const char *)&key, sizeof(key) });
}

static struct entry *enter(struct arena *arena, struct map *map, uint64_t key)
{
    struct entry *entry = find(map, key);

    if (!entry) {
        entry = ARENA_NEW(arena, struct entry, 1);
        entry->key = key;
        *map_at(arena, map, (struct str){ (const char *)&entry->key, sizeof(key) }) = entry;
    }
    return entry;
}

static struct fig_naming *new_naming(struct fig_sheet *sheet, long facet, struct fig_rows *rows,
                                     struct fig_naming *next)
{
    struct fig_naming *naming = ARENA_NEW(sheet->arena, struct fig_naming, 1);

    *naming = (struct fig_naming){ sheet, facet, rows, next };
    return naming;
}

void fig_naming_add(struct fig_naming **list, struct fig_sheet *sheet, long facet,
                    struct fig_rows *rows)
{
    if (rows)
        *list = new_naming(sheet, facet, rows, *list);
}

/* Sheets and their rows come in order, so the one to add to is always the newest. */
static void add_row(struct entry *entry, struct fig_sheet *sheet, size_t row, size_t column)
{
    if (!entry->namings || entry->namings->sheet != sheet) {
        struct fig_rows *first = ARENA_NEW(sheet->arena, struct fig_rows, 1);

        first->name = db_cell(sheet->evidence->rows, row, column);
        entry->namings = new_naming(sheet, (long)column, first, entry->namings);
    }

    struct fig_rows *rows = entry->namings->rows;
    if (rows->count == 0 || rows->rows[rows->count - 1] != row)
        *ARENA_PUSH(sheet->arena, rows->rows, rows->count) = (uint32_t)row;
    rows->open = rows->count > 1 && sheet->evidence->rows->cut != DB_WHOLE;
}

static void read_cell(struct fig_labels *labels, struct vocabulary vocabulary,
                      struct fig_sheet *sheet, size_t row, size_t column)
{
    struct str rest = db_cell(sheet->evidence->rows, row, column);
    struct fig_token words[MAX_LABEL_WORDS + 1];
    char initials[MAX_LABEL_WORDS + 1] = { 0 };
    size_t count = 0;
    bool all_seen = true;

    if (rest.len > MAX_LABEL_BYTES)
        return;
    while (count < MAX_LABEL_WORDS && fig_token_next(&rest, &words[count]))
        if (words[count].key && !str_is_nocase(words[count].text, "and")) {
            all_seen = all_seen && *seen_at(vocabulary, words[count].key);
            initials[count] = words[count].text.ptr[0];
            count++;
        }
    for (size_t i = 0; count > 1 && i <= count; i++) {
        uint64_t key = i < count ? words[i].key : fig_key_of(initials);

        if (*seen_at(vocabulary, key))
            add_row(enter(labels->arena, &labels->parts, key), sheet, row, column);
    }
    if (count == 0 || !all_seen)
        return;

    struct entry *entry = NULL;
    for (size_t i = 0; i < count; i++)
        entry = enter(labels->arena, &labels->whole,
                      fig_key_join(entry ? entry->key : 0, words[i].key));
    if (count == 1 &&
        (words[0].text.len == 1 ||
         fig_meaning_of(&words[0]).cues & (CUE_ARTICLE | CUE_PLACE | CUE_LINK | CUE_AND |
                                           CUE_PRONOUN | CUE_COMMON | CUE_EVERY | CUE_TOTAL)))
        entry->exact = words[0].text;
    add_row(entry, sheet, row, column);
}

void fig_labels_read(struct arena *arena, struct fig_sheet *sheets, size_t count, struct str answer,
                     struct fig_labels *labels)
{
    struct vocabulary vocabulary = { .size = 1024 };
    struct fig_token token;

    while (vocabulary.size < answer.len * 4)
        vocabulary.size *= 2;
    vocabulary.seen = ARENA_NEW(arena, bool, vocabulary.size);
    while (fig_token_next(&answer, &token))
        *seen_at(vocabulary, token.key) = true;

    *labels = (struct fig_labels){ arena };
    for (struct fig_sheet *sheet = sheets; sheet < sheets + count; sheet++)
        for (size_t row = 0; row < sheet->row_count; row++)
            for (size_t i = 0; i < sheet->column_count; i++)
                if (!sheet->columns[i].values && !sheet->columns[i].dated)
                    read_cell(labels, vocabulary, sheet, row, i);
}

/* "Product 1" is not what starts "Product 1,204". */
static bool splits_number(struct str word, struct str rest)
{
    char next = fig_byte(rest, 0);

    return fig_is_digit(word.ptr[word.len - 1]) && (next == '.' || next == ',') &&
           fig_is_digit(fig_byte(rest, 1));
}

struct fig_naming *fig_labels_match(const struct fig_labels *labels, struct str text, size_t *len)
{
    struct fig_naming *longest = NULL;
    struct str rest = text;
    struct fig_token token;
    uint64_t key = 0;

    for (size_t passed = 0; passed < 4 && fig_token_next(&rest, &token) && token.mark != '|';) {
        if (key && (!token.key || str_is_nocase(token.text, "and"))) {
            passed++;
            continue;
        }
        passed = 0;
        key = fig_key_join(key, token.key);

        const struct entry *entry = find(&labels->whole, key);
        if (!entry)
            break;
        if (entry->namings && !splits_number(token.text, rest) &&
            (!entry->exact.len || str_eq(entry->exact, token.text) ||
             (token.text.len > 2 && fig_is_capital(token.text.ptr[0])))) {
            longest = entry->namings;
            *len = text.len - rest.len;
        }
    }
    return longest;
}

struct fig_naming *fig_labels_with(const struct fig_labels *labels, uint64_t key)
{
    const struct entry *entry = find(&labels->parts, key);

    return entry ? entry->namings : NULL;
}
