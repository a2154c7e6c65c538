#include "agent/curate/privacy.h"

#include <ctype.h>

#include "base/utf8.h"
#include "catalog/sensitive.h"
#include "catalog/words.h"

#define PHONE_DIGITS 9
#define TOKEN_LEN 20

/* As a name's last word: text that could say anything, such as a setting's value, or who did it. */
static const char unpredictable[] =
    " note notes comment comments remark remarks description desc message body text content bio"
    " memo feedback answer value val data payload json url hash signature by owner author manager"
    " assignee contact customer user employee person recipient sender ";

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

static bool describes_people(const struct schema_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (sensitive_looks_personal(table->name, table->columns[i].name))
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
                        !sensitive_looks_personal(rows_are, column->name) &&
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
