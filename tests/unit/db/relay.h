/* A loopback proxy on the rig's loop, between a driver and its server, that can be made to fail. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct relay {
    unsigned port;
    size_t accepted;
    /* A connection made while this is set is never served. */
    bool hangs_at_connect;
    /* If not 0, a connection falls silent once the server has sent so many bytes on it. */
    size_t hangs_after;
    bool has_hung; /* One has. */
};

extern struct relay relay;

void relay_open(unsigned server_port);
void relay_close(void);
/* The present connections stay open, but nothing passes through them again. */
void relay_silence(void);
/* Closes the present connections. */
void relay_drop(void);
