"""Vectors as memory images for a test bench: `$readmemh` and `$readmemb` files, and `.npz`.

Every format holds the same arrays: one for each field, with a row for each vector or, for a
per-key field, for each key; `key`, each vector's row in those; `NAME_given` for each output; and
`NAME_length` for each byte string of variable length.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal
from zipfile import ZipFile

import numpy as np

from pqrig_vectors.errors import RequestError, did_you_mean
from pqrig_vectors.fields import Bytes, Field, Flag, Kind, Numbers, Value
from pqrig_vectors.files.text import located, replacing, writing
from pqrig_vectors.layout import Layout, NotRepresentableError, Packer
from pqrig_vectors.suite import Suite, Vector

Format = Literal["memh", "memb", "npz"]
_CHUNK_BYTES = 1 << 17


@dataclass
class _Array:
    """Rows wait in a temporary file, so that memory does not grow with their number."""

    packer: Packer
    spool: IO[bytes]
    rows: int = 0

    def add(self, value: Value | None) -> None:
        self.spool.write(bytes(self.packer.size) if value is None else self.packer.pack(value))
        self.rows += 1

    def chunks(self) -> Iterator[bytes]:
        self.spool.seek(0)
        return iter(lambda: self.spool.read(_CHUNK_BYTES), b"")


@dataclass
class _Names:
    spool: IO[str]
    count: int = 0
    longest: int = 1

    def add(self, name: str) -> None:
        print(name, file=self.spool)
        self.count, self.longest = self.count + 1, max(self.longest, len(name))

    def __iter__(self) -> Iterator[str]:
        self.spool.seek(0)
        return (line.removesuffix("\n") for line in self.spool)


def find_field(suite: Suite[Any], name: str) -> Field:
    for field in suite.fields:
        if field.name == name:
            return field
    hint = did_you_mean(name, (field.name for field in suite.fields))
    raise RequestError(f"{suite.name} has no field {name!r}.{hint}")


def export_vectors(
    suite: Suite[Any],
    path: str | PathLike[str],
    vectors: Iterable[Vector],
    layouts: Mapping[str, Layout],
    format: Format,
) -> int:
    """Write the fields that `layouts` names; return the number of vectors.

    `path` is a file for `npz`, and a folder for the others.
    """
    path = Path(path)
    folder = path.parent if format == "npz" else path
    try:
        if format != "npz":
            folder.mkdir(exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RequestError(f"Cannot write in the folder {folder}: {error.strerror}") from None
    with _spooled(suite, vectors, layouts, folder) as (names, arrays):
        if format == "npz":
            _write_npz(path, names, arrays)
        else:
            for name, array in arrays.items():
                _write_memory(path / f"{name}.{format}", array, 4 if format == "memh" else 1)
            _write_index(path, names, arrays)
    return names.count


@contextmanager
def _spooled(
    suite: Suite[Any], vectors: Iterable[Vector], layouts: Mapping[str, Layout], folder: Path
) -> Iterator[tuple[_Names, dict[str, _Array]]]:
    fields = [find_field(suite, name) for name in layouts]
    per_key = [field for field in fields if field.per_key]
    _require_free_names(fields)
    arrays: dict[str, _Array] = {}
    with ExitStack() as stack:
        names = _Names(stack.enter_context(TemporaryFile("w+", encoding="utf-8", dir=folder)))

        def add(name: str, kind: Kind, layout: Layout, value: Value | None) -> None:
            with located(f"vector {vector.name}, field {name}"):
                if name not in arrays:
                    spool = stack.enter_context(TemporaryFile(dir=folder))
                    arrays[name] = _Array(Packer(kind, layout), spool)
                try:
                    arrays[name].add(value)
                except NotRepresentableError as error:
                    raise RequestError(f"{error}; give its layout more slots") from None

        word, bit, last_key, keys = Layout(width=32), Layout(width=1), None, 0
        for vector in vectors:
            names.add(vector.name)
            key = [field.value_in(vector.inputs) for field in per_key]
            is_new, last_key = key != last_key, key
            keys += is_new
            if per_key:
                add("key", Numbers(1, 32), word, (keys - 1,))
            traces = suite.trace(vector.inputs) if any(field.trace for field in fields) else {}
            values = {"input": vector.inputs, "output": {**traces, **vector.expected}}
            for field in (field for field in fields if is_new or not field.per_key):
                value = field.value_in(values[field.role])
                add(field.name, field.kind, layouts[field.name], value)
                if field.role == "output":
                    add(f"{field.name}_given", Flag(), bit, value is not None)
                if isinstance(field.kind, Bytes) and field.kind.variable:
                    add(f"{field.name}_length", Numbers(1, 32), word, (len(value or b""),))
        if not names.count:
            raise RequestError("There are no vectors to write")
        yield names, arrays


def _require_free_names(fields: list[Field]) -> None:
    """An added scheme's field could otherwise share an array with the export's own records."""
    taken = {"key", "names"} | {f"{f.name}_{what}" for f in fields for what in ("given", "length")}
    for field in fields:
        if field.name in taken:
            raise RequestError(f"Cannot export the field {field.name}: an export uses that name")


def _write_npz(path: Path, names: _Names, arrays: Mapping[str, _Array]) -> None:
    """As `numpy.savez` does, but that needs every array in memory."""
    with replacing(path) as partial, ZipFile(partial, "w") as archive:

        def write(name: str, dtype: str, shape: tuple[int, ...], data: Iterable[bytes]) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": dtype, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(member, header)
                member.writelines(data)

        padded = (name.ljust(names.longest, "\0").encode("utf-32-le") for name in names)
        write("names", f"<U{names.longest}", (names.count,), padded)
        for name, array in arrays.items():
            shape, stride = (array.rows, array.packer.words), array.packer.layout.stride
            if stride <= 8:
                write(name, f"<u{stride}", shape, array.chunks())
            else:
                write(name, "u1", (*shape, stride), array.chunks())


def _write_memory(path: Path, array: _Array, digit_bits: int) -> None:
    layout = array.packer.layout
    digits = -(-layout.width // digit_bits)
    pattern = "{:02x}" if digit_bits == 4 else "{:08b}"
    spellings = np.array([pattern.format(byte) for byte in range(256)], "S")
    with replacing(path) as partial, partial.open("wb") as file:
        for chunk in array.chunks():
            words = np.frombuffer(chunk, np.uint8).reshape(-1, layout.stride)
            lines = np.full((len(words), digits + 1), ord("\n"), np.uint8)
            lines[:, :-1] = spellings.take(words[:, ::-1]).view(np.uint8)[:, -digits:]
            file.write(lines.data)


def _write_index(folder: Path, names: _Names, arrays: Mapping[str, _Array]) -> None:
    with writing(folder / "names.txt") as file:
        file.writelines(f"{name}\n" for name in names)
    with writing(folder / "sizes.vh") as file:
        print(f"localparam integer VECTORS = {names.count};", file=file)
        for name, array in arrays.items():
            packer = array.packer
            sizes = {"WIDTH": packer.layout.width, "WORDS": packer.words, "ROWS": array.rows}
            listed = ", ".join(f"{name.upper()}_{what} = {size}" for what, size in sizes.items())
            print(f"localparam integer {listed};", file=file)
