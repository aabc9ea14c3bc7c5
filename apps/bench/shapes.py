"""Tables of many shapes for breadth.py, each in Faro's format and in the peers'."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import polars as pl
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
SMALL_FILES = 2000


@dataclass(frozen=True)
class Table:
    """Its key is the columns k0, k1 and so on. It has a column `value`, and perhaps some `extra` ones of doubles."""

    key: str = "integer"
    spread: str = "100k keys"
    rows: int = 4_000_000
    extras: int = 0
    format: str = "hdf5"

    @property
    def is_csv(self) -> bool:
        return "csv" in self.format

    @property
    def key_columns(self) -> list[str]:
        return [f"k{i}" for i in range({"composite": 2, "struct": 3}.get(self.key, 1))]


def numbers_for(table: Table, rng: np.random.Generator) -> NDArray[np.int64]:
    def scattered(indices: NDArray[np.int64]) -> NDArray[np.int64]:
        return (indices.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(2)).astype(np.int64)

    distinct = scattered(rng.permutation(table.rows))
    spreads: dict[str, Callable[[], NDArray[np.int64]]] = {
        "10 keys": lambda: scattered(rng.integers(0, 10, table.rows)),
        "100k keys": lambda: scattered(rng.integers(0, 100_000, table.rows)),
        "distinct": lambda: distinct,
        "zipf": lambda: scattered(rng.zipf(1.2, table.rows)),
        "sorted": lambda: np.sort(distinct),
        "reversed": lambda: np.sort(distinct)[::-1].copy(),
        "nearly equal": lambda: np.where(rng.random(table.rows) < 0.99, 1 << 40, distinct),
    }
    return spreads[table.spread]()


def keys_from(numbers: NDArray[np.int64], key: str) -> Columns:
    def text(prefix: str, width: int) -> NDArray[np.bytes_]:
        letters = (numbers[:, None] >> (4 * np.arange(width) + 62 - 4 * width)) % 16 + ord("a")
        return np.char.add(prefix.encode(), letters.astype(np.uint8).view(f"S{width}").ravel())

    if key == "short string":
        return {"k0": text("", 10)}
    if key == "ragged string":
        letters = text("", 15).astype("S15").view(np.uint8).reshape(-1, 15)
        lengths = 5 + numbers % 11
        return {"k0": (letters * (np.arange(15) < lengths[:, None])).view("S15").ravel()}
    if key == "long string":
        return {"k0": text("https://example.org/catalogue/products/items/", 15)}
    if key == "composite":
        return {"k0": numbers % 100, "k1": text("", 10)}
    if key == "struct":
        return {f"k{i}": (numbers >> 20 * i).astype(np.int32) % (1 << 20) for i in range(3)}
    return {"k0": numbers}


def write(stem: Path, table: Table, columns: Columns) -> None:
    flat = {name: values for name, values in columns.items() if values.ndim == 1}
    flat |= {f"extra_{i}": columns["extra"][:, i] for i in range(table.extras) if "extra" in columns}
    frame = pl.DataFrame(flat).with_columns(pl.col(pl.Binary).cast(pl.String))
    if table.format == "quoted csv":
        frame.with_columns(note=pl.format('said "{}",\nand left', "value")).write_csv(
            f"{stem}.csv", quote_style="non_numeric"
        )
    elif table.format == "small csv files":
        for index, part in enumerate(frame.iter_slices(max(1, len(frame) // SMALL_FILES))):
            part.write_csv(f"{stem}{index}.csv")
    elif table.is_csv:
        frame.write_csv(f"{stem}.csv")
    else:
        packed = table.format == "gzip hdf5"
        frame.write_parquet(f"{stem}.parquet", compression="gzip" if packed else "uncompressed")
        with h5py.File(f"{stem}.h5", "w") as file:
            if table.format == "compound hdf5":
                kind = np.dtype([(name, values.dtype) for name, values in columns.items()])
                columns = {"rows": np.rec.fromarrays(list(columns.values()), dtype=kind)}
            for name, values in columns.items():
                varies = table.format == "variable-length hdf5" and values.dtype.kind == "S"
                data = values.astype(h5py.string_dtype()) if varies else values
                file.create_dataset(name, data=data, compression="gzip" if packed else None, shuffle=packed)


def folder_for(table: Table, parent: Path, seed: int) -> Path:
    """It holds `table`, and a `lookup` with each key once."""
    folder = parent / f"{table.key}-{table.spread}-{table.rows}-{table.extras}-{table.format}".replace(" ", "_")
    if (folder / "complete").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    numbers = numbers_for(table, rng)
    for name, keys in ("table", numbers), ("lookup", rng.permutation(np.unique(numbers))):
        columns = keys_from(keys, table.key) | {"value": rng.integers(0, 1000, len(keys))}
        if name == "table" and table.extras:
            columns["extra"] = rng.random((table.rows, table.extras))
        write(folder / name, table, columns)
    (folder / "complete").touch()
    return folder
