/* The verdicts here are model-labelled. */
#include <stdlib.h>

#include "agent/checks/figures.h"
#include "base/buf.h"
#include "tests/unit/test.h"

static const char cities[] = "city|orders|sales|margin\n"
                             "Lyon|1204|98450.75|0.312\n"
                             "Porto|860|61200.00|0.275\n"
                             "Graz|415|30119.25|0.198";
static const char months[] = "month|revenue\n2025-03|7100\n2026-01-01|8210\n2026-02-01|9040\n"
                             "2026-03-01|11375\n2026-04-01|10466";

static struct arena arena;
static struct figure_evidence evidence[4];
static size_t evidence_count;
static const char *question;
static struct figure *figures;
static int mistakes;

static int forget(void **state __attribute__((unused)))
{
    arena_free(&arena);
    evidence_count = 0;
    question = NULL;

    int made = mistakes;
    mistakes = 0;
    return made;
}

/* The first line names the columns, and an empty cell is NULL. */
static struct db_rows *add_result(const char *sql, const char *table)
{
    struct db_rows *rows = ARENA_NEW(&arena, struct db_rows, 1);
    struct str rest = str_of(table), line, cell;
    size_t cell_count = 0;

    str_next(&rest, '\n', &line);
    while (str_next(&line, '|', &cell))
        *ARENA_PUSH(&arena, rows->columns, rows->column_count) =
            (struct db_column){ arena_copy(&arena, cell), .kind = DB_KIND_NUMBER };
    for (; str_next(&rest, '\n', &line); rows->row_count++)
        for (size_t i = 0; i < rows->column_count; i++) {
            str_cut(line, '|', &cell, &line);
            cell = cell.len ? arena_copy(&arena, cell) : (struct str){ 0 };
            *ARENA_PUSH(&arena, rows->cells, cell_count) = cell;
            if (cell.len &&
                (strspn(cell.ptr, "-.0123456789") < cell.len || strchr(cell.ptr + 1, '-')))
                rows->columns[i].kind = DB_KIND_TEXT;
        }
    evidence[evidence_count] =
        (struct figure_evidence){ (unsigned)evidence_count + 1, str_of(sql), rows };
    evidence_count++;
    return rows;
}

static size_t check(struct str answer)
{
    return figures_check(&arena, answer, str_of(question), evidence, evidence_count, &figures);
}

/* In the answer, {braces} mark each supported figure and {!braces} each unsupported one. */
static void expect(const char *marked)
{
    struct buf plain = { 0 }, judged = { 0 };
    size_t done = 0;

    for (const char *at = marked; *at; at++)
        if (*at != '{' && *at != '}' && !(*at == '!' && at > marked && at[-1] == '{'))
            buf_putc(&plain, *at);

    struct str answer = arena_copy(&arena, buf_str(&plain));
    size_t count = check(answer);
    for (size_t i = 0; i < count; i++) {
        buf_printf(&judged, "%.*s{%s%.*s}", STR_ARG(str_slice(answer, done, figures[i].offset)),
                   figures[i].supported ? "" : "!", STR_ARG(figures[i].text));
        done = figures[i].offset + figures[i].text.len;
    }
    buf_add(&judged, str_from(answer, done));
    if (!str_is(buf_str(&judged), marked)) {
        print_error("expected %s\n     got %s\n", marked, buf_cstr(&judged));
        for (size_t i = 0; i < count; i++)
            print_error("         %.*s: %.*s\n", STR_ARG(figures[i].text), STR_ARG(figures[i].how));
        mistakes++;
    }
    buf_free(&plain);
    buf_free(&judged);
}

TEST(traces_cells_and_derivations)
{
    add_result("", cities);
    expect("Lyon sold about {€98.5K}.");
    expect("Lyon erzielte {98.450,75 €}.");
    expect("Porto's margin is {27.5%}.");
    expect("The {3} cities took {2,479} orders.");
    expect("Lyon took {344} more orders than Porto, {40%} more.");
    expect("Lyon has {52%} of sales.");
    expect("Porto makes up {32%}. The orders add up to {!1,204}.");
    expect("Graz sold {!€61,200}.");
    expect("Lyon sold {!€94,850.75}.");
    expect("Lyon sold {!€98.5M}.");
    expect("Porto took {!789} more orders than Graz.");
    expect("In Q3 2026, see order A-1042.");
    expect("Porto took {29%} fewer orders than Lyon, not {!40%} fewer.");
    expect("Lyon's margin is {3.7 percentage points} above Porto's.");
    expect("Lyon took {2.9x} as many orders as Graz, at {€81.77} per order.");
    expect("On average a city took {826} orders. The median is {860}.");
    expect("Lyon and Porto together sold {€159,651}, or {84%}. The rest sold {€30,119}.");
    expect("The top {2} cities account for {83%} of orders.");
    expect("{2} cities took more than {500} orders.");
}

