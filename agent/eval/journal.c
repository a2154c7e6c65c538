#include "agent/eval/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"

#define MAX_FILE (256 * MIB)
#define MAX_LINE (16 * MIB)
#define FRESH_START "Name another file with --results to start afresh."

static void remember(struct journal *journal, const struct score *score)
{
    struct arena *arena = &journal->arena;
    struct score *kept = ARENA_NEW(arena, struct score, 1);
    struct str *texts[] = { &kept->id,  &kept->question, &kept->reason,
                            &kept->sql, &kept->answer,   &kept->confidence };

    *kept = *score;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        *texts[i] = arena_copy(arena, *texts[i]);
    *map_at(arena, &journal->scores, kept->id) = kept;
}

/* NULL unless it is JSON of a size that we write. */
static const cJSON *parse_line(struct arena *arena, struct str line)
{
    struct err unreadable;

    return line.len <= MAX_LINE ? json_parse(arena, line, &unreadable) : NULL;
}

static bool read_score(struct journal *journal, struct str line)
{
    struct arena arena = { 0 };
    struct score score;
    bool ok = score_read_json(parse_line(&arena, line), &score);

    if (ok)
        remember(journal, &score);
    arena_free(&arena);
    return ok;
}

static bool append(struct journal *journal, const char *before, struct str json, const char *after,
                   struct err *err)
{
    return (fprintf(journal->file, "%s%.*s%s\n", before, STR_ARG(json), after) >= 0 &&
            fflush(journal->file) == 0) ||
           err_sys(err, "write %s", journal->path);
}

static bool cut_to(struct journal *journal, size_t size, struct err *err)
{
    return ftruncate(fileno(journal->file), (off_t)size) == 0 ||
           err_sys(err, "write %s", journal->path);
}

static bool start(struct journal *journal, struct str settings, struct err *err)
{
    return cut_to(journal, 0, err) && append(journal, "{\"settings\":", settings, "}", err);
}

static bool check_settings(struct journal *journal, const cJSON *theirs, struct str settings,
                           struct err *err)
{
    JSON_EACH(ours, json_parse(&journal->arena, settings, err)) {
        if (!cJSON_Compare(ours, json_get(theirs, ours->string), true)) {
            err_set(err, ERR_CONFLICT, "%s is from a run that differs in \"%s\"", journal->path,
                    ours->string);
            return err_hint(err, "Restore that to resume. " FRESH_START);
        }
    }
    return true;
}

static bool resume(struct journal *journal, struct str text, struct str settings, struct err *err)
{
    struct str line, rest;

    str_cut(utf8_skip_bom(text), '\n', &line, &rest);
    const cJSON *theirs = json_get(parse_line(&journal->arena, line), "settings");
    if (!json_get(theirs, "questions") || theirs->next) {
        err_set(err, ERR_INVALID, "%s is not a results file", journal->path);
        return err_hint(err, FRESH_START);
    }
    /* A run that stopped before its first score, on a misspelt model say, binds no later one. */
    if (!rest.len)
        return start(journal, settings, err);
    if (!check_settings(journal, theirs, settings, err))
        return false;
    for (size_t number = 2; str_cut(rest, '\n', &line, &rest); number++) {
        if (str_trim(line).len && !read_score(journal, line)) {
            err_set(err, ERR_INVALID, "%s:%zu: this is not a score", journal->path, number);
            return err_hint(err, "Delete the line, and its question is asked again.");
        }
    }
    /* A last line with no ending was torn by a crash, unless it is whole: some editors save so. */
    if (read_score(journal, line))
        return append(journal, "", STR(""), "", err);
    return cut_to(journal, text.len - line.len, err);
}

bool journal_open(struct journal *journal, const char *path, struct str settings, struct err *err)
{
    /* Answers hold values from the database, so the file is its owner's alone. */
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    struct stat entry;

    if (fd < 0)
        return err_sys(err, "open %s", path);
    journal->path = path;
    journal->file = fdopen(fd, "a");
    if (fstat(fd, &entry) < 0 || !S_ISREG(entry.st_mode))
        return err_set(err, ERR_INVALID, "%s is not a plain file, so no run can resume from it",
                       path);
    if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return err_set(err, ERR_BUSY, "another run is writing %s", path);

    struct buf text = { 0 };
    bool ok =
        file_read_fd(fd, path, MAX_FILE, &text, err) &&
        (text.len ? resume(journal, buf_str(&text), settings, err) : start(journal, settings, err));
    buf_free(&text);
    return ok;
}

bool journal_add(struct journal *journal, const struct score *score, struct err *err)
{
    struct buf line = { 0 };

    score_write_json(&line, score);
    remember(journal, score);
    bool ok = !journal->file || score->grade == GRADE_SKIPPED ||
              append(journal, "", buf_str(&line), "", err);
    buf_free(&line);
    return ok;
}

const struct score *journal_find(const struct journal *journal, struct str id)
{
    return map_get(&journal->scores, id);
}

void journal_close(struct journal *journal)
{
    if (journal->file)
        fclose(journal->file);
    arena_free(&journal->arena);
}
