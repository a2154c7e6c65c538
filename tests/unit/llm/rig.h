/* An adapter that talks to a scripted loopback server. */
#pragma once

#include "tests/unit/llm/outcome.h"
#include "tests/unit/llm/streams.h"
#include "tests/unit/net/server.h"

#define KEY "sk-test-0123456789abcdefghij"
#define COMPATIBLE "openai-compatible"
#define EVENT_STREAM "Content-Type: text/event-stream\r\n"

extern struct server server;
extern struct llm *llm;
extern struct outcome got;

int rig_set_up(void **state);
int rig_tear_down(void **state);
#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

/* Each replaces llm. */
void rig_open_with(struct llm_settings settings);
void rig_open(const char *provider, const char *model);
/* The server's URL, with these around its address. */
const char *rig_url(const char *before, const char *after);

/* Queues a whole stream, written as for events_of. */
void rig_reply(const char *lines);
/* Queues the start of a stream whose end is the connection's. */
void rig_reply_unfinished(const char *lines, bool then_close);

/* These fill got. */
void rig_start(const struct llm_request *request);
void rig_ask(const struct llm_request *request);
const struct server_request *rig_last_request(void);