TEST(says_where_and_why)
{
    add_result("", months);
    add_result("", cities);
    expect("Porto's margin is {27.5%}, and Graz sold {€30K}.");
    assert_int_equal(figures[0].result, 2);
    assert_int_equal(figures[0].row, 1);
    assert_int_equal(figures[0].column, 3);
    assert_str(figures[0].how, "a cell");
    assert_str(figures[1].how, "a cell, rounded");
    expect("Sales came to {€189,770}.");
    assert_str(figures[0].how, "the total of sales");
    assert_int_equal(figures[0].row, -1);
    expect("Lyon took {344} more orders than Porto.");
    assert_str(figures[0].how, "Lyon less Porto, in orders");
    expect("Lyon sold {!€94,850.75}.");
    assert_str(figures[0].how, "not found in the results; sales for Lyon is 98450.75");
    expect("Graz sold {!€61,200}.");
    assert_str(figures[0].how, "that is the cell for Porto; sales for Graz is 30119.25");
    assert_int_equal(figures[0].row, 2);
    expect("There are {!55} warehouses.");
    assert_str(figures[0].how, "not found in the results");
    assert_int_equal(figures[0].result, 0);
}

TEST(reads_numbers_as_people_write_them)
{
    add_result("", "name|amount\nAlpha|1234567.8\nBeta|-420.5\nGamma|1500000");
    expect("Alpha: {1,234,567.80}, {1.234.567,8}, {12,34,568}, {1'234'567.80}, {1 234 568 €}, "
           "{1\u202F234\u202F567,80}, {$1.2M}, {1.23 million}, {1,2 Mio}, {12.3 lakh}, {1,235K}.");
    expect("Alpha: {!1.3M}, {!1.2B}, {!1,234,567.90}, {!123,457}.");
    expect("Alpha is over {1.2M}, nearly {1.25M}, about {1,200,000}; not over {!1.3M}.");
    expect("Beta is {-420.5}, or {−$420.50}, a loss of {421}; never {!+420.5}.");
    expect("Gamma is {!-1.5M}.");
    expect("Alpha and Gamma sold {$1.2}–{1.5M}.");
}

TEST(passes_over_what_is_no_figure)
{
    add_result("", "product|units\nProduct 12|70\nProduct 1|1204\n501 Jeans|33");
    expect("On 14 March 2026, 2026-03-14, 3/14/26 and Mar 3rd at 14:30 or 3 pm, in 2025/26.");
    expect("1. The 2nd of v1.2.3, invoice #77, SKU-9, `LIMIT 99`, [it](https://a.b/42).");
    expect("```sql\nSELECT 42\n```\nCall 555-123-4567 about user_17.");
    expect("Product 12 sold {70}, 501 Jeans {33}, and Product 1 {1,204}.");
    expect("Shall I look at the last 90 days?");
}

TEST(holds_figures_to_the_rows_named)
{
    add_result("", cities);
    expect("LYON took {1,204} orders, porto {860} and Graz {415}.");
    expect("Lyon took {!860} orders and Porto {!1,204}.");
    expect("There were {!860} orders in Lyon and {!1,204} in Porto.");
    expect("Lyon and Porto took {1,204} and {860} orders respectively.");
    expect("Lyon and Porto took {!860} and {!1,204} orders respectively.");
    expect("With {!860} orders, Lyon leads.");
    expect("Lyon beat Porto with {1,204} orders.");
    expect("Lyon leads. It took {!860} orders. Its margin is {31.2%}.");
    expect("Lyon leads with {1,204} orders, while the runner-up has {860}.");
    expect("Lyon had {!98,451} orders.");
    expect("### Porto\n- Orders: {860}\n- Sales: {!€30,119}");
    expect("### Porto\nWith {1,204} orders, Lyon leads.");
    expect("The highest margin is {!27.5%}.");
}

