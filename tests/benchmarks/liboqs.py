"""liboqs as a speed baseline. LIBOQS names the shared library; docs/performance.md builds it."""

import ctypes
import os
import sys
from functools import cache


class _Header(ctypes.Structure):
    """The start of OQS_KEM in liboqs 0.13's kem.h."""

    _fields_ = (
        ("method_name", ctypes.c_char_p),
        ("alg_version", ctypes.c_char_p),
        ("claimed_nist_level", ctypes.c_uint8),
        ("ind_cca", ctypes.c_bool),
        *((name, ctypes.c_size_t) for name in ("pk", "sk", "ct", "ss")),
    )


_RANDOMBYTES = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)
_callbacks = []
AVAILABLE = bool(os.environ.get("LIBOQS"))
HOW_TO_GET = (
    "The liboqs baseline did not run, so its targets were not checked. Build liboqs as\n"
    '"Building liboqs" in docs/performance.md shows, and set LIBOQS to its liboqs.so.'
)


@cache
def library():
    try:
        loaded = ctypes.CDLL(os.environ["LIBOQS"])
    except OSError as error:
        sys.exit(f"LIBOQS must be the path of liboqs.so: {error}")
    loaded.OQS_init()
    loaded.OQS_KEM_new.restype = ctypes.POINTER(_Header)
    return loaded


def use_randomness(draw):
    """Make liboqs call `draw(size)` for its random bytes, or the system if `draw` is None."""
    if draw is None:
        library().OQS_randombytes_switch_algorithm(b"system")
    else:
        _callbacks[:] = [_RANDOMBYTES(lambda out, size: ctypes.memmove(out, draw(size), size))]
        library().OQS_randombytes_custom_algorithm(_callbacks[0])


class Kem:
    """One algorithm, such as BIKE-L1. Results stay in `pk`, `sk`, `ct` and `ss`, uncopied."""

    def __init__(self, name):
        self._library = library()
        self._handle = self._library.OQS_KEM_new(name.encode())
        if not self._handle:
            sys.exit(f"This build of liboqs has no {name}.")
        sizes = self._handle.contents
        self.pk, self.sk, self.ct, self.ss = map(
            ctypes.create_string_buffer, (sizes.pk, sizes.sk, sizes.ct, sizes.ss)
        )

    def keypair(self):
        assert self._library.OQS_KEM_keypair(self._handle, self.pk, self.sk) == 0

    def encaps(self):
        assert self._library.OQS_KEM_encaps(self._handle, self.ct, self.ss, self.pk) == 0

    def decaps(self):
        assert self._library.OQS_KEM_decaps(self._handle, self.ss, self.ct, self.sk) == 0
