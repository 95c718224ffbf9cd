/* The C interface to Patience's games. Build the library with
 *
 *     go build -buildmode=c-shared -o libpatience.so ./cmd/libpatience
 *
 * A handle is a batch of games. Any thread may use it; calls take turns. The
 * library keeps no pointer that it is given. A process forked from one that
 * has loaded the library must not call it: Go's threads are not copied.
 *
 * If the game's spec has "rows", actions and masks are over those rows.
 */
#ifndef PATIENCE_H
#define PATIENCE_H

#include <stddef.h>
#include <stdint.h>

/* What each function returns. */
enum {
	PATIENCE_OK = 0,
	PATIENCE_FAILED = 1,
	PATIENCE_BAD_INPUT = 2,
	PATIENCE_ILLEGAL_ACTION = 3
};

/* A function's answer, or its error's message. Unless data is NULL, pass it to
 * patience_free. */
typedef struct {
	char *data;
	size_t size;
} patience_reply;

/* The caller's buffers, each with a row for each game. Flags are 0 or 1. The
 * mask of a game that has terminated allows every action. */
typedef struct {
	size_t games, cells, actions;
	size_t floats;      /* if not 0, cells are floats, scaled for a network; else bytes */
	void *observations; /* games by cells */
	uint8_t *masks;     /* games by actions */
	float *rewards;
	uint8_t *terminated, *truncated, *won, *illegal;
	/* Only "same_step" needs these. A step writes and flags the rows of the games
	 * that end in it, and blanks the other rows that were flagged. */
	void *final_observations;
	uint8_t *final_masks, *has_final;
} patience_batch;

/* The caller's buffers for some lines, each with a row for each. */
typedef struct {
	size_t room, size;  /* the rows of each buffer; the items times the facts of a line */
	size_t of_outcomes; /* if not 0, the lines are those after the request "outcomes" */
	size_t count;       /* set to the number of lines. If it is past room, none is written */
	int32_t *inputs, *games;
	float *rewards;
	uint8_t *is_final;
} patience_lines;

#ifdef __cplusplus
extern "C" {
#endif

/* Options: {"game", "games", "workers", "autoreset", "illegal_action",
 * "max_episode_steps", "keep_actions", "positions", "max_lines"}.
 * Reply: the game's spec, as JSON; or none, if "like" gave the handle of the
 * same game in place of "game". */
int patience_open(char *options, uint64_t *handle, patience_reply *reply);

/* Also stops a call that is in progress on another thread. */
int patience_close(uint64_t handle, patience_reply *reply);

/* Starts every game on new deals: {"split", "start"}, or {"list", "start"}.
 * deals.go has the other keys.
 * With "saved" too, from the request "save", continues those games instead. */
int patience_deal(uint64_t handle, char *deals, patience_batch *batch, patience_reply *reply);

/* Moves each game whose flag is not 0 to its next deal. */
int patience_restart(uint64_t handle, uint8_t *chosen, size_t count, patience_batch *batch, patience_reply *reply);

/* An action of INT64_MIN leaves its game as it is. */
int patience_step(uint64_t handle, int64_t *actions, size_t count, patience_batch *batch, patience_reply *reply);

/* Puts game games[i] of source, which may be the same handle, in place of the
 * i-th, unless that number is -1. Unless seeds is NULL, the unseen cards of each
 * are drawn afresh from its seed. */
int patience_copy(uint64_t handle, uint64_t source, int64_t *games, uint64_t *seeds, size_t count, patience_batch *batch, patience_reply *reply);

/* Plays a line in each game, by its place among all, unless choices is NULL, and
 * writes the next lines. Of the batch it writes only rewards, terminated and won.
 * Do not mix it with the calls that take single actions. */
int patience_list_lines(uint64_t handle, int64_t *choices, size_t count, patience_batch *batch, patience_lines *lines, patience_reply *reply);

/* Writes the masks again, into that many bytes. */
int patience_masks(uint64_t handle, uint8_t *masks, size_t count, patience_reply *reply);

/* Writes the number of each game's deal, or -1 for a copy. */
int patience_deal_numbers(uint64_t handle, int64_t *numbers, size_t count, patience_reply *reply);

/* Everything else: the requests in requests.go, with their arguments as JSON. */
int patience_request(uint64_t handle, char *name, char *arguments, patience_reply *reply);

void patience_free(char *data);

#ifdef __cplusplus
}
#endif

#endif