TEST(holds_each_to_every_row)
{
    add_result("", cities);
    expect("Each city sold {!61,200}.");
    assert_str(figures[0].how, "not found in the results; the average of sales is 63256.67");
    expect("Porto came second. Every city took {!860} orders.");
    expect("Each city sold {!189,770}.");
    expect("Lyon and Porto both took {!860} orders.");
    expect("Every city sold over {30,000}. Each city sold between {30,119} and {98,451}.");
    expect("Each city took {826} orders on average. Each beat Graz's {415}.");
    expect("Each market sold {!61,200}.");
    expect("Each of the cities sold {!61,200}.");
    expect("Each market took {826} orders.");
    expect("Porto came second. Each sale there had a margin of {27.5%}.");
    expect("Lyon, Porto and Graz all sold {!61,200}.");
    expect("Lyon, Porto and Graz all add up to {189,770}.");
    add_result("", "metric|value\nAOV|81.77\nUsers|300");
    expect("Each purchase is worth {81.77}.");
    add_result("", "store|staff\nNorth|17\nSouth|17\nWest|23");
    expect("North and South each have {17} staff, but each store has {!23}.");
    add_result("", "team|players\nRed|11\nBlue|11");
    expect("Each team has {11} players.");
    expect("Each side has {11} players.");
    expect("Red and Blue all have {11} players.");
}

TEST(pairs_names_with_figures_in_order)
{
    add_result("", cities);
    expect("Lyon beat Porto on orders ({1,204} vs. {860}), a gap of {344}.");
    expect("Lyon beat Porto on orders ({1,204} vs. {!415}).");
    expect("Compared with Porto, Lyon is ahead ({1,204} vs {860}).");
    expect("Porto is well behind Lyon: {1,204} vs {860}.");
    expect("Lyon, Porto and Graz took {1,204}, {!415} and {!860}.");
    expect("Lyon and Porto took {2,064}, {83%} of all orders.");
    expect("Lyon et Porto affichent respectivement {!860} et {!1204}.");

    add_result("", "country|channel|visits\nPeru|web|731\nPeru|app|212\nChad|web|548\nChad|app|97");
    expect("It was {731} and {97} for Peru (web) and Chad (app).");
    expect("It was {!212} and {!548} for Peru (web) and Chad (app).");
}

TEST(keeps_to_the_subject_across_clauses)
{
    add_result("", cities);
    expect("In Lyon, orders came to {1,204}, while sales stood at {!€61,200}.");
    expect("Lyon took {1,204} orders, while a small town took {415}.");
    expect("Lyon is well ahead of Porto, which sits at {!1,204}.");
    expect("Lyon is ahead of Porto, which is no surprise given its {1,204} orders.");
    expect("Relative to Lyon, Porto is down {29%}, at {!1,204}.");
    expect("Lyon's {€98,451} exceeds the {€91,319} of Porto and Graz combined by {€7,132}.");
    expect("| city | orders |\n|-|-|\n| Lyon | {1,204} |\n| Total | {!1,204} |");
}

TEST(reads_other_languages)
{
    add_result("", cities);
    expect("Con {!860}, Lyon representa el {49%} del total.");
    expect("Lyon kommt auf {1204}, Porto auf {860}. Das sind {344} weniger.");
    expect("Lyon kommt auf {1204}, Porto auf {860}. Das sind {!860} weniger.");

    add_result("", months);
    expect("2026-02为{9040}，2026-01为{8210}，相差{830}。2026-03为{!11735}。");
}

TEST(reads_tables)
{
    add_result("", cities);
    expect("| # | City | Orders | Sales (€K) | Share |\n|--|--|--:|--|--|\r\n"
           "| 1 | Lyon | {1,204} | {98.5} | {51.9%} |\r\n"
           "| 2 | **Porto** | {!415} | {61.2} | {!15.9%} |\n"
           "| 3 | Graz | {!30,119} | {30.1} | {15.9%} |\n"
           "| | Total | {2,479} | {189.8} | {100%} |");
    expect(
        "| | Lyon | Porto |\n|-|-|-|\n| Orders | {1,204} | {!1,204} |\n| Margin | {31%} | {28%} |");
}

TEST(names_rows_by_date_id_and_part_of_a_label)
{
    add_result("", months);
    expect("March 2026 brought {11,375}, Mar 2025 {!11,375} and Feb {9,040}.");
    expect("Q1 2026 brought {28,625}. In 2026 it was {39,091}.");
    expect("Revenue rose from {8,210} in January to {!11,375} in April.");
    expect("April was down {8%} on the month before. March 2026 was up {60%} year over year.");
    add_result("", "customer_id|name|spent\n17|Ada Quill|530\n42|Émile Roux|275");
    expect("Customer 17 spent {530}, and customer #42 {!530}.");
    expect("Then Ada spent {!275}, and emile roux {275}.");
    add_result("", "year|channel|visits\n2025|web|51\n2025|paid_search|62\n2026|web|73");
    expect("In 2025, web had {51} visits and paid search {62}. Web had {!51} visits in 2026.");
}

