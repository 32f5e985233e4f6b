"""Corpora, and the links and judgements that name their documents."""

import contextlib
import json
import operator
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError, InputError
from ._job import Job, on_count, run, set_encoding, without_notes
from ._library import (
    SIZE_MAX,
    CData,
    FilePath,
    borrow,
    check,
    count,
    create,
    encode_name,
    encode_path,
    encode_prose,
    ffi,
    is_path,
    lib,
    numeric,
    real,
    string,
)

Name: TypeAlias = str | int
Pairs: TypeAlias = Iterable[tuple[Name, Name]] | NDArray[Any]
Queries: TypeAlias = FilePath | Mapping[Any, str]
Judgements: TypeAlias = FilePath | Mapping[Any, Mapping[Any, float]]


def listed(values: Iterable[Any], what: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or hasattr(values, "columns"):
        raise TypeError(f"{what} must be a list or the like, not {type(values).__name__}")
    return list(values)


def _strings(values: Iterable[Any], what: str, kinds: tuple[type, ...] = (str,)) -> list[str]:
    if isinstance(values, set | frozenset):
        raise TypeError(f"{what} must be in order, which a set is not")
    given = listed(values, what)
    for place, one in enumerate(given):
        if not isinstance(one, kinds):
            raise TypeError(f"{what}[{place}] must be a string, not {one!r:.40}")
    return [one if isinstance(one, str) else str(operator.index(one)) for one in given]


def _names(values: Iterable[Name] | None, what: str, length: int) -> list[str] | None:
    if values is None:
        return None
    names = _strings(values, what, (str, int, np.integer))
    if len(names) != length:
        raise InputError(f"there are {len(names)} {what}, but there should be {length}")
    return names


def _are_other_numbers(ids: list[str] | None) -> bool:
    """Whether the ids are numbers, but not the documents' places."""
    if ids is None or not all(map(str.isdecimal, ids)):
        return False
    return any(id != str(place) for place, id in enumerate(ids))


def _numbering(name: str, base: int | None) -> int:
    bases = {None: lib.BE_UNNUMBERED, 0: lib.BE_FROM_ZERO, 1: lib.BE_FROM_ONE}
    return int(bases[count(name, base, 0, 1)])


def _open(path: FilePath) -> CData:
    return create("be_corpus", lib.be_corpus_open, encode_path(path))


def _create(arrays: CData, team: CData) -> CData:
    return create("be_corpus", lib.be_corpus_create, arrays, team)


def find_documents(job: Job, corpus: CData, names: list[Any]) -> NDArray[np.uintp]:
    """A string is a title or an id, and gives SIZE_MAX if it is unknown. An integer is a place."""
    places = np.empty(len(names), np.uintp)
    if all(isinstance(name, str) for name in names):
        titles = job.texts(names, encode_name)
        check(lib.be_corpus_find_titles(corpus, titles, len(names), job.array("size_t", places)))
        return places
    return _places(np.array(names), lib.be_corpus_documents(corpus)).astype(np.uintp)


def _places(numbers: NDArray[Any], documents: int) -> NDArray[Any]:
    if numbers.dtype.kind not in "iu":
        raise TypeError("name documents all by their titles or ids, or all by integers from 0")
    if (outside := numbers[(numbers < 0) | (numbers >= documents)]).size:
        raise InputError(f"there is no document {outside[0]} among the {documents}")
    return numbers


def _as_pairs(links: Pairs) -> NDArray[Any]:
    pairs = (
        np.asarray(links) if hasattr(links, "shape") else np.array(listed(links, "links"), object)
    )
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
        raise InputError("each link must be a pair of a source and a target")
    return pairs.reshape(-1, 2)


def _link_array(job: Job, corpus: CData, pairs: NDArray[Any]) -> tuple[CData, int]:
    if pairs.dtype.kind in "iu":
        places = known = _places(pairs, lib.be_corpus_documents(corpus))
    else:
        places = find_documents(job, corpus, pairs.ravel().tolist()).reshape(-1, 2)
        known = places[(places != SIZE_MAX).all(axis=1)]
    if len(known) == 0:
        raise InputError("no link is between two of the corpus's documents")
    if len(known) < len(places):
        job.note(f"left out {len(places) - len(known)} links that name no document")
    return ffi.cast("be_link *", job.array("uint32_t", known)), len(known)


def read_links(job: Job, corpus: CData, links: FilePath | Pairs, base: int | None) -> CData:
    if is_path(links):
        read, arguments = lib.be_links_read, (job.path(links), _numbering("link-base", base))  # type: ignore[arg-type]
    else:
        read, arguments = lib.be_links_create, _link_array(job, corpus, _as_pairs(links))  # type: ignore[arg-type]
    return job.keep(create("be_links", read, corpus, *arguments))


def _cell(name: object) -> str:
    if any(mark in str(name) for mark in "\t\r\n"):
        raise InputError(f"the id {name!r} has a tab or a line break")
    return str(name)


def read_judgements(job: Job, corpus: CData, queries: Queries | None, qrels: Judgements) -> CData:
    """Dicts pass through BEIR's files, so that unknown ids count exactly as they do there."""
    if queries is None:
        raise ArgumentError("judgements need queries")
    if not (is_path(queries) or isinstance(queries, Mapping)):
        raise TypeError("queries must be a path, or a dict of {id: text}")
    is_nested = isinstance(qrels, Mapping) and all(hasattr(x, "items") for x in qrels.values())
    if not (is_path(qrels) or is_nested):
        raise TypeError("judgements must be a path, or a dict of {query: {document: gain}}")
    with job.scratch() as folder:
        if isinstance(queries, Mapping):
            lines = [json.dumps({"_id": str(id), "text": text}) for id, text in queries.items()]
            queries = Path(folder, "queries")
            queries.write_text("\n".join(lines) + "\n")
        if isinstance(qrels, Mapping):
            lines = ["query-id\tcorpus-id\tscore"] + [
                f"{_cell(query)}\t{_cell(document)}\t{_cell(gain)}"
                for query, gains in qrels.items()
                for document, gain in gains.items()
            ]
            qrels = Path(folder, "qrels")
            qrels.write_text("\n".join(lines) + "\n", "utf-8-sig")
        paths = job.path(queries), job.path(qrels)
        return job.keep(create("be_judgements", lib.be_judgements_read, corpus, *paths))


def _bag(document: Iterable[tuple[int, float]], place: int) -> NDArray[np.float64]:
    with contextlib.suppress(TypeError, ValueError):
        pairs = [(number, weight) for number, weight in document]
        bag = np.array(pairs, np.float64).reshape(-1, 2)
        if (bag[:, 0] == bag[:, 0].round()).all():
            return bag
    raise InputError(f"document {place} must be a list of pairs of a word's number and its weight")


def _copy_links(links: CData) -> NDArray[np.int64]:
    if (length := lib.be_links_count(links)) == 0:
        return np.empty((0, 2), np.int64)
    return borrow(lib.be_links_array(links), links, np.uint32, length, 2).astype(np.int64)


class Corpus:
    """Documents as TF-IDF vectors, with their ids, titles and links.

    Make one with `from_texts`, `from_matrix`, `from_gensim`, `build` or `open`. A link is a pair
    of titles or ids, or of places from 0.
    """

    _handle: CData = None

    def __init__(self) -> None:
        raise TypeError("use Corpus.from_texts, from_matrix, from_gensim, build or open")

    @classmethod
    def _wrap(cls, handle: CData) -> Self:
        self = cls.__new__(cls)
        self._handle = handle
        return self

    def _opened(self) -> CData:
        if (handle := self._handle) is None:
            raise ValueError("the corpus is closed")
        return handle

    @classmethod
    def _from_arrays(
        cls,
        documents: int,
        content: Callable[[Job], dict[str, CData]],
        titles: Iterable[Name] | None,
        ids: Iterable[Name] | None,
        links: Pairs | None,
        language: str | None,
        vocabulary: int | None,
        vocabulary_from: "Corpus | None",
        threads: int | None,
    ) -> Self:
        names = {
            "titles": _names(titles, "titles", documents),
            "ids": _names(ids, "ids", documents),
        }
        pairs = _as_pairs([] if links is None else links)
        if len(pairs) > 0 and not isinstance(pairs[0, 0], str) and _are_other_numbers(names["ids"]):
            raise ArgumentError(
                "the ids are numbers, so links between integers may mean ids or places; "
                "give each link as two ids in strings"
            )

        def work(job: Job) -> CData:
            named = {key: job.texts(some, encode_name) for key, some in names.items()}
            arrays = job.struct(
                "be_corpus_arrays",
                documents=documents,
                language=job.text(language),
                vocabulary_size=count("vocabulary", vocabulary),
                vocabulary_from=None if vocabulary_from is None else opened(vocabulary_from),
                **named,
                **content(job),
            )
            if len(pairs) > 0:
                directory = without_notes(lambda inner: _name_only(inner, documents, named))
                arrays.links, arrays.link_count = _link_array(job, directory, pairs)
            return _create(arrays, job.team(threads))

        return cls._wrap(run(work))

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        *,
        titles: Iterable[Name] | None = None,
        ids: Iterable[Name] | None = None,
        links: Pairs | None = None,
        language: str | None = None,
        vocabulary: int | None = None,
        vocabulary_from: "Corpus | None" = None,
        threads: int | None = None,
    ) -> Self:
        """The corpus that `corpus build` makes of the same documents in JSON Lines."""
        all_texts = _strings(texts, "texts")
        return cls._from_arrays(
            len(all_texts),
            lambda job: {"texts": job.texts(all_texts, encode_prose)},
            *(titles, ids, links, language, vocabulary, vocabulary_from, threads),
        )

    @classmethod
    def from_matrix(
        cls,
        matrix: Any,
        *,
        words: Iterable[str] | None = None,
        titles: Iterable[Name] | None = None,
        ids: Iterable[Name] | None = None,
        links: Pairs | None = None,
        language: str | None = None,
        vocabulary: int | None = None,
        vocabulary_from: "Corpus | None" = None,
        threads: int | None = None,
    ) -> Self:
        """From TF-IDF weights in a SciPy or NumPy matrix. Searching for text needs `words`."""
        from scipy import sparse

        given = matrix if sparse.issparse(matrix) else numeric(matrix, "the matrix")
        if given.ndim != 2:
            raise InputError("the matrix needs a row for each document, and a column for each word")
        rows = sparse.csr_matrix(given)
        rows.check_format(full_check=True)
        names = _names(words, "words", rows.shape[1])
        return cls._from_arrays(
            rows.shape[0],
            lambda job: {
                "columns": rows.shape[1],
                "starts": job.array("size_t", rows.indptr),
                "indices": job.array("uint32_t", rows.indices),
                "values": job.array("float", numeric(rows.data, "the matrix")),
                "words": job.texts(names, encode_name),
            },
            *(titles, ids, links, language, vocabulary, vocabulary_from, threads),
        )

    @classmethod
    def from_gensim(
        cls,
        corpus: Iterable[Iterable[tuple[int, float]]],
        dictionary: Mapping[int, str] | None = None,
        **options: Any,
    ) -> Self:
        """From documents of (word number, TF-IDF weight). The options are `from_matrix`'s."""
        from scipy import sparse

        documents = [_bag(one, place) for place, one in enumerate(corpus)]
        entries = np.concatenate([np.empty((0, 2)), *documents])
        starts = np.cumsum([0, *map(len, documents)])
        columns = max(int(entries[:, 0].max(initial=0)) + 1, len(dictionary or ()))
        arrays = entries[:, 1], entries[:, 0].astype(np.int64), starts
        if dictionary is not None:
            try:
                options["words"] = [dictionary[i] for i in range(columns)]
            except KeyError as number:
                raise InputError(f"the dictionary has no word {number}") from None
        return cls.from_matrix(sparse.csr_matrix(arrays, (len(documents), columns)), **options)

    @classmethod
    def build(
        cls,
        paths: FilePath | Iterable[FilePath],
        *,
        output: FilePath | None = None,
        links: FilePath | None = None,
        link_base: int | None = None,
        allow_truncated: bool = False,
        language: str | None = None,
        vocabulary: int | None = None,
        vocabulary_from: "Corpus | None" = None,
        id_key: str | None = None,
        title_key: str | None = None,
        text_key: str | None = None,
        words: FilePath | None = None,
        titles: FilePath | None = None,
        ids: FilePath | None = None,
        column_base: int | None = None,
        encoding: str | None = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> Self:
        """Reads files as `corpus build` does. Without `output`, the corpus's file is temporary."""
        inputs: list[Any] = [paths] if is_path(paths) else listed(paths, "paths")  # type: ignore[arg-type]
        files = {"links": links, "words": words, "titles": titles, "ids": ids}
        keys = {
            "id_key": id_key,
            "title_key": title_key,
            "text_key": text_key,
            "language": language,
        }

        def work(job: Job) -> CData:
            set_encoding(encoding)
            for path in [*inputs, *files.values()]:
                if lib.be_path_same(job.path(path), job.path(output)):
                    raise ArgumentError(f"{path}: is both an input and an output")
            recipe = job.struct(
                "be_corpus_recipe",
                inputs=job.pointers("char", [ffi.new("char[]", encode_path(x)) for x in inputs]),
                input_count=len(inputs),
                allows_truncation=bool(allow_truncated),
                link_numbering=_numbering("link-base", link_base),
                column_numbering=_numbering("column-base", column_base),
                vocabulary_size=count("vocabulary", vocabulary),
                vocabulary_from=None if vocabulary_from is None else opened(vocabulary_from),
                on_progress=on_count,
                **{name: job.path(path) for name, path in files.items()},
                **{name: job.text(text) for name, text in keys.items()},
            )
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "corpus") if output is None else output
                check(lib.be_corpus_build(recipe, job.team(threads), job.path(path)))
                return _open(path)

        return cls._wrap(run(work, progress=progress))

    @classmethod
    def open(cls, path: FilePath) -> Self:
        """Maps a file that `save` or the command wrote. It must not be overwritten in place."""
        return cls._wrap(run(lambda _: _open(path)))

    def save(self, path: FilePath) -> None:
        handle = self._opened()
        run(lambda _: check(lib.be_corpus_save(handle, encode_path(path))))

    def close(self) -> None:
        """Lets go of the memory. A model that was fitted on the corpus keeps what it needs."""
        self._handle = None

    def split(self, share: float = 0.1, *, seed: int = 1) -> tuple[Self, NDArray[np.int64]]:
        """A copy without a share of the links, and those links, to evaluate on."""
        handle = self._opened()
        arguments = real("share", share, lib.BE_RANGE_SHARE), count("seed", seed, 0, SIZE_MAX)

        def work(job: Job) -> tuple[Self, NDArray[np.int64]]:
            with tempfile.TemporaryDirectory() as folder:
                rest, held_out = Path(folder, "corpus"), Path(folder, "links")
                outputs = job.path(rest), job.path(held_out), ffi.new("size_t *")
                check(lib.be_corpus_split(handle, *arguments, *outputs))
                return self._wrap(_open(rest)), _copy_links(read_links(job, handle, held_out, None))

        return run(work)

    def find(self, name: str) -> int:
        """The place of the document that has this title or id."""
        place = ffi.new("size_t *")
        check(lib.be_corpus_find_title(self._opened(), encode_name(name), place))
        return int(place[0])

    def _list(self, get: CData, measure: CData) -> list[str]:
        handle = self._opened()
        return [string(x) for i in range(measure(handle)) if (x := get(handle, i))]

    @property
    def titles(self) -> list[str]:
        return self._list(lib.be_corpus_title, lib.be_corpus_documents)

    @property
    def ids(self) -> list[str]:
        return self._list(lib.be_corpus_id, lib.be_corpus_documents)

    @property
    def words(self) -> list[str]:
        return self._list(lib.be_corpus_word, lib.be_corpus_words)

    @property
    def language(self) -> str:
        handle = self._opened()
        return string(lib.be_corpus_language(handle))

    @property
    def links(self) -> NDArray[np.int64]:
        """A row of two places for each link."""
        handle = self._opened()
        return _copy_links(lib.be_corpus_links(handle))

    def __len__(self) -> int:
        return int(lib.be_corpus_documents(self._opened()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if (handle := self._handle) is None:
            return "<Corpus, closed>"
        return (
            f"<Corpus of {lib.be_corpus_documents(handle)} documents, "
            f"{lib.be_corpus_words(handle)} words and {lib.be_corpus_link_count(handle)} links>"
        )

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "corpus"))
            return path.read_bytes()

    def __setstate__(self, state: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "corpus")).write_bytes(state)
            self._handle = _open(path)


def opened(corpus: Corpus) -> CData:
    if not isinstance(corpus, Corpus):
        raise TypeError(f"expected a Corpus, not {type(corpus).__name__}")
    return corpus._opened()


def _name_only(job: Job, documents: int, names: dict[str, CData]) -> CData:
    """A corpus of one word, through which the library matches names before the real one exists."""
    arrays = job.struct(
        "be_corpus_arrays",
        documents=documents,
        columns=1,
        starts=job.array("size_t", np.arange(documents + 1)),
        indices=job.array("uint32_t", np.zeros(documents)),
        values=job.array("float", np.ones(documents)),
        **names,
    )
    return _create(arrays, ffi.NULL)
