"""A table with columns of every type for features.py, in Faro's format and in the peers'."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import polars as pl
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
SMALL_FILES = 1000


def words(rng: np.random.Generator, count: int, least: int, most: int, letters: bytes) -> NDArray[np.bytes_]:
    text = rng.choice(np.frombuffer(letters, np.uint8), (count, most))
    text[np.arange(most) >= rng.integers(least, most + 1, count)[:, None]] = 0
    return text.view(f"S{most}").ravel()


def frame_of(columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(columns).with_columns(pl.col(pl.Binary).cast(pl.String))


def write_table(stem: Path, columns: Columns, nulls: Columns) -> None:
    """As `writeHdf5` lays a table out, but with strings of a fixed width."""
    blanked = [pl.when(~pl.Series(marks)).then(pl.col(name)).alias(name) for name, marks in nulls.items()]
    frame_of(columns).with_columns(blanked).write_parquet(f"{stem}.parquet", compression="uncompressed")
    types = {"i": "long", "f": "double", "S": "string", "M": "timestamp"}
    with h5py.File(f"{stem}.h5", "w") as file:
        for name, values in columns.items():
            file[name] = values.view(np.int64) if values.dtype.kind == "M" else values
        for name, marks in nulls.items():
            file[f"_nulls/{name}"] = marks
        file.attrs["faro_columns"] = file.attrs["faro_datasets"] = list(columns)
        file.attrs["faro_types"] = [types[values.dtype.kind] for values in columns.values()]
        file.attrs["faro_nulls"] = [f"_nulls/{name}" if name in nulls else "" for name in columns]


def write_other_ways(folder: Path, sales: Columns) -> None:
    columns = {name: sales[name] for name in ("product", "id", "amount", "price")}

    def write(name: str, datasets: Columns, **options: Any) -> None:
        with h5py.File(folder / f"{name}.h5", "w") as file:
            for key, values in datasets.items():
                file.create_dataset(key, data=values, **options)

    for name, text in ("padded compound", sales["product"].dtype), ("compound with text", h5py.string_dtype()):
        kind = np.dtype([("product", text), ("id", "i8"), ("amount", "i4"), ("price", "f8")], align=True)
        write(name, {"rows": np.rec.fromarrays(list(columns.values()), dtype=kind)})
    write("big-endian", {key: values.astype(values.dtype.newbyteorder(">")) for key, values in columns.items()})
    write("small chunks", columns, chunks=(1024,))
    for index, part in enumerate(np.array_split(np.arange(len(sales["id"])), SMALL_FILES)):
        rows = {key: values[part] for key, values in columns.items()}
        write(f"small files{index}", rows)
        frame_of(rows).write_parquet(folder / f"small files{index}.parquet", compression="uncompressed")


def folder_for(rows: int, parent: Path, seed: int) -> Path:
    """It holds `sales`, and `products`, which has four in five of their products."""
    folder = parent / f"sales-{rows}"
    if (folder / "complete").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    products = rng.permutation(np.unique(words(rng, 100_000, 5, 15, b"abcdefghijklmnop")))
    sales = {
        "id": rng.permutation(rows),
        "store": rng.integers(0, 1000, rows),
        "customer": rng.integers(0, rows // 4, rows) * 7,
        "visitor": rng.integers(0, rows, rows) * 7,
        "coupon": rng.integers(0, 5000, rows),
        "amount": rng.integers(1, 20, rows),
        "price": rng.integers(0, 10_000, rows) / 100,
        "time": rng.integers(10**15, 17 * 10**14, rows).view("datetime64[us]"),
        "product": rng.choice(products, rows),
        "state": words(rng, rows, 2, 2, b"ABCDEFG"),
        "code": words(rng, rows, 4, 9, b"123456789"),
        "note": words(rng, rows, 16, 48, b"abcdef "),
        "title": rng.choice(np.char.replace(words(rng, 100_000, 10, 60, b"abcde ~"), b"~", "\u00e9".encode()), rows),
        "weight": rng.random(rows) + 1,
    }
    write_table(folder / "sales", sales, {"coupon": rng.random(rows) < 0.3})
    known = products[: len(products) * 4 // 5]
    write_table(folder / "products", {"product": known, "maker": words(rng, len(known), 4, 24, b"abcdef")}, {})
    write_other_ways(folder, sales)
    (folder / "complete").touch()
    return folder