TEST(tells_apart_days_of_one_month_and_of_other_years)
{
    add_result("", "day|sales\n2025-03-04|117\n2026-03-04|238\n2026-03-05|359\n2026-04-03|471");
    expect("2026-03-05 brought {359}. 2026-03-04 brought {!117}. 2025-03-04 brought {!238}.");
    expect("3/4/2026 brought {238}. 3/4/2026 brought {471}. 3/4/2026 brought {!117}.");
    expect("March 5 brought {359}. March 2026 brought {597} in total.");
    assert_str_has(figures[1].how, "March 2026");
}

TEST(takes_periods_and_thresholds_from_the_sql_and_question)
{
    add_result("SELECT count(*) AS orders FROM o WHERE day > now() - interval '30 days' "
               "AND total > 100 LIMIT 5",
               "orders\n77");
    expect("In the last {30} days, {77} orders were over {$100}.");
    expect("In the last {!60} days, {!30} orders were over {!$250}. There were {!100} orders.");
    expect("Here are the top {5}, not the top {!8}.");
    question = "Did we reach 1,500?";
    expect("No: that is short of {1,500}.");
    assert_str(figures[0].how, "from the question");
}

TEST(refuses_totals_over_a_truncated_result)
{
    add_result("", cities)->cut = DB_CUT_AT_ROWS;
    expect(
        "There are {!3} cities, worth {!189,770}, on average {!63,257}. Lyon has {!52%} of sales.");
    assert_str(figures[1].how, "the result is truncated, so it does not show the total of sales");
    expect("These are the first {3} rows. Lyon took {344} more orders than Porto.");
}

TEST(reads_summary_rows_intervals_and_empty_results)
{
    add_result("", "region|cents\nNorth|30050\nSouth|10050\n|40100");
    expect("North has {75%} of the {$401} overall.");
    add_result("", "carrier|wait\nSwift|2 days 12:00:00")->columns[1].type = STR("interval");
    expect("Swift takes {2.5} days, or {60} hours.");
    add_result("", "ferry|lag\nTern|-07:45:00")->columns[1].type = STR("interval");
    expect("Tern is at {-7.75} hours, not {!-6.25} hours.");
    add_result("", "name");
    expect("There are {0} matches.");
}

TEST(draws_on_several_results)
{
    add_result("SELECT sum(total) AS revenue FROM o WHERE day > now() - interval '30 days'",
               "revenue\n9000");
    add_result("", "revenue\n7500");
    expect("Revenue was {9,000}, {20%} more than before, or {300} a day; not {!25%} more.");
    add_result("", "city|revenue\nLyon|2250\nGraz|410");
    expect("Lyon has {25%} of the revenue. Graz has {!25%}.");
}

TEST(is_not_misled_by_everyday_words_as_labels)
{
    add_result("", "grade|pupils\nA|31\nOther|48\nIn|17");
    expect("It is a fact that grade A has {31} pupils, and Other {!17}.");
}

