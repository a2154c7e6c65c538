#include "tests/unit/sandbox/grammar.h"

#include "tests/unit/test.h"

/* Choices are parted by ¦. */
static const struct {
    const char *name, *choices;
} rules[] = {
    /* What the files hold. */
    { "word",
      "order¦orders¦Order¦ORDER_ID¦order_id¦customer¦Customers¦id¦name¦total¦sum¦a¦ab¦abab¦abc¦"
      "b¦42¦2024¦7¦café¦CAFÉ¦Größe¦Ωμέγα¦ωμέγα¦Заказ¦заказ¦注文¦kiss¦is" },
    { "mark", " ¦ ¦ ¦: ¦, ¦.¦-¦_¦\t¦ (¦) ¦[¦]¦*¦+¦?¦|¦{¦}¦$¦^¦\\¦/¦  ¦ — " },
    { "text", "«word»¦«word»«mark»«word»¦«word»«mark»«word»«mark»«word»¦  - «word»: «text»¦¦¦"
              "«word»«word» «text»¦# «text»«mark»¦  ¦date: 2024-01-31" },
    { "line", "«text»\n" },
    { "odd line",
      "«text»\r\n¦«text» \xff«word»\n¦caf\xe9 «text»\r\n¦kıss «word»\n¦kiſſ KAPI kapı\n¦"
      "«word»\xc3 «word»\xe2\x80\n" },

    /* Paths. */
    { "file", "tables/orders.yaml¦tables/customers.yaml¦README.md¦glossary.yaml¦./tables/items.yml¦"
              "'my notes.txt'¦my\\ notes.txt¦empty.md¦unended.txt¦tables/../README.md¦.hidden¦"
              "\"données/été.yaml\"¦tables.md¦tables/old/Orders.YAML" },
    { "folder", ".¦tables¦tables/¦./tables¦données¦tables/old¦tables/old/..¦./¦.git" },
    { "glob",
      "tables/*.yaml¦*.md¦*/*.y*ml¦tables/{orders,customers}.yaml¦*.{md,txt}¦tables/[a-o]*.*¦"
      "tables/[!o]*.y?ml¦**/*.yaml¦.h*¦'my n'*¦*/*/*.*¦tables/*.{yaml,{yml,csv}}¦"
      "t*/o*s.\"yaml\"¦tables*/*.yaml¦[[:upper:]]*¦*.nothing¦'*'.md¦d*/?t?.yaml" },
    { "path", "«file»¦«file»¦«file»¦«glob»¦«glob»¦«folder»¦missing¦README.md/¦*¦*/¦''" },
    { "paths", "«path»¦«path»¦«path» «path»¦«path» «path» «path»" },

    /* Patterns. */
    { "class",
      "[a-z]¦[A-Z]¦[0-9]¦[^a-z]¦[^ ]¦[[:alpha:]]¦[[:digit:]_]¦[[:space:]]¦[[:upper:]]¦[]a]¦"
      "[a-c-]¦[^[:alnum:]]¦[[:punct:]]¦[éÉ]¦[.*\\]¦\\w¦\\W¦\\s¦\\S¦.¦.¦[^]:]¦[[:lower:]]" },
    { "escaped", "\\.¦\\*¦\\[¦\\$¦\\^¦\\\\¦: ¦ ¦-¦_¦]¦/" },
    { "basic atom", "«word»¦«word»¦«class»¦«class»¦«escaped»¦\\(«word»\\|«word»\\)¦\\(«word»\\)" },
    { "basic piece", "«basic atom»¦«basic atom»¦«basic atom»«basic repeat»¦.*¦(¦+¦|¦{¦?" },
    { "basic repeat", "*¦\\+¦\\?¦\\{2\\}¦\\{1,3\\}¦\\{2,\\}¦\\{,1\\}" },
    { "basic",
      "«word»¦«basic piece»¦«basic piece»«basic piece»¦«basic»\\|«basic piece»¦^«basic piece»¦"
      "«basic piece»$¦\\<«word»¦«word»\\>¦\\b«word»\\b¦^$¦\\B«word»¦*«word»¦«word»^¦$«word»¦"
      "«word».*«word»¦^ *- «word»" },
    { "extended atom",
      "«word»¦«word»¦«class»¦«class»¦«escaped»¦(«word»|«word»)¦\\(¦\\|¦\\+¦(«class»«word»)¦"
      "(«word»|«class»+|)" },
    { "extended piece", "«extended atom»¦«extended atom»«extended repeat»" },
    { "extended repeat", "*¦+¦?¦{2}¦{1,3}¦{2,}¦{,2}¦+?" },
    { "extended", "«extended piece»¦«extended piece»«extended piece»¦«extended»|«extended piece»¦"
                  "^«extended piece»¦«extended piece»$¦(^| )«word»( |$)¦«word»|«word»|«word»¦"
                  "[0-9]{4}-[0-9]{2}¦«word»{¦a|ab|abc¦^\\s*(#|$)¦«word».*«word»" },
    { "run", "«class»¦«class»«extended repeat»¦«class»{3}¦[a-z]{5}¦\\w{6}¦[0-9a-f]{2}¦[0-9]{2}{2}¦"
             "[a-zé]+¦[>-C]¦«word»¦_" },
    { "runs", "«run»«run»¦«run»«run»«run»¦«run»«run»|«run»«run»" },
    { "pattern",
      "«word»¦\"«word»\"¦'«basic»'¦'«basic»'¦-E '«extended»'¦-E '«extended»'¦-F '«word»«mark»'¦"
      "-e «word» -e '«basic»'¦-F -e «word» -e «word»¦\"«word»\\|«word»\"¦--regexp=«word»¦"
      "--extended-regexp -e '«extended»'¦-e '- «word»'¦'«word»\n«word»'¦"
      "-P 'order(?=s)|[0-9]{2}\\d'¦-P '(?<=: )[a-z]+?a'" },

    /* Flags. */
    { "n", "0¦1¦1¦2¦3¦5¦12¦100" },
    { "n1", "1¦2¦3¦7¦25¦500" },
    { "grep flag",
      "-i¦-i¦-n¦-n¦-l¦-L¦-c¦-v¦-w¦-o¦-h¦-H¦-q¦-s¦-in¦-inw¦-vc¦-oh¦-io¦-m«n1»¦-m «n1»¦-A«n»¦"
      "-B «n»¦-C«n»¦-1¦-3¦-nA2¦--ignore-case¦--line-number¦--count¦--context=«n»¦"
      "--max-count «n1»¦--files-with-matches¦--color=never¦«filter»" },
    { "grep flags", "¦«grep flag»¦«grep flag» «grep flag»¦«grep flag» «grep flag» «grep flag»" },
    { "filter",
      "--include=*.yaml¦--include='*.md'¦--include \"*.y*ml\"¦--exclude='o*'¦"
      "--include=*.{md,yml}¦--exclude-dir=old¦--exclude-dir=tables/¦--exclude=README.md" },
    { "count",
      "¦-n «n1»¦-n«n1»¦--lines=«n1»¦-n -«n1»¦-n +«n1»¦-c «n1»¦-c-«n1»¦-c +«n1»¦--bytes «n1»¦"
      "-c 1K¦-c1b¦-c 1kB¦-q -n «n1»¦-vn«n1»" },
    { "ls flags", "¦¦-1¦-a¦-A¦-R¦-d¦-aR¦-1F¦-r¦-p¦-dF¦-Rr¦--all¦--recursive¦-1a" },
    { "wc flags", "¦-l¦-l¦-w¦-c¦-m¦-lw¦-c -l¦--lines¦-lwmc" },
    { "cat flags", "¦¦-n¦-b¦-s¦-ns¦--number" },
    { "test",
      "-name '*.yaml'¦-name \"*.md\"¦-iname '*order*'¦-iname 'ÉTÉ*'¦-name tables¦-type f¦"
      "-type d¦-type f,d¦-path '*/old/*'¦-path './tables*'¦-ipath '*ORDERS*'¦-empty¦-name '.*'¦"
      "-name '[a-g]*'¦! «test»¦-not «test»¦\\( «tests» \\)¦-name old -prune¦-print" },
    { "tests", "«test»¦«test» «test»¦«test» -o «test»¦«test» -a «test»¦«test» -or «test» «test»" },
    { "depth", "¦¦-maxdepth 1¦-maxdepth 2¦-maxdepth 0¦-mindepth 1¦-mindepth 2 -maxdepth 2" },

    /* Command lines. */
    { "grep",
      "grep «grep flags» «pattern» «paths»¦grep «pattern» «glob» «grep flags»¦"
      "grep «grep flags» «pattern» «file»¦grep -x «pattern» «glob»¦grep -on «pattern» «glob»¦"
      "grep -c '' «paths»¦grep -12 «word» «file»¦"
      "grep -n -e '\\(x\\)\\1' -e '\\(«class»\\)*\\1' «glob»¦grep -E '(x)|(ab)\\2' «glob»¦cat "
      "«glob» | grep «grep flags» «pattern»" },
    { "recursive grep", "grep -r «grep flags» «pattern» «folder»¦grep -rn «pattern» «paths»¦"
                        "grep -ri «filter» «filter» «pattern»¦grep «pattern» -R . «grep flags»¦"
                        "grep -rl «word» /catalog¦grep -ri -A3 «filter» «word» /catalog/¦"
                        "grep -r «pattern» . | wc -l" },
    { "class grep", "grep -rE '«runs»'¦grep -riE '«runs»'¦grep -rcE '«runs»'" },
    { "optional",
      "«extended atom»?¦«class»*¦«class»{,2}¦«class»?$¦^«class»?¦(|«word»)¦«optional»|«optional»" },
    { "word grep", "grep -rwE '«optional»'¦grep -riwnE '«optional»'¦grep -rwvcE '«optional»'" },
    { "odd grep", "grep -r «grep flags» «word»¦grep -rin -e kiss -e kapi¦grep -ri KAPı¦"
                  "grep -riE 'k.[r-t]{2}'¦"
                  "grep -rio '«word»\\|is'¦grep -rc '«word».*«word»'¦grep -rE '^«word»|[0-9]{4}'" },
    { "find", "find «folder» «depth» «tests»¦find «depth» «tests»¦find «paths» «depth»¦"
              "find /catalog «tests»¦find . «tests» | wc -l" },
    { "reader",
      "cat «cat flags» «paths»¦cat «paths» «cat flags»¦head «count» «paths»¦"
      "tail «count» «glob» «file»¦tail -n «n1» «paths»¦tail -n +0 «file»¦head «paths» «count»¦"
      "head -«n1» «paths»¦head -n 0 «glob»¦tail -«n1» «file»¦tail +«n1» «file»¦"
      "head -«n1»c «file»¦tail -n 0 «file»¦wc «wc flags» «paths»¦wc «wc flags» < «file»¦"
      "ls «ls flags» «paths»¦ls «ls flags»¦ls «folder» «ls flags»¦ls -S «glob»¦"
      "head -n 2 - «file» <«file»" },
    { "stage", "head «count»¦tail «count»¦head -«n1»¦wc «wc flags»¦grep «grep flags» «pattern»¦"
               "cat «cat flags»¦cat - «file»¦wc -l - «file»" },
    { "echoed",
      "«glob»¦«path»¦\"a  b\"¦'it'\\''s'¦a\\ b¦\"\\$ \\\" \\\\ \\q\"¦{1..4}¦x{a..e..2}¦"
      "{08..11}¦{3..-1}¦{a,b}{,c}¦{a}¦{}¦{a,b¦'{a,b}'¦{x{a,b}}¦a#b¦\"end$\"¦---¦\"\"¦[¦a\\\nb¦"
      "{a,'b,c'}¦{a\\,b}¦=é=" },
    { "simple",
      "«reader»¦«grep»¦echo «echoed» «echoed»¦echo -n «echoed»¦echo -e 'a\\tb\\n\\q'¦true¦"
      "false¦ls missing¦cat < missing¦grep -q «word» «file»" },
    { "redirect", "¦¦¦ 2>/dev/null¦ 2> /dev/null¦ >/dev/null¦ >/dev/null 2>&1¦ &>/dev/null¦ 1>&2" },
    { "pipeline",
      "«simple»«redirect»¦«simple»«redirect»¦«reader» | «stage»¦«grep»|«stage» |\n«stage»" },
    { "list", "«pipeline»¦«pipeline» && «pipeline»¦«pipeline» || echo none¦«pipeline»; «list»¦"
              "«pipeline» && echo yes || echo no¦cd «folder» && ls && pwd¦cd «path»; pwd¦"
              "# look\n«pipeline» # here\n\n«pipeline»\n¦cd tables | true; pwd¦«pipeline»;¦"
              "cd /catalog/tables && cat ../README.md *.yaml¦ls missing 2>&1 | wc -l¦"
              "cat missing 2>&1 >/dev/null | wc -l¦cat missing |& wc -l¦ls -d /catalog/*/" },
};

