#include "agent/checks/figures/dates.h"

#include "agent/checks/figures/cues.h"

/* Each take_ function moves past what it reads, and stays put if it fails. */

static bool take(struct str *rest, const char *text)
{
    size_t len = strlen(text);

    if (!str_is_nocase(str_slice(*rest, 0, len), text))
        return false;
    *rest = str_from(*rest, len);
    return true;
}

static bool take_space(struct str *rest)
{
    size_t len = fig_space_len(*rest);

    *rest = str_from(*rest, len);
    return len > 0;
}

static bool take_number(struct str *rest, size_t least_digits, size_t most_digits, int *value)
{
    size_t len = 0;
    int read = 0;

    for (; len <= most_digits && fig_is_digit(fig_byte(*rest, len)); len++)
        read = read * 10 + rest->ptr[len] - '0';
    if (len < least_digits || len > most_digits)
        return false;
    *value = read;
    *rest = str_from(*rest, len);
    return true;
}

/* Whether digits that end here are the start of an amount. */
static bool goes_on(struct str rest)
{
    char next = fig_byte(rest, 0);

    return fig_is_letter(next) || next == '%' ||
           ((next == '.' || next == ',') && fig_is_digit(fig_byte(rest, 1)));
}

static bool take_year(struct str *rest, struct fig_date *date)
{
    struct str at = *rest;
    int year;

    take(&at, ",");
    if (take_space(&at))
        (void)(take(&at, "of ") || take(&at, "de "));
    else
        (void)(take(&at, "-") || take(&at, "/"));
    if ((take(&at, "'") || take(&at, "’")) && take_number(&at, 2, 2, &year))
        year += 2000;
    else if (!take_number(&at, 4, 4, &year))
        return false;
    if (!fig_is_year(year) || goes_on(at))
        return false;
    date->year = (short)year;
    *rest = at;
    return true;
}

static bool take_day(struct str *rest, struct fig_date *date)
{
    struct str at = *rest;
    int day, until;

    if (!take_number(&at, 1, 2, &day) || day < 1 || day > 31)
        return false;
    (void)(take(&at, "st") || take(&at, "nd") || take(&at, "rd") || take(&at, "th") ||
           take(&at, "er"));

    /* A run of days, "March 1–15", is taken as its month. */
    struct str run = at;
    if ((take(&run, "–") || take(&run, "-")) && take_number(&run, 1, 2, &until) && !goes_on(run)) {
        at = run;
        day = 0;
    }
    if (goes_on(at))
        return false;
    date->day = (unsigned char)day;
    *rest = at;
    return true;
}

static bool take_month(struct str *rest, struct fig_date *date)
{
    struct str at = *rest;
    struct fig_token token;

    if (!fig_token_next(&at, &token) || token.text.ptr != rest->ptr)
        return false;

    unsigned char month = fig_meaning_of(&token).month;
    bool short_form = token.text.len <= 3 || str_starts(*rest, STR("Sept."));
    if (!month ||
        (!fig_is_capital(fig_byte(*rest, 0)) && short_form && !str_starts(*rest, STR("mai"))))
        return false;
    if (short_form && month != 5 && fig_byte(at, 0) == '.' && fig_is_digit(fig_byte(at, 2)))
        take(&at, ".");
    date->first_month = date->last_month = month;
    *rest = at;
    return true;
}

/* Q3, H1, "third quarter". */
static bool take_part_of_year(struct str *rest, struct fig_date *date)
{
    static const char *const ordinals[] = { "first ", "second ", "third ", "fourth " };
    struct str at = *rest;
    int part = 0, months = 0;

    for (int i = 0; !part && i < 4; i++)
        part = take(&at, ordinals[i]) ? i + 1 : 0;
    if (part)
        months = take(&at, "quarter") ? 3 : take(&at, "half") ? 6 : 0;
    else
        months = take(&at, "Q") ? 3 : take(&at, "H") ? 6 : 0;
    if (!months || (!part && !take_number(&at, 1, 1, &part)))
        return false;
    if (part < 1 || part * months > 12 || goes_on(at))
        return false;
    date->last_month = (unsigned char)(part * months);
    date->first_month = (unsigned char)(date->last_month - months + 1);
    *rest = at;
    return true;
}

static bool set_numbers(struct fig_date *date, int year, int month, int day)
{
    *date = (struct fig_date){ (short)year, (unsigned char)month, (unsigned char)month,
                               (unsigned char)day };
    return month >= 1 && month <= 12 && day <= 31;
}