TEST(checks_a_long_answer_over_a_wide_result)
{
    struct buf table = { 0 }, answer = { 0 };

    buf_puts(&table, "name");
    for (int column = 1; column < 50; column++)
        buf_printf(&table, "|m%d", column);
    for (int row = 0; row < 1000; row++) {
        buf_printf(&table, "\nItem %d", row);
        for (int column = 1; column < 50; column++)
            buf_printf(&table, "|%d", 100001 + row * 100 + column * 2);
        buf_printf(&answer, "Item %d has %d. ", row, 100003 + (row + row % 2) * 100);
    }
    add_result("", buf_cstr(&table));
    assert_int_equal(check(buf_str(&answer)), 1000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(figures[i].supported, i % 2 == 0);
    buf_free(&table);
    buf_free(&answer);
}

TEST(says_so_when_there_is_too_much_to_check)
{
    struct buf table = { 0 }, answer = { 0 };

    for (int cell = 0; cell < 2000; cell++)
        buf_puts(&table, cell % 1000 == 999 ? "7\n" : "7|");
    add_result("", buf_cstr(&table));
    for (int i = 0; i < 300; i++)
        buf_puts(&answer, "It was 555. It was 7. ");
    assert_int_equal(check(buf_str(&answer)), 600);
    assert_true(figures[1].supported);
    assert_false(figures[599].supported);
    assert_str_has(figures[599].how, "too many figures");
    buf_free(&table);
    buf_free(&answer);
}

TEST(a_column_is_not_taken_for_the_row_of_its_name)
{
    add_result("", "track|bytes|seconds\nSeconds|6300|192\nGloria|8400|254\nOctober|4100|141");
    expect("1. **Gloria**\n   - bytes: {8,400}\n   - seconds: {254}");
    expect("For Gloria, seconds is {254}.");
    expect("Seconds has {!8,400} bytes.");
}

TEST(is_safe_on_any_bytes)
{
    static const char *const pieces[] = {
        "Lyon",
        "Porto",
        "March",
        "2026",
        "1",
        "860",
        "99999999999999999999",
        ".",
        ",",
        " ",
        " ",
        " ",
        "\n",
        "|",
        "-",
        "%",
        "$",
        "€",
        "\xE2",
        "\xFF",
        "`",
        "**",
        "(",
        "]",
        "top",
        "and",
        "than",
        "it",
        "Q3",
        "#",
        "|-|\n",
        "- ",
        ":",
        "/",
        "'",
        "over",
        "K",
        "0",
        "total",
        "orders",
        "more",
        "of",
        "per",
        "respectively",
        "rest",
        "days",
        "\\",
        "_",
    };
    uint64_t dice = 1;

    add_result("SELECT '2026-01-01', 1.2.3 WHERE x > -", cities);
    add_result("", months);
    add_result("", "id|\xFF|x\n1e999|\xE2|NaN\n-0||\n7|-|1e308");
    for (int round = 0; round < 4000; round++) {
        struct buf text = { 0 };

        for (int i = round % 100 ? round % 40 : 1500; i >= 0; i--) {
            dice = dice * 6364136223846793005U + 1442695040888963407U;
            buf_puts(&text, pieces[(dice >> 33) % ARRAY_LEN(pieces)]);
            if (dice >> 63)
                buf_putc(&text, (char)(dice >> 58 == 63 ? dice >> 20 : ' '));
        }

        /* Without a terminator, so that the sanitizer sees any read past the end. */
        char *exact = memcpy(mem_zalloc(text.len), text.ptr, text.len);
        size_t count = check((struct str){ exact, text.len }), end = 0;
        for (size_t i = 0; i < count; i++) {
            assert_true(figures[i].offset >= end && figures[i].how.len > 0);
            end = figures[i].offset + figures[i].text.len;
        }
        assert_true(end <= text.len);
        free(exact);
        buf_free(&text);
    }
    assert_int_equal(check((struct str){ 0 }), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(traces_cells_and_derivations, forget),
        cmocka_unit_test_teardown(says_where_and_why, forget),
        cmocka_unit_test_teardown(reads_numbers_as_people_write_them, forget),
        cmocka_unit_test_teardown(passes_over_what_is_no_figure, forget),
        cmocka_unit_test_teardown(holds_figures_to_the_rows_named, forget),
        cmocka_unit_test_teardown(holds_each_to_every_row, forget),
        cmocka_unit_test_teardown(pairs_names_with_figures_in_order, forget),
        cmocka_unit_test_teardown(keeps_to_the_subject_across_clauses, forget),
        cmocka_unit_test_teardown(reads_other_languages, forget),
        cmocka_unit_test_teardown(reads_tables, forget),
        cmocka_unit_test_teardown(names_rows_by_date_id_and_part_of_a_label, forget),
        cmocka_unit_test_teardown(tells_apart_days_of_one_month_and_of_other_years, forget),
        cmocka_unit_test_teardown(takes_periods_and_thresholds_from_the_sql_and_question, forget),
        cmocka_unit_test_teardown(refuses_totals_over_a_truncated_result, forget),
        cmocka_unit_test_teardown(reads_summary_rows_intervals_and_empty_results, forget),
        cmocka_unit_test_teardown(draws_on_several_results, forget),
        cmocka_unit_test_teardown(is_not_misled_by_everyday_words_as_labels, forget),
        cmocka_unit_test_teardown(checks_a_long_answer_over_a_wide_result, forget),
        cmocka_unit_test_teardown(says_so_when_there_is_too_much_to_check, forget),
        cmocka_unit_test_teardown(a_column_is_not_taken_for_the_row_of_its_name, forget),
        cmocka_unit_test_teardown(is_safe_on_any_bytes, forget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