/* SplitMix64. */
uint64_t grammar_random(uint64_t *seed, uint64_t below)
{
    uint64_t z = *seed += UINT64_C(0x9E3779B97F4A7C15);

    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (z ^ (z >> 31)) % below;
}

/* Takes what comes before the marker, or everything, off rest. */
static struct str take_until(struct str *rest, struct str marker)
{
    const char *found = memmem(rest->ptr, rest->len, marker.ptr, marker.len);
    struct str before = str_slice(*rest, 0, found ? (size_t)(found - rest->ptr) : rest->len);

    *rest = str_from(*rest, before.len + marker.len);
    return before;
}

static struct str choose(uint64_t *seed, struct str name)
{
    struct str chosen = STR(""), rest = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
        if (str_is(name, rules[i].name))
            rest = str_of(rules[i].choices);
    }
    assert_true(rest.len > 0);
    for (uint64_t seen = 1; rest.len; seen++) {
        struct str choice = take_until(&rest, STR("¦"));

        if (grammar_random(seed, seen) == 0)
            chosen = choice;
    }
    return chosen;
}

static void expand(uint64_t *seed, struct str text, struct buf *out)
{
    while (text.len) {
        buf_add(out, take_until(&text, STR("«")));
        if (text.len)
            expand(seed, choose(seed, take_until(&text, STR("»"))), out);
    }
}

void grammar_expand(uint64_t *seed, const char *text, struct buf *out)
{
    expand(seed, str_of(text), out);
}