/* 2026-03, 2026-03-01T10:00, 2026-Q1. */
static bool take_year_first(struct str *rest, struct fig_date *date)
{
    int year, month, day = 0;

    if (!take_number(rest, 4, 4, &year) || year < 1000)
        return false;
    date->year = (short)year;

    bool joined = take(rest, "-") || take(rest, "/") || take(rest, "‑");
    if ((joined || take_space(rest)) && take_part_of_year(rest, date))
        return fig_is_year(year);
    if (!joined || !take_number(rest, 1, 2, &month))
        return false;

    struct str at = *rest;
    if ((take(&at, "-") || take(&at, "/") || take(&at, "‑")) && take_number(&at, 1, 2, &day)) {
        *rest = at;
        if ((take(&at, "T") || take(&at, " ")) && fig_time_len(at))
            *rest = str_from(at, fig_time_len(at));
    }
    return set_numbers(date, year, month, day) && (day || fig_is_year(year));
}

/* 3/14/2026, 14.03.2026, 03/2026. */
static bool take_year_last(struct str *rest, struct fig_date *date)
{
    int first, second, year;

    if (!take_number(rest, 1, 2, &first))
        return false;

    char separator[2] = { fig_byte(*rest, 0) };
    if (!separator[0] || !strchr("/.-", separator[0]) || !take(rest, separator))
        return false;
    if (separator[0] == '/' && take_number(rest, 4, 4, &year))
        return fig_is_year(year) && set_numbers(date, year, first, 0);
    if (!take_number(rest, 1, 2, &second) || !take(rest, separator) ||
        !take_number(rest, 2, 4, &year))
        return false;
    year += year < 100 ? 2000 : 0;
    if (!set_numbers(date, year, first, second))
        return set_numbers(date, year, second, first);
    date->either_order = true;
    return true;
}

static bool take_day_first(struct str *rest, struct fig_date *date)
{
    if (!take_day(rest, date))
        return false;
    take(rest, ".");
    if (!take_space(rest) && !take(rest, "-"))
        return false;
    (void)(take(rest, "of ") || take(rest, "de "));
    if (!take_month(rest, date))
        return false;

    /* In "sold 20 March 3", the day comes after. */
    struct str at = *rest;
    struct fig_date later;
    return take_year(rest, date) || !take_space(&at) || !take_day(&at, &later);
}

static bool take_month_first(struct str *rest, struct fig_date *date)
{
    bool month = take_month(rest, date);

    if (!month && !take_part_of_year(rest, date))
        return false;

    struct str at = *rest;
    if (!take_year(rest, date) && month && take_space(&at) && take_day(&at, date)) {
        *rest = at;
        take_year(rest, date);
    }
    return true;
}

size_t fig_date_read(struct str text, struct fig_date *date)
{
    static bool (*const forms[])(struct str *,
                                 struct fig_date *) = { take_month_first, take_year_first,
                                                        take_year_last, take_day_first };
    bool digit = fig_is_digit(fig_byte(text, 0));

    for (size_t i = digit; i < (digit ? ARRAY_LEN(forms) : 1); i++) {
        struct str rest = text;

        *date = (struct fig_date){ 0 };
        if (forms[i](&rest, date))
            return text.len - rest.len;
    }
    *date = (struct fig_date){ 0 };
    return 0;
}

size_t fig_time_len(struct str text)
{
    struct str rest = text;
    bool minutes = false;
    int value;

    if (!take_number(&rest, 1, 2, &value))
        return 0;
    for (struct str at = rest; take(&at, ":") && take_number(&at, 2, 2, &value); rest = at)
        minutes = true;

    struct str at = rest;
    take_space(&at);
    if ((take(&at, "am") || take(&at, "pm") || take(&at, "a.m") || take(&at, "p.m")) &&
        !goes_on(at))
        return text.len - at.len;
    return minutes ? text.len - rest.len : 0;
}

bool fig_date_covers(struct fig_date written, struct fig_date cell)
{
    bool years = written.year && cell.year, months = written.first_month && cell.first_month;

    if ((years && written.year != cell.year) || (!months && (!years || written.first_month)))
        return false;
    if (!months)
        return true;
    if (written.either_order && written.day == cell.first_month && written.first_month == cell.day)
        return true;
    return written.first_month <= cell.last_month && cell.first_month <= written.last_month &&
           (!written.day || !cell.day || written.day == cell.day);
}
