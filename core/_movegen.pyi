from _cffi_backend import FFI

class _Lib:
    BG_MAX_PLAYS: int
    BG_TOO_MANY: int
    BG_SHARED_POINT: int
    BG_NOT_BASE64: int
    BG_STRAY_BITS: int
    def bg_check(self, board: bytes, /) -> int: ...
    def bg_legal_plays(self, board: bytes, die1: int, die2: int, plays: FFI.CData, /) -> int: ...
    def bg_legal_steps(self, board: bytes, die1: int, die2: int, steps: FFI.CData, /) -> int: ...
    def bg_apply_each(
        self, board: bytes, plays: bytes, count: int, results: FFI.CData, /
    ) -> None: ...
    def bg_legal_plays_many(
        self,
        boards: bytes,
        dice1: bytes,
        dice2: bytes,
        row: int,
        rows: int,
        offsets: FFI.CData,
        plays: FFI.CData,
        room: int,
        /,
    ) -> int: ...
    def bg_apply_many(
        self, boards: bytes, rows: int, offsets: FFI.CData, plays: FFI.CData, results: FFI.CData, /
    ) -> None: ...
    def bg_write_id(self, board: bytes, id: FFI.CData, /) -> None: ...
    def bg_read_id(self, id: bytes, board: FFI.CData, /) -> int: ...

ffi: FFI
lib: _Lib
