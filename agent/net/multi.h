/* Drives libcurl's multi interface from libuv. Private to this module. */
#pragma once

#include <curl/curl.h>

#include "base/loop.h"

struct multi;

/* Called outside libcurl's own callbacks, with the transfer still added. */
typedef void (*multi_done_cb)(CURL *easy, CURLcode result);

struct multi *multi_new(uv_loop_t *loop, multi_done_cb on_done);
/* None of these may be called from a libcurl callback, nor multi_free from on_done. */
void multi_free(struct multi *multi);
void multi_add(struct multi *multi, CURL *easy);
void multi_remove(struct multi *multi, CURL *easy);

/* Call from libcurl's write callback. What follows on that socket may wait so long to be read. */
void multi_note_body(struct multi *multi, uint64_t patience_ms);
