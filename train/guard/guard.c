//go:build torch

// The linker sends calls of at_free, ats_free, malloc and free to the __wrap_ functions here.

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void __real_at_free(void *tensor);
void __real_ats_free(void *scalar);
void *__real_malloc(size_t size);
void __real_free(void *memory);

// A step is a call of Do that is under way. It may be using whatever was freed
// after it began: the frees numbered first_free and up.
struct step {
	uint64_t first_free;
	struct step *next;
};

struct delayed_free {
	uint64_t number;
	void (*release)(void *);
	void *handle;
	struct delayed_free *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct step *steps;
static struct delayed_free *queue, **queue_end = &queue;
static uint64_t frees_delayed;

static __thread struct step own_step;
static __thread int depth;

int guard_is_inside(void) { return depth > 0; }

void guard_enter(void) {
	if (depth++ > 0) return;
	pthread_mutex_lock(&lock);
	own_step = (struct step){frees_delayed, steps};
	steps = &own_step;
	pthread_mutex_unlock(&lock);
}

// take_safe_frees cuts off the start of the queue that no step can be using.
static struct delayed_free *take_safe_frees(void) {
	uint64_t first_in_use = frees_delayed;
	for (struct step *s = steps; s; s = s->next) {
		if (s->first_free < first_in_use) first_in_use = s->first_free;
	}
	struct delayed_free *safe = queue, **cut = &safe;
	while (*cut && (*cut)->number < first_in_use) cut = &(*cut)->next;
	queue = *cut;
	*cut = NULL;
	if (!queue) queue_end = &queue;
	return safe;
}

void guard_leave(void) {
	pthread_mutex_lock(&lock);
	// At the end of even a nested step, this thread is in no operation.
	own_step.first_free = frees_delayed;
	if (--depth == 0) {
		struct step **link = &steps;
		while (*link != &own_step) link = &(*link)->next;
		*link = own_step.next;
	}
	struct delayed_free *safe = take_safe_frees();
	pthread_mutex_unlock(&lock);
	while (safe) {
		struct delayed_free *next = safe->next;
		safe->release(safe->handle);
		__real_free(safe);
		safe = next;
	}
}

// Inside a step a free is the code's own, and happens at once. Outside it may
// be a finalizer's, and waits for the steps that are under way.
static void free_when_safe(void (*release)(void *), void *handle) {
	struct delayed_free *delayed = NULL;
	if (depth == 0) {
		pthread_mutex_lock(&lock);
		if (steps) {
			delayed = __real_malloc(sizeof *delayed);
			if (!delayed) abort();
			*delayed = (struct delayed_free){frees_delayed++, release, handle, NULL};
			*queue_end = delayed;
			queue_end = &delayed->next;
		}
		pthread_mutex_unlock(&lock);
	}
	if (!delayed) release(handle);
}

void __wrap_at_free(void *tensor) { free_when_safe(__real_at_free, tensor); }

void __wrap_ats_free(void *scalar) { free_when_safe(__real_ats_free, scalar); }

// Inside a step, each malloc(0) gets the next of these, with room for an operation's results.
enum { RESULT_SLOTS = 64, RESULTS_IN_SLOT = 16 };
static __thread void *results[RESULT_SLOTS][RESULTS_IN_SLOT];
static __thread unsigned next_slot;

void *__wrap_malloc(size_t size) {
	if (size > 0 || depth == 0) return __real_malloc(size);
	return memset(results[next_slot++ % RESULT_SLOTS], 0, sizeof results[0]);
}

void __wrap_free(void *memory) {
	if ((uintptr_t)memory - (uintptr_t)results >= sizeof results) __real_free(memory);
}
