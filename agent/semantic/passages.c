#include "agent/semantic/passages.h"

#include "base/arena.h"
#include "base/utf8.h"

/* About 200 tokens of English. Some servers cut a longer text without a word, and the smallest
 * models read 256 tokens. */
#define MAX_PASSAGE 800
/* A server that refuses this little has some other fault. */
#define MIN_HALVED 32

struct passage {
    struct str text;
    size_t owner;
    struct passage *next;
};

struct passages_op {
    struct embedder *embedder;
    enum embedder_pace pace;
    struct embedder_op *request;
    struct passage *waiting;
    size_t batch_size; /* Halved at each refusal, and doubled at each success. */
    size_t sent;

    struct arena arena;
    struct embeddings *texts;
    size_t count;
    size_t dimensions;
    struct buf values; /* Of every passage so far, in order. */
    passages_cb done;
    void *ctx;
};

static void send_batch(struct passages_op *op);

/* Where the last sentence, or else word, in the second half of the text ends; or its length. */
static size_t find_break(struct str text)
{
    size_t word_end = 0;

    for (size_t at = text.len - 1; at > text.len / 2; at--) {
        if (text.ptr[at] == '\n' || (text.ptr[at] == ' ' && text.ptr[at - 1] == '.'))
            return at;
        if (text.ptr[at] == ' ' && !word_end)
            word_end = at;
    }
    return word_end ? word_end : text.len;
}

/* Leaves up to max bytes in the passage, and the rest in a new one after it. */
static void split(struct passages_op *op, struct passage *passage, size_t max)
{
    struct passage *rest = ARENA_NEW(&op->arena, struct passage, 1);
    struct str start = utf8_prefix(passage->text, max);
    size_t at = start.len ? find_break(start) : max;

    *rest = *passage;
    rest->text = str_trim(str_from(passage->text, at));
    passage->text.len = at;
    passage->next = rest;
}

static void finish(struct passages_op *op, const struct err *err)
{
    float *values = (void *)op->values.ptr;

    for (size_t i = 0; i < op->count && !err; i++) {
        op->texts[i].dimensions = op->dimensions;
        op->texts[i].values = values;
        values += op->texts[i].count * op->dimensions;
    }
    op->done(op->ctx, err ? NULL : op->texts, err);
    buf_free(&op->values);
    arena_free(&op->arena);
    free(op);
}

static void send_less(struct passages_op *op, const struct err *refusal)
{
    struct err err = *refusal;

    if (op->sent > 1) {
        op->batch_size = op->sent / 2;
    } else if (op->waiting->text.len >= MIN_HALVED) {
        split(op, op->waiting, op->waiting->text.len / 2);
    } else {
        err_set(&err, ERR_MODEL, "the embeddings server refuses a text of %zu bytes as too long",
                op->waiting->text.len);
        err_hint(&err, "Give it a larger context (llama.cpp: --ctx-size and --ubatch-size).");
        finish(op, &err);
        return;
    }
    send_batch(op);
}

static void on_embedded(void *ctx, const struct embeddings *batch, const struct err *err)
{
    struct passages_op *op = ctx;
    struct err mixed;

    if (err && err->code == ERR_TOO_LARGE) {
        send_less(op, err);
        return;
    }
    if (!err && op->dimensions && batch->dimensions != op->dimensions) {
        err_set(&mixed, ERR_MODEL, "the embeddings server sent vectors of mixed sizes, %zu and %zu",
                op->dimensions, batch->dimensions);
        err = &mixed;
    }
    if (err) {
        finish(op, err);
        return;
    }

    op->dimensions = batch->dimensions;
    buf_add(&op->values, (struct str){ (const char *)batch->values,
                                       batch->count * batch->dimensions * sizeof(float) });
    for (size_t i = 0; i < batch->count; i++, op->waiting = op->waiting->next)
        op->texts[op->waiting->owner].count++;
    op->batch_size = min_size(2 * op->batch_size, EMBEDDER_MAX_TEXTS);
    if (op->waiting)
        send_batch(op);
    else
        finish(op, NULL);
}

static void send_batch(struct passages_op *op)
{
    struct str texts[EMBEDDER_MAX_TEXTS];

    op->sent = 0;
    for (struct passage *p = op->waiting; p && op->sent < op->batch_size; p = p->next) {
        if (p->text.len > MAX_PASSAGE)
            split(op, p, MAX_PASSAGE);
        texts[op->sent++] = p->text;
    }
    op->request = embedder_start(op->embedder, texts, op->sent, op->pace, on_embedded, op);
}

struct passages_op *passages_embed(struct embedder *embedder, const struct str *texts, size_t count,
                                   enum embedder_pace pace, passages_cb done, void *ctx)
{
    struct passages_op *op = NEW(struct passages_op);

    *op = (struct passages_op){ embedder,       pace,         .batch_size = EMBEDDER_MAX_TEXTS,
                                .count = count, .done = done, .ctx = ctx };
    op->texts = ARENA_NEW(&op->arena, struct embeddings, count);
    op->waiting = ARENA_NEW(&op->arena, struct passage, count);
    for (size_t i = 0; i < count; i++)
        op->waiting[i] = (struct passage){ arena_copy(&op->arena, str_trim(texts[i])), i,
                                           i + 1 < count ? &op->waiting[i + 1] : NULL };
    send_batch(op);
    return op;
}

void passages_cancel(struct passages_op *op)
{
    embedder_cancel(op->request);
}
