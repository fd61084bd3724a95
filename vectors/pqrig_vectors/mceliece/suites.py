"""The four suites of a Classic McEliece set."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar, cast

import numpy as np

from pqrig_vectors.fields import Bits, Bytes, Field, Flag, Kind, Numbers, Role, Value, Values
from pqrig_vectors.kem import DecapsSuite, EncapsSuite, Kem, KemSuite, KeygenSuite
from pqrig_vectors.layout import bits_of
from pqrig_vectors.mceliece.cases import Probe, Prober
from pqrig_vectors.mceliece.field import read_words
from pqrig_vectors.mceliece.keys import SecretKey, attempts
from pqrig_vectors.mceliece.model import HASH_SIZE, McEliece, prefixed_hash
from pqrig_vectors.mceliece.settings import McElieceSettings
from pqrig_vectors.suite import Case, Model, Vector, random_name


def _part(
    name: str, kind: Kind, role: Role, description: str, source: str, derive: Callable[..., Value]
) -> Field:
    per_key = role == "input" and source in ("pk", "sk")
    derive = lru_cache(1)(derive) if per_key else derive
    return Field(name, kind, role, description, per_key, source=source, derive=derive)


def _trace(name: str, kind: Kind, description: str) -> Field:
    return Field(name, kind, "output", description, trace=True)


class _Suite(KemSuite[McElieceSettings]):
    kem_type: ClassVar[type[Kem[Any]]] = McEliece

    @property
    def model(self) -> McEliece:
        return cast(McEliece, self.kem)

    @cached_property
    def prober(self) -> Prober:
        return Prober(self, self.model)

    def sk_parts(self, role: Role, *names: str) -> Iterator[Field]:
        settings, sizes = self.settings, SecretKey.sizes(self.settings)
        m, split = settings.m, partial(SecretKey.split, settings)
        yield _part(
            "g",
            Numbers(settings.t, m),
            role,
            "Goppa polynomial from x^0 up, without its leading 1",
            "sk",
            lambda sk: tuple(read_words(split(sk).g, m).tolist()),
        )
        yield _part(
            "support",
            Numbers(settings.n, m),
            role,
            "The field element of each position",
            "sk",
            lambda sk: tuple(split(sk).support(settings).tolist()),
        )
        descriptions = {
            "s": "Rejection secret",
            "control_bits": "Field ordering, as the switches of a Benes network",
            "delta": "Seed of the attempt that succeeded",
            "pivots": "Pivot word",
        }
        for name in names:
            derive = partial(lambda name, sk: getattr(split(sk), name), name)
            yield _part(name, Bytes(sizes[name]), role, descriptions[name], "sk", derive)

    def pk_parts(self, role: Role) -> Iterator[Field]:
        mt, k = self.settings.mt, self.settings.k

        def entries(order: Any, pk: bytes) -> bytes:
            bits = bits_of(pk).reshape(mt, -1)[:, :k]
            return np.packbits(bits.ravel(order), bitorder="little").tobytes()

        yield _part("rows", Bits(k, mt), role, "T, a block a row", "pk", partial(entries, "C"))
        yield _part("columns", Bits(mt, k), role, "T transposed", "pk", partial(entries, "F"))

    def ct_parts(self, role: Role) -> Iterator[Field]:
        yield _part(
            "c0", Bits(self.settings.mt), role, "The syndrome (I | T)e", "ct", self.model.c0
        )
        if self.settings.confirmation:
            yield _part(
                "c1", Bytes(HASH_SIZE), role, "Confirmation", "ct", lambda c: c[-HASH_SIZE:]
            )

    @property
    def error_kind(self) -> Bits:
        return Bits(self.settings.n, weight=self.settings.t)


class _Decoding(_Suite):
    def declare_cases(self) -> Mapping[str, Case]:
        def case(make: Callable[[int], Probe], seed: int) -> tuple[Values, Values]:
            return self.solved(**make(seed)._asdict())

        makers = self.prober.ciphertexts(whole_kem=self.operation == "decaps")
        return {name: partial(case, make) for name, make in makers.items()}

    def trace_fields(self) -> Iterator[Field]:
        m, t = self.settings.m, self.settings.t
        yield _trace("syndrome", Numbers(2 * t, m), "Double-sized syndrome, over g^2")
        yield _trace("locator", Numbers(t + 1, m), "Monic error locator from x^0 up")
        yield _trace("roots", self.error_kind, "Where the locator is zero, before any check")

    def trace(self, inputs: Values) -> Values:
        decoded = self.model.decoder(inputs["sk"]).decode(inputs["ct"])
        return {
            "syndrome": tuple(decoded.syndrome.tolist()),
            "locator": tuple(decoded.locator.tolist()),
            "roots": self.model.dense(decoded.roots),
        }


class _DecodingModel(McEliece):
    unused_parts = frozenset({"s", "c1"})


class Decode(_Decoding):
    kem_type = _DecodingModel

    def declare_fields(self) -> tuple[Field, ...]:
        return (
            Field("sk", self.kem.kinds.sk, "input", "Secret key", per_key=True),
            Field("ct", self.kem.kinds.ct, "input", "Ciphertext"),
            Field("error", self.error_kind, "output", "The error; not compared on failure"),
            Field("fail", Flag(), "output", "Whether no error of weight t has this syndrome"),
            *self.sk_parts("input", "control_bits"),
            *self.ct_parts("input"),
            *(self.trace_fields() if self.settings.oracle == "model" else ()),
        )

    def random_vectors(self, seed: int, indices: range) -> Iterator[Vector]:
        for key, index, random in self.keyed(seed, indices):
            ct, error = self.model.encode(key.pk, self.model.sample(random))
            expected = {"error": error, "fail": False}
            yield Vector(random_name(index), {"sk": key.sk, "ct": ct}, expected)

    def solve(self, inputs: Values) -> Values:
        error = self.model.decode(inputs["sk"], inputs["ct"])
        return {"fail": True} if error is None else {"error": error, "fail": False}

    def advice_if_omitted(self, name: str) -> str:
        if name != "fail" or self.settings.oracle == "planted":
            return ""
        return "For a core with no fail output, --set oracle=planted leaves out such vectors."

    def trace(self, inputs: Values) -> Values:
        return super().trace(inputs) if self.settings.oracle == "model" else {}


class Decaps(_Decoding, DecapsSuite[McElieceSettings]):
    def extra_fields(self) -> Iterator[Field]:
        yield from self.sk_parts("input", "s", "control_bits")
        yield from self.ct_parts("input")
        yield from self.trace_fields()

    def mistakes(self) -> Mapping[str, Model]:
        def accepts(inputs: Values) -> Values:
            return {"ss": prefixed_hash(1, self.trace(inputs)["roots"] + inputs["ct"])}

        def rejects_with_one(inputs: Values) -> Values:
            secret = SecretKey.split(self.settings, inputs["sk"]).s
            return {"ss": prefixed_hash(1, secret + inputs["ct"])}

        return {
            "returned H(1, e', ct): implicit rejection is missing": accepts,
            "returned H(1, s, ct): a rejection must start the hash with 0": rejects_with_one,
            **super().mistakes(),
        }


class _EncapsulatingModel(McEliece):
    def check(self, name: str, value: Value) -> None:
        if name == "random":
            self.sample(value)


class Encaps(_Suite, EncapsSuite[McElieceSettings]):
    kem_type = _EncapsulatingModel

    def extra_fields(self) -> Iterator[Field]:
        def error(random: bytes) -> bytes:
            return self.model.dense(self.model.sample(random))

        yield from self.pk_parts("input")
        yield _part("error", self.error_kind, "input", "What the sampler gives", "random", error)
        yield from self.ct_parts("output")

    def declare_cases(self) -> Mapping[str, Case]:
        def case(make: Callable[[int], bytes], seed: int) -> tuple[Values, Values]:
            return self.solved(pk=self.key(seed).pk, random=make(seed))

        def padded(seed: int) -> tuple[Values, Values]:
            pk, random = self.key(seed).pk, self.encaps_random(seed, "padding")
            return self.solved(pk=pk[:-1] + bytes([pk[-1] | 0x80]), random=random)

        makers = self.prober.sampler_inputs()
        cases: dict[str, Case] = {name: partial(case, make) for name, make in makers.items()}
        if self.settings.padding_cases and self.settings.k % 8:
            cases["padding-bit-set"] = padded
        return cases


class Keygen(_Suite, KeygenSuite[McElieceSettings]):
    def extra_fields(self) -> Iterator[Field]:
        yield from self.pk_parts("output")
        yield from self.sk_parts("output", "s", "control_bits", "delta", "pivots")
        yield _trace("attempts", Numbers(1, 16), "Attempts made, with the one that succeeded")

    def declare_cases(self) -> Mapping[str, Case]:
        def case(make: Callable[[int], bytes], seed: int) -> tuple[Values, Values]:
            return self.solved(random=make(seed))

        return {name: partial(case, make) for name, make in self.prober.key_seeds().items()}

    def trace(self, inputs: Values) -> Values:
        return {"attempts": (sum(1 for _ in attempts(self.settings, inputs["random"])),)}
