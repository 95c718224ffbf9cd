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

/* What a request returns. */
enum {
	PATIENCE_OK = 0,
	PATIENCE_FAILED = 1,
	PATIENCE_BAD_INPUT = 2,
	PATIENCE_ILLEGAL_ACTION = 3
};

/* A request's answer, or its error's message. Unless data is NULL, pass it to
 * patience_free. */
typedef struct {
	char *data;
	size_t size;
} patience_reply;

/* The caller's buffers, each with a row for each game. Flags are 0 or 1. The
 * mask of a game that has terminated allows every action. */
typedef struct {
	size_t games, cells, actions;
	size_t floats;          /* if not 0, cells are floats, scaled for a network; else bytes */
	size_t room, line_size; /* the rows of each buffer for lines; the items times the facts of a line */
	size_t lines;           /* set to the number of lines. If it is past room, none is written */
	void *observations;     /* games by cells */
	uint8_t *masks;         /* games by actions */
	float *rewards;
	uint8_t *terminated, *truncated, *won, *illegal;
	/* Only "same_step" needs these. A step writes and flags the rows of the games
	 * that end in it, and blanks the other rows that were flagged. */
	void *final_observations;
	uint8_t *final_masks, *has_final;
	/* Only the requests for lines need these, which have a row for each line. */
	int32_t *line_inputs, *line_games;
	float *line_rewards;
	uint8_t *line_final;
} patience_batch;

#ifdef __cplusplus
extern "C" {
#endif

/* Makes one of the requests in requests.go, of which "open" gives a handle. Its
 * arguments are JSON, but for one array, which takes size bytes. A request that
 * changes the games writes their rows in batch. What it does not need may be NULL. */
int patience_request(uint64_t handle, char *name, char *arguments, void *array, size_t size, patience_batch *batch, patience_reply *reply);

void patience_free(char *data);

#ifdef __cplusplus
}
#endif

#endif
