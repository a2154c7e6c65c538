/* The routes of the workbench and of boards. */
#pragma once

#include "web/api/routes.h"

#define TILE_BODY (256 * KIB)

void route_workbench_run(struct api_call *call);
void route_workbench_plan(struct api_call *call);
void route_workbench_names(struct api_call *call);
void route_workbench_starters(struct api_call *call);
void route_list_history(struct api_call *call);
void route_forget_history(struct api_call *call);

void route_list_boards(struct api_call *call);
void route_read_board(struct api_call *call);
void route_change_board(struct api_call *call);
void route_delete_board(struct api_call *call);
void route_pin_tile(struct api_call *call);
void route_change_tile(struct api_call *call);
void route_unpin_tile(struct api_call *call);
void route_run_tile(struct api_call *call);
