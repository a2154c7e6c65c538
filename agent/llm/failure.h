/* Words each way that an exchange can fail: the cause, the remedy, and no secret. These return
 * false. Private to this module. */
#pragma once

#include "agent/llm/complaint.h"
#include "agent/llm/draft.h"
#include "agent/llm/endpoint.h"
#include "agent/net/net.h"

bool failure_of_network(const struct endpoint *endpoint, const struct net_error *error,
                        struct err *err);
/* The status is 0 for an error inside a stream, and the wait 0 unless the provider asked for one.
 */
bool failure_of_complaint(const struct endpoint *endpoint, const struct complaint *complaint,
                          int status, uint64_t wait_ms, struct err *err);
/* For a draft that has a fault or is not complete. */
bool failure_of_draft(const struct endpoint *endpoint, const struct draft *draft, struct err *err);
/* For a successful response that holds no events. */
bool failure_of_plain_body(const struct endpoint *endpoint, struct str body, struct err *err);
