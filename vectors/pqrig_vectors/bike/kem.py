"""BIKE's bytes, hashes and samplers (specification 5.1, section 2; 4.2 differs in the sampler)."""

from collections.abc import Iterable, Mapping
from hashlib import sha3_384, shake_256

import numpy as np

from pqrig_vectors.bike.settings import BikeSettings
from pqrig_vectors.bitflip.kem import Part, QuasiCyclicKem, SecretKey
from pqrig_vectors.errors import RequestError
from pqrig_vectors.fields import Bits, Bytes, Positions, Value, Values
from pqrig_vectors.kem import KemKinds
from pqrig_vectors.layout import ones_of
from pqrig_vectors.ring.arithmetic import as_value
from pqrig_vectors.ring.kernels import Words
from pqrig_vectors.ring.sampling import Sample, sample_by_rejection, sample_by_scaling

# The size of m, sigma, the key seed and every digest.
SEED = 32


class Bike(QuasiCyclicKem[BikeSettings]):
    """Version 5.1. `sk` is the positions of h0 and h1, then h0, h1, pk and sigma."""

    pivot = 0
    retries = False
    ct_parts = ("c0", "c1")
    accepted_key = "K(m', ct)"

    def declare_kinds(self) -> KemKinds:
        size, drawn = self.ring.size, Bytes(2 * SEED)
        sk = Bytes(8 * self.settings.v + 3 * size + SEED)
        return KemKinds(Bytes(size), sk, Bytes(size + SEED), Bytes(SEED), drawn, drawn)

    def rsp_title(self, set_name: str) -> str:
        return "BIKE"

    def relatives(self) -> Mapping[str, "Bike"]:
        version, other = ("5.1", Bike) if self.retries else ("4.2", BikeRound3)
        return {f"the core follows another revision, bike-v{version}": other(self.settings)}

    def pack(self, blocks: Words) -> bytes:
        return blocks.view(np.uint8)[:, : self.ring.size].tobytes()

    def unpack(self, data: bytes) -> Words:
        return self.ring.from_bytes(data)

    def sample(self, seed: bytes, bound: int, weight: int, blocks: int) -> Sample:
        return sample_by_scaling(shake_256(seed).digest, bound, weight, blocks)

    def sample_key(self, random: bytes) -> Sample:
        return self.sample(random[:SEED], self.ring.p, self.settings.v, 2)

    def sample_error(self, message: bytes) -> Sample:
        return self.sample(message, 2 * self.ring.p, self.settings.t, 1)

    def derive_key(self, random: bytes) -> SecretKey:
        return SecretKey(self.sample_key(random).positions, random[SEED:])

    def write_sk(self, key: SecretKey, pk: bytes) -> bytes:
        dense = self.pack(self.ring.from_blocks(key.columns))
        return b"".join((key.columns.astype("<u4").tobytes(), dense, pk, key.rejection_secret))

    def read_sk(self, sk: bytes) -> SecretKey:
        columns = np.frombuffer(sk, "<u4", 2 * self.settings.v).astype(np.int64)
        return SecretKey(columns.reshape(2, -1), sk[-SEED:])

    def copies_agree(self, key: SecretKey, sk: bytes) -> bool:
        return sk == self.write_sk(key, sk[-SEED - self.ring.size : -SEED])

    def mask(self, packed_error: bytes) -> bytes:
        return sha3_384(packed_error).digest()[:SEED]

    def shared_secret(self, message: bytes, packed_error: bytes, ct: bytes) -> bytes:
        return sha3_384(message + ct).digest()[:SEED]

    def rejection_key(self, secret: bytes, ct: bytes) -> bytes:
        return self.shared_secret(secret, b"", ct)

    def parts_of(self, name: str) -> Iterable[Part]:
        p, v, size = self.ring.p, self.settings.v, self.ring.size
        if name == "encaps_random":
            return [Part.cut("m", 0, SEED, "The message; the other 32 bytes are thrown away")]
        if name == "keygen_random":
            return [
                Part.cut("key_seed", 0, SEED, "What the key's positions are drawn from"),
                Part.cut("random_sigma", SEED, SEED, "What becomes sigma"),
            ]

        def poly(index: int, name: str, weight: int | None, about: str) -> Part:
            part = Part.cut(name, 8 * v + index * size, size, about)
            return part._replace(kind=Bits(p, weight=weight))

        def positions(sk: bytes) -> Value:
            return as_value(self.read_sk(sk).columns)

        return [
            Part("h", Positions(p, v, 2), "The positions of h0 and of h1", positions),
            poly(0, "h0", v, "The first secret polynomial"),
            poly(1, "h1", v, "The second secret polynomial"),
            poly(2, "sk_pk", None, "The secret key's copy of the public key"),
            Part.cut("sigma", 8 * v + 3 * size, SEED, "The rejection secret"),
        ]

    def split_short_sk(self, sk: bytes) -> Values | None:
        size = self.ring.size
        if len(sk) != 2 * size + SEED:
            return None
        return {"h0": sk[:size], "h1": sk[size : 2 * size], "sigma": sk[2 * size :]}

    def join(self, name: str, parts: Values) -> Value | None:
        match name, parts:
            case "random", {"m": message}:
                return message + bytes(SEED)
            case "random", {"key_seed": seed, "random_sigma": sigma}:
                return seed + sigma
            case "sk", {"h": h, "sigma": sigma}:
                return self.sk_from(h, sigma)
            case "sk", {"h0": h0, "h1": h1, "sigma": sigma}:
                h = [ones_of(block) for block in (h0, h1)]
                if any(len(block) != self.settings.v for block in h):
                    raise RequestError(
                        f"expected {self.settings.v} ones in each of h0 and h1, "
                        f"not {len(h[0])} and {len(h[1])}"
                    )
                return self.sk_from(h, sigma)
        return super().join(name, parts)


class BikeRound3(Bike):
    """Version 4.2."""

    retries = True

    def sample(self, seed: bytes, bound: int, weight: int, blocks: int) -> Sample:
        stream = shake_256(seed).digest
        return sample_by_rejection(stream, bound, weight, blocks, 4, bound.bit_length())
