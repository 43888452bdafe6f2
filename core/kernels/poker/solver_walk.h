/* One pass of discounted CFR over all hands at once. It is included once for each kind of processor.
 *
 * Along the tree a vector holds eight hands. At its ends the rows are transposed, so that a vector
 * holds one hand at eight ends, and the sums by card and by strength need no gather.
 */
#define Vec NAMED(Vec)
#define splat NAMED(splat)
#define add NAMED(add)
#define sub NAMED(sub)
#define mul NAMED(mul)
#define quotient NAMED(quotient)
#define larger NAMED(larger)
#define transpose NAMED(transpose)

#ifdef SOLVER_AVX2
typedef __m256 Vec;
TARGET INLINE Vec splat(float x) { return _mm256_set1_ps(x); }
TARGET INLINE Vec add(Vec a, Vec b) { return _mm256_add_ps(a, b); }
TARGET INLINE Vec sub(Vec a, Vec b) { return _mm256_sub_ps(a, b); }
TARGET INLINE Vec mul(Vec a, Vec b) { return _mm256_mul_ps(a, b); }
TARGET INLINE Vec quotient(Vec a, Vec b) { return _mm256_div_ps(a, b); }
TARGET INLINE Vec larger(Vec a, Vec b) { return _mm256_max_ps(a, b); }

