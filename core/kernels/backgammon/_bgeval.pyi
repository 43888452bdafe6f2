from typing import Any

from _cffi_backend import FFI

class _Lib:
    BG_MAX_PLIES: int
    BG_CUBES: int
    BG_CENTRED: int
    def __getattr__(self, name: str) -> Any: ...

ffi: FFI
lib: _Lib
