#include "tests/unit/db/remote_rig.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/db/rig.h"

static pid_t server;
static int server_input;

int remote_rig_set_up(void **state)
{
    char *const args[] = { "node", "--no-warnings", "tests/support/remote/main.ts", NULL };
    posix_spawn_file_actions_t actions;
    int input[2], output[2];
    char url[128] = "";

    rig_with_nothing(state);
    assert_int_equal(pipe2(input, O_CLOEXEC) | pipe2(output, O_CLOEXEC), 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    assert_int_equal(posix_spawnp(&server, args[0], &actions, NULL, args, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    server_input = input[1];
    assert_true(read(output[0], url, sizeof(url) - 1) > 0);
    close(output[0]);
    setenv("no_proxy", "*", 1);
    rig.url = arena_copy(&rig.arena, str_trim(str_of(url))).ptr;
    return 0;
}

int remote_rig_tear_down(void **state)
{
    int status = rig_tear_down(state);

    close(server_input);
    waitpid(server, NULL, 0);
    return status;
}
