#include "agent/curate/privacy.h"

#include <ctype.h>

#include "base/utf8.h"
#include "catalog/sensitive.h"
#include "catalog/words.h"

#define PHONE_DIGITS 9
#define TOKEN_LEN 20
#define LONGEST_LABEL 40

/* As a name's last word: text that could say anything, such as a setting's value, or who did it. */
static const char unpredictable[] =
    " note notes comment comments remark remarks description desc message body text content bio"
    " memo feedback answer value val data payload json url hash signature by ";

static bool in_identifier(unsigned char c)
{
    return isalnum(c) || c == '_';
}

bool privacy_mentions_secret(struct str sql)
{
    for (size_t start = 0, end; start < sql.len; start = end + 1) {
        for (end = start; end < sql.len && in_identifier(sql.ptr[end]);)
            end++;
        if (end > start && sensitive_looks_secret(str_slice(sql, start, end)))
            return true;
    }
    return false;
}

/* As in a warehouse's client_key. An integer is too short to be a key of the other kind. */
static bool is_surrogate_key(const struct schema_column *column)
{
    struct words words = words_split(column->name);

    return column->class == SCHEMA_INTEGER && words.count > 1 &&
           str_in_list_nocase(" key ", words.items[words.count - 1]) &&
           str_in_list_nocase(" session client consumer app license licence master webhook ",
                              words.items[words.count - 2]);
}

bool privacy_hides_column(const struct schema_table *table, const struct schema_column *column)
{
    return (sensitive_looks_secret(column->name) ||
            sensitive_table_makes_secret(table->name, column->name)) &&
           column->class != SCHEMA_DATE && !str_in_list_nocase(" bool boolean ", column->type) &&
           !is_surrogate_key(column);
}

/* Where names are initials or pinyin, a short comment is the real name. */
static bool looks_personal(struct str table, const struct schema_column *column)
{
    return sensitive_looks_personal(table, column->name) ||
           (column->comment.len <= LONGEST_LABEL &&
            (sensitive_looks_personal(table, column->comment) ||
             sensitive_looks_secret(column->comment)));
}

static bool describes_people(const struct schema_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (looks_personal(table->name, &table->columns[i]))
            return true;
    }
    return false;
}

void privacy_restrict_sampling(struct survey *survey, const struct schema_table *table)
{
    struct str rows_are = describes_people(table) ? STR("people") : table->name;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];
        struct survey_column *notes = survey_column(survey, column);

        notes->wanted = notes->wanted && !notes->hidden && !sensitive_looks_secret(column->name) &&
                        !looks_personal(rows_are, column) &&
                        !words_last_is(column->name, unpredictable);
    }
}

bool privacy_forbids_value(struct str value)
{
    size_t digits = 0, letters = 0, spaces = 0, dots = 0, colons = 0;
    struct str before, after;

    if (!utf8_valid(value) || (str_cut(value, '@', &before, &after) && before.len && after.len))
        return true;
    for (size_t i = 0; i < value.len; i++) {
        unsigned char c = value.ptr[i];

        digits += isdigit(c) != 0;
        letters += isalpha(c) || c >= 0x80;
        spaces += c == ' ';
        dots += c == '.';
        colons += c == ':';
    }
    bool is_long_number = !letters && !colons && digits >= PHONE_DIGITS;
    bool is_ip_address = dots == 3 && digits + dots == value.len;
    bool is_token = value.len >= TOKEN_LEN && !spaces && letters > 2 && digits > 2;
    return is_long_number || is_ip_address || is_token;
}