TARGET INLINE void transpose(const Vec *from, Vec *to) {
    Vec pairs[LANES], fours[LANES];
    for (int i = 0; i < LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_ps(from[i], from[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_ps(from[i], from[i + 1]);
    }
    for (int i = 0; i < LANES; i += 4)
        for (int j = 0; j < 2; j++) {
            fours[i + 2 * j] = _mm256_shuffle_ps(pairs[i + j], pairs[i + j + 2], 0x44);
            fours[i + 2 * j + 1] = _mm256_shuffle_ps(pairs[i + j], pairs[i + j + 2], 0xee);
        }
    for (int i = 0; i < 4; i++) {
        to[i] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x20);
        to[i + 4] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
    }
}
#else
typedef struct {
    float at[LANES];
} Vec;
#define BY_LANE(value)              \
    Vec result;                     \
    for (int i = 0; i < LANES; i++) \
        result.at[i] = value;       \
    return result
INLINE Vec splat(float x) { BY_LANE(x); }
INLINE Vec add(Vec a, Vec b) { BY_LANE(a.at[i] + b.at[i]); }
INLINE Vec sub(Vec a, Vec b) { BY_LANE(a.at[i] - b.at[i]); }
INLINE Vec mul(Vec a, Vec b) { BY_LANE(a.at[i] * b.at[i]); }
INLINE Vec quotient(Vec a, Vec b) { BY_LANE(a.at[i] / b.at[i]); }
INLINE Vec larger(Vec a, Vec b) { BY_LANE(a.at[i] > b.at[i] ? a.at[i] : b.at[i]); }

INLINE void transpose(const Vec *from, Vec *to) {
    for (int i = 0; i < LANES; i++)
        for (int j = 0; j < LANES; j++)
            to[i].at[j] = from[j].at[i];
}
#endif

#define ROW(table, node) ((Vec *)tree->table + (node) * tree->width)
/* With a constant count of moves, a node's vectors stay in registers. */
#define BY_MOVES(function, ...)                      \
    switch (node->moves) {                           \
    case 2: NAMED(function)(2, __VA_ARGS__); break;  \
    case 3: NAMED(function)(3, __VA_ARGS__); break;  \
    case 4: NAMED(function)(4, __VA_ARGS__); break;  \
    default: NAMED(function)(node->moves, __VA_ARGS__); \
    }

/* Odds in proportion to the positive regrets, or with none, equal ones. */
TARGET INLINE void NAMED(match)(int moves, const Vec *regrets, int width, Vec *odds) {
    Vec zero = splat(0), total = zero;
    for (int move = 0; move < moves; move++)
        total = add(total, odds[move] = larger(regrets[move * width], zero));
    Vec even = larger(sub(splat(1e-20f), total), zero);
    Vec scale = quotient(splat(1), add(total, mul(even, splat((float)moves))));
    for (int move = 0; move < moves; move++)
        odds[move] = mul(add(odds[move], even), scale);
}

/* Divides the rival's reach among their moves, and counts those towards their average. */
TARGET INLINE void NAMED(divide)(int moves, const Tree *tree, int child, const Vec *reach,
                                 Pass pass) {
    int width = tree->width;
    Vec *average = ROW(average, child), *after = ROW(work, child), odds[MOST_MOVES];
    const Vec *source = pass.learns ? ROW(regrets, child) : average;
    for (int i = 0; i < width; i++) {
        NAMED(match)(moves, source + i, width, odds);
        /* A hand that never comes here still gets a strategy, for a person who does. */
        Vec here = reach[i], weight = mul(add(here, splat(1e-7f)), splat(pass.weight));
        for (int move = 0, at = i; move < moves; move++, at += width) {
            after[at] = mul(here, add(odds[move], splat(pass.tremble)));
            average[at] = add(average[at], mul(weight, odds[move]));
        }
    }
}

TARGET INLINE void NAMED(learn)(int moves, const Tree *tree, int child, Vec *value, Pass pass) {
    int width = tree->width;
    Vec *regrets = ROW(regrets, child), odds[MOST_MOVES];
    const Vec *values = ROW(work, child);
    for (int i = 0; i < width; i++) {
        Vec mean = splat(0);
        NAMED(match)(moves, regrets + i, width, odds);
        for (int move = 0; move < moves; move++)
            mean = add(mean, mul(odds[move], values[move * width + i]));
        for (int move = 0, at = i; move < moves; move++, at += width) {
            Vec regret = add(regrets[at], sub(values[at], mean));
            /* Gains keep at least half, so this halves only the losses. */
            regrets[at] = larger(mul(regret, splat(pass.keep_gains)), mul(regret, splat(0.5f)));
        }
        value[i] = mean;
    }
}

TARGET INLINE void NAMED(combine)(int moves, const Tree *tree, int child, Vec *value, int chooses) {
    int width = tree->width;
    const Vec *values = ROW(work, child);
    for (int i = 0; i < width; i++) {
        Vec all = values[i];
        for (int move = 1; move < moves; move++)
            all = chooses ? larger(all, values[move * width + i]) : add(all, values[move * width + i]);
        value[i] = all;
    }
}

/* From the rival's reach at the root, finds it at every node. */
TARGET static void NAMED(descend)(const Tree *tree, const float **reach, Pass pass) {
    for (int n = 0; n < tree->count; n++) {
        const BetNode *node = tree->nodes + n;
        int child = node->first_child, is_own = node->seat == pass.player;
        if (node->moves && !is_own)
            BY_MOVES(divide, tree, child, (const Vec *)reach[n], pass)
        for (int move = 0; move < node->moves; move++)
            reach[child + move] = is_own ? reach[n] : (const float *)ROW(work, child + move);
    }
}

/* From the player's values at the ends, finds them at every node. */
TARGET static void NAMED(ascend)(const Tree *tree, Pass pass) {
    for (int n = tree->count - 1; n >= 0; n--) {
        const BetNode *node = tree->nodes + n;
        if (!node->moves)
            continue;
        if (node->seat != pass.player)
            BY_MOVES(combine, tree, node->first_child, ROW(work, n), 0)
        else if (pass.learns)
            BY_MOVES(learn, tree, node->first_child, ROW(work, n), pass)
        else
            NAMED(combine)(node->moves, tree, node->first_child, ROW(work, n), 1);
    }
}

/* The values at the ends of a graded river, where a vector holds one grade at eight stakes. */
TARGET INLINE void NAMED(settle_grades)(const Tree *tree, const float **reach, const Vec *stakes,
                                        int player) {
    for (int n = 0; n < RIVER_NODES; n++) {
        const BetNode *end = RIVER_TREE + n;
        if (end->moves)
            continue;
        const Vec *rival = (const Vec *)reach[n];
        Vec *value = ROW(work, n), stake = stakes[(int)end->stake], total = splat(0);
        for (int grade = 0; grade < GRADES; grade++)
            total = add(total, rival[grade]);
        Vec lead = sub(splat(0), total), folded = mul(stake, end->seat == player ? lead : total);
        for (int grade = 0; grade < GRADES; grade++) {
            Vec tied = rival[grade];
            value[grade] = end->seat == SHOWDOWN ? mul(stake, add(lead, tied)) : folded;
            lead = add(lead, add(tied, tied));
        }
    }
}

/* Plays every river after eight ends of the turn. Gives each hand's mean winnings as `results`. */
TARGET static void NAMED(play_rivers)(const Solver *s, int batch, const Vec *stakes, Pass pass) {
    const Rivers *r = s->rivers;
    const Vec *across = (const Vec *)s->across;
    Vec *rival = (Vec *)s->by_kind, *won = rival + r->kinds, total = splat(1e-30f);
    Vec graded[GRADES];
    const float *reach[RIVER_NODES] = {(const float *)graded};
    memset(rival, 0, 2 * r->kinds * sizeof(Vec));
    for (int hand = 0; hand < s->hands; hand++) {
        rival[r->kind_of[hand]] = add(rival[r->kind_of[hand]], across[hand]);
        total = add(total, across[hand]);
    }
    for (int river = 0; river < r->rivers; river++) {
        size_t at = (size_t)(batch * r->rivers + river) * RIVER_NODES * GRADES * LANES;
        Tree tree = {RIVER_TREE, RIVER_NODES, GRADES, r->regrets + at, r->average + at, r->work};
        const uint8_t *grade = r->grade[river];
        const float *left = r->cards_left[river];
        memset(graded, 0, sizeof graded);
        for (int kind = 0; kind < r->kinds; kind++)
            graded[grade[kind]] = add(graded[grade[kind]], mul(rival[kind], splat(left[kind])));
        for (int i = 0; i < GRADES; i++)
            graded[i] = mul(graded[i], splat(1 / r->cards[river]));
        NAMED(descend)(&tree, reach, pass);
        NAMED(settle_grades)(&tree, reach, stakes, pass.player);
        NAMED(ascend)(&tree, pass);
        for (int kind = 0; kind < r->kinds; kind++)
            won[kind] = add(won[kind], mul(((Vec *)r->work)[grade[kind]], splat(left[kind])));
    }
    /* A hand sees 46 rivers, and each river leaves the rival 46 in 48 of their range. */
    Vec scale = quotient(splat(48.0f / (46 * 46)), total);
    for (int hand = 0; hand < s->hands; hand++)
        ((Vec *)s->results)[hand] = mul(won[r->kind_of[hand]], scale);
}

/* Of the rival's reach as summed by card, and in all at 52, what shares no card with a hand. */
#define APART(sums, hand) sub(sub(sums[52], sums[s->low[hand]]), sums[s->high[hand]])

/* Sums the rival's reach by card. With `ranks`, each of `results` is twice the reach that the hand
 * beats plus the reach that it ties with, less the hand's own. */
TARGET INLINE void NAMED(tally)(const Solver *s, Vec *sums, int ranks) {
    const Vec *across = (const Vec *)s->across;
    Vec *results = (Vec *)s->results, total = splat(0);
    memset(sums, 0, 53 * sizeof(Vec));
    for (int from = 0, to = ranks ? 0 : s->hands; from < s->hands; from = to) {
        for (; to < s->hands && s->rank[to] == s->rank[from]; to++)
            results[to] = APART(sums, to);
        for (int hand = from; hand < to; hand++) {
            total = add(total, across[hand]);
            sums[s->low[hand]] = add(sums[s->low[hand]], across[hand]);
            sums[s->high[hand]] = add(sums[s->high[hand]], across[hand]);
        }
        sums[52] = total;
        for (int hand = from; ranks && hand < to; hand++)
            results[hand] = add(results[hand], APART(sums, hand));
    }
}

/* Turns the rival's reach at a batch of eight ends into the player's values there. */
TARGET static void NAMED(settle)(const Solver *s, int batch, Pass pass) {
    const Tree *tree = &s->tree;
    int first = batch * LANES, shows = first < s->showdowns, ends[LANES];
    Vec *across = (Vec *)s->across, *results = (Vec *)s->results, sums[53], block[LANES];
    /* By lane: the stake after 0, 1 and 2 more bets if it is a showdown, or else what a fold pays. */
    union {
        float at[4][LANES];
        Vec stakes[4];
    } lanes = {{{0}}};
    for (int lane = 0; lane < LANES; lane++) {
        ends[lane] = s->ends[first + lane < s->end_count ? first + lane : first];
        const BetNode *end = tree->nodes + ends[lane];
        if (end->seat == SHOWDOWN) {
            lanes.at[0][lane] = end->stake;
            lanes.at[1][lane] = stake_after(end->stake, 0.75f, s->all_in);
            lanes.at[2][lane] = stake_after(lanes.at[1][lane], 0.8f, s->all_in);
        } else
            lanes.at[3][lane] = end->seat == pass.player ? -end->stake : end->stake;
    }
    for (int i = 0; i < tree->width; i++) {
        for (int lane = 0; lane < LANES; lane++)
            block[lane] = ((const Vec *)s->reach[ends[lane]])[i];
        transpose(block, across + i * LANES);
    }
    if (shows && !s->rivers)
        NAMED(tally)(s, sums, 1);
    else
        NAMED(tally)(s, sums, 0);
    if (shows && s->rivers)
        NAMED(play_rivers)(s, batch, lanes.stakes, pass);
    for (int hand = 0; hand < s->hands; hand++) {
        /* The hand itself was taken away twice, once for each card. */
        Vec apart = APART(sums, hand), met = add(apart, across[hand]);
        Vec value = mul(met, lanes.stakes[3]);
        if (shows)
            value = add(value, s->rivers ? mul(met, results[hand])
                                         : mul(lanes.stakes[0], sub(results[hand], apart)));
        across[hand] = value;
    }
    for (int i = 0; i < tree->width; i++) {
        transpose(across + i * LANES, block);
        for (int lane = 0; lane < LANES && first + lane < s->end_count; lane++)
            ROW(work, ends[lane])[i] = block[lane];
    }
}

/* The rest of a pass, once it has descended. */
TARGET static void NAMED(evaluate)(const Solver *s, Pass pass) {
    for (int batch = 0; batch * LANES < s->end_count; batch++)
        NAMED(settle)(s, batch, pass);
    NAMED(ascend)(&s->tree, pass);
}

#undef Vec
#undef splat
#undef add
#undef sub
#undef mul
#undef quotient
#undef larger
#undef transpose
#undef NAMED
#undef TARGET
