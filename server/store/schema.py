"""The database's tables. Its `user_version` counts the migrations that it has had."""

APPLICATION_ID = int.from_bytes(b"card", "big")

# A released migration is never edited: a change is a new one at the end.
MIGRATIONS = [
    """
    CREATE TABLE players (
        name_key TEXT PRIMARY KEY,
        name TEXT NOT NULL
    );
    CREATE TABLE tokens (
        hash BLOB PRIMARY KEY,
        name_key TEXT NOT NULL
    );
    CREATE TABLE claims (
        name_key TEXT NOT NULL,
        sole INTEGER NOT NULL,
        hash BLOB NOT NULL UNIQUE,
        expires REAL NOT NULL,
        PRIMARY KEY (name_key, sole)
    );
    CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        creator TEXT NOT NULL,
        create_key BLOB,
        status TEXT NOT NULL,
        changed REAL NOT NULL,
        record BLOB NOT NULL
    );
    CREATE UNIQUE INDEX tables_by_key ON tables (creator, create_key) WHERE create_key IS NOT NULL;
    CREATE INDEX open_tables ON tables (status, changed) WHERE status != 'over';
    CREATE TABLE members (
        player TEXT NOT NULL,
        code TEXT NOT NULL,
        PRIMARY KEY (player, code)
    ) WITHOUT ROWID;
    CREATE INDEX members_by_table ON members (code);
    CREATE TABLE moves (
        code TEXT NOT NULL,
        number INTEGER NOT NULL,
        record BLOB NOT NULL,
        PRIMARY KEY (code, number)
    ) WITHOUT ROWID;
    CREATE TABLE recent_moves (
        id INTEGER PRIMARY KEY,
        entries BLOB NOT NULL
    );
    CREATE TABLE materials (
        hash BLOB PRIMARY KEY,
        content BLOB NOT NULL
    );
    CREATE TABLE results (
        code TEXT NOT NULL,
        player TEXT NOT NULL,
        finished REAL NOT NULL,
        place INTEGER NOT NULL,
        rating INTEGER,
        rating_change INTEGER,
        PRIMARY KEY (code, player)
    ) WITHOUT ROWID;
    CREATE INDEX results_by_player ON results (player, finished, code);
    CREATE TABLE ratings (
        game TEXT NOT NULL,
        player TEXT NOT NULL,
        house INTEGER NOT NULL,
        mu REAL NOT NULL,
        sigma REAL NOT NULL,
        rating INTEGER NOT NULL,
        games INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        PRIMARY KEY (game, player, house)
    ) WITHOUT ROWID;
    CREATE INDEX ratings_by_rating ON ratings (game, rating DESC, player, house);
    CREATE TABLE snapshots (
        code TEXT PRIMARY KEY,
        record BLOB NOT NULL
    );
    """,
    """
    CREATE TABLE chats (
        code TEXT PRIMARY KEY,
        record BLOB NOT NULL
    );
    CREATE TABLE skeletons (
        skeleton TEXT PRIMARY KEY
    ) WITHOUT ROWID;
    CREATE TABLE player_data (
        player TEXT NOT NULL,
        subject TEXT NOT NULL,
        record BLOB NOT NULL,
        PRIMARY KEY (player, subject)
    );
    CREATE TABLE tournaments (
        code TEXT PRIMARY KEY,
        host TEXT NOT NULL,
        status TEXT NOT NULL,
        changed REAL NOT NULL,
        version BIGINT NOT NULL,
        record BLOB NOT NULL
    );
    CREATE INDEX open_tournaments ON tournaments (changed) WHERE status != 'over';
    CREATE TABLE tournament_parts (
        code TEXT NOT NULL,
        kind TEXT NOT NULL,
        number BIGINT NOT NULL,
        version BIGINT NOT NULL,
        record BLOB NOT NULL,
        PRIMARY KEY (code, kind, number)
    );
    CREATE INDEX parts_by_version ON tournament_parts (code, version);
    CREATE TABLE placings (
        code TEXT NOT NULL,
        player TEXT NOT NULL,
        finished REAL NOT NULL,
        season TEXT NOT NULL,
        place INTEGER,
        field INTEGER NOT NULL,
        net REAL NOT NULL,
        PRIMARY KEY (code, player)
    );
    CREATE INDEX placings_by_player ON placings (player, finished);
    CREATE INDEX placings_by_season ON placings (season) WHERE season != '';
    CREATE INDEX tokens_by_name ON tokens (name_key);
    CREATE TABLE origin (
        identity TEXT NOT NULL
    );
    """,
]
