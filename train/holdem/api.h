/* What Python sees of the trainer. cffi reads this too, so it has no directives. */

/* As `Node` in core/games/poker/bots/heads_up.py. */
typedef struct {
    int32_t first_child, row;
    float stake;
    uint8_t moves, seat, street, call;
} Node;

/* Of one move with one bucket: the gain that it would have made, and how much it was played. */
typedef struct {
    float regret, played;
} Cell;

typedef struct {
    const void *tables;
    const Node *nodes;
    const uint8_t *flops;       /* One flop of each kind that differs by more than suits. */
    const uint16_t *flop_kinds; /* The kind of each of the 22,100 flops. */
    const uint8_t *buckets;     /* By kind, then turn card (52 for none yet), then holding. */
    const void *river_splits;
    int river_buckets;
    Cell *cells;
    float habits[3]; /* The shares of rivals who mostly call, raise small, and go all in. */
    uint64_t random;
} Training;

/* Traits by holding, which are NaN for one that the board rules out. */
void river_traits(const void *tables, const uint8_t *board, float *traits);
/* The same for each of 52 turn cards, and then for the flop alone. */
void flop_traits(const void *tables, const uint8_t *flop, float *traits);
void sort_into_buckets(const float *traits, int count, const void *splits, int buckets,
                       uint8_t *out);

void train(Training *training, int deals);
