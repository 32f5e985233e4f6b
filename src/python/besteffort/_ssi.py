"""Supervised Semantic Indexing: training, search and evaluation."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self, overload

import numpy as np

from ._corpus import (
    Corpus,
    Judgements,
    Name,
    Pairs,
    Queries,
    find_documents,
    listed,
    opened,
    read_judgements,
    read_links,
)
from ._errors import ArgumentError, InputError
from ._job import Job, on_share, run
from ._library import (
    SIZE_MAX,
    CData,
    FilePath,
    Floats,
    Model,
    borrow,
    check,
    count,
    create,
    encode_path,
    encode_prose,
    enumerator,
    ffi,
    lib,
    read_only,
    real,
    string,
)
from ._training import Trainable

KIND = "be_ssi_model"
# A search that scores fewer documents than this takes less time than starting threads.
BRIEF_SCORES = 1 << 17


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    score: float
    document: int  # Its place in the corpus, and its row of `document_vectors_`.
    snippet: str | None = None
    parts: dict[str, float] | None = None  # The terms that add up to the score.


class _Index(NamedTuple):
    """An index with what it was made of, so that sizes agree even while another thread refits."""

    handle: CData
    corpus: CData
    dimensions: int


@dataclass(eq=False, repr=False)
class SSI(Trainable):
    """Learns to rank a corpus's documents, from their text, their links and judged queries.

    The parameters are the options of `besteffort ssi train`. Fitting sets `corpus_`, `history_`,
    `summary_`, `word_vectors_` and `document_vectors_`.
    """

    dim: int | None = None
    _: KW_ONLY
    variant: str | None = None
    drop_read: float | None = None
    drop_write: float | None = None
    init: "FilePath | SSI | None" = None

    def fit(
        self,
        corpus: Corpus,
        *,
        valid_links: FilePath | Pairs | None = None,
        link_base: int | None = None,
        queries: Queries | None = None,
        qrels: Judgements | None = None,
        valid_qrels: Judgements | None = None,
    ) -> Self:
        """Trains. Queries are {id: text}, and judgements {query: {document: gain}}, or files."""
        handle = opened(corpus)
        prepare = self._prepare(handle, valid_links, link_base, queries, qrels, valid_qrels)
        self._train(
            lambda job, options: Model(KIND, lib.be_ssi_train, handle, prepare(job), options),
            lib.be_ssi_model_progress,
        )
        self._attach(handle)
        return self

    @classmethod
    def load(cls, path: FilePath, corpus: Corpus, *, index: FilePath | None = None) -> Self:
        """Opens a model, to search any corpus that has its vocabulary."""
        handle = opened(corpus)
        self = cls()
        self._model = run(lambda _: Model.open(KIND, path))
        self.dim = lib.be_ssi_model_dimensions(self._model.handle)
        self._attach(handle)
        self._searcher(index)
        return self

    def save_index(self, path: FilePath) -> None:
        """Writes what `ssi index` does, which spares `load` the work of indexing."""
        index = self._searcher().handle
        run(lambda _: check(lib.be_ssi_index_save(index, encode_path(path))))

    @overload
    def search(
        self,
        text: str | None = None,
        top: int = 10,
        *,
        similar: Name | None = None,
        like: Name | None = None,
        only: Iterable[Name] | None = None,
        exclude: Iterable[Name] | None = None,
        no_spelling: bool = False,
        snippets: bool = False,
        explain: bool = False,
    ) -> list[Hit]: ...

    @overload
    def search(self, text: list[str], top: int = 10, **options: Any) -> list[list[Hit]]: ...

    def search(  # type: ignore[misc]
        self,
        text: str | Iterable[str] | None = None,
        top: int = 10,
        *,
        similar: Name | None = None,
        like: Name | None = None,
        only: Iterable[Name] | None = None,
        exclude: Iterable[Name] | None = None,
        no_spelling: bool = False,
        snippets: bool = False,
        explain: bool = False,
    ) -> list[Hit] | list[list[Hit]]:
        """The best documents for a text, or a list of them for each of several texts.

        In place of a text, `similar` finds the documents on the same subject as one, and `like`
        those that it is likely to link to.
        """
        if sum(one is not None for one in (text, similar, like)) != 1:
            raise ArgumentError("give one of a text, similar and like")
        index, corpus, _ = self._searcher()
        documents = lib.be_corpus_documents(corpus)
        top = min(count("top", top, 1, SIZE_MAX) or 10, documents)
        is_single = text is None or isinstance(text, str)
        asked = [like if similar is None else similar] if text is None else _texts(text)
        is_brief = len(asked) * documents < BRIEF_SCORES

        def work(job: Job) -> list[list[Hit]]:
            queries = _queries(job, corpus, asked, are_texts=text is not None)
            hits = ffi.new("be_ssi_hit[]", len(asked) * top)
            parts = ffi.new("be_ssi_parts[]", len(hits)) if explain else None
            options = job.struct(
                "be_ssi_search_options",
                keeps_spelling=bool(no_spelling),
                finds_similar=similar is not None,
                allowed=_allow(job, corpus, only, exclude),
                parts=parts,
            )
            team = ffi.NULL if is_brief else job.team(self.threads, self.backend)
            check(lib.be_ssi_search_with(index, team, options, queries, len(asked), top, hits))
            return [
                [
                    _hit(corpus, hits[place], None if parts is None else parts[place], snippets)
                    for place in range(first, first + top)
                    if hits[place].document != SIZE_MAX
                ]
                for first in range(0, len(hits), top)
            ]

        found = run(work, brief=is_brief) if asked else []
        return found[0] if is_single else found

    def evaluate(
        self,
        links: FilePath | Pairs | None = None,
        *,
        link_base: int | None = None,
        queries: Queries | None = None,
        qrels: Judgements | None = None,
        max_queries: int = 20000,
        no_spelling: bool = False,
    ) -> dict[str, Any]:
        """Measures on held-out links or on judged queries, with the keys of `ssi eval --json`."""
        if (links is None) == (qrels is None) or (queries is None) != (qrels is None):
            raise ArgumentError("give either links, or queries and qrels")
        index, corpus, _ = self._searcher()
        most = count("max-queries", max_queries, 0)

        def work(job: Job) -> dict[str, Any]:
            options = job.struct(
                "be_ssi_search_options",
                keeps_spelling=bool(no_spelling),
                max_queries=most,
                on_progress=on_share,
            )
            common = index, job.team(self.threads, self.backend), options
            if links is not None:
                held_out = read_links(job, corpus, links, link_base)
                return _evaluate_links(common, held_out, self._options(job).seed)
            assert qrels is not None
            judgements = read_judgements(job, corpus, queries, qrels)
            judged = min(lib.be_judgements_queries(judgements), most or SIZE_MAX)
            return _evaluate_queries(job, common, judgements) | {"queries": judged}

        return run(work, progress=self.progress)

    @property
    def word_vectors_(self) -> Floats:
        """A row for each of the corpus's words, as it counts in a document."""
        model = self._fitted().handle
        shape = lib.be_ssi_model_words(model), lib.be_ssi_model_dimensions(model)
        return _view(lib.be_ssi_word_vectors(model, lib.BE_SSI_DOCUMENT_SIDE), model, shape)

    @property
    def document_vectors_(self) -> Floats:
        index, corpus, dimensions = self._searcher()
        shape = lib.be_corpus_documents(corpus), dimensions
        return _view(lib.be_ssi_document_vectors(index), index, shape)

    def query_vectors(self, texts: str | Iterable[str]) -> Floats:
        """A row for each text. In a model of links these, like the other vectors, predict links."""
        (index, corpus, dimensions), asked = self._searcher(), _texts(texts)
        vectors = np.empty((len(asked), dimensions), np.float32)

        def work(job: Job) -> None:
            queries = _queries(job, corpus, asked, are_texts=True)
            check(lib.be_ssi_query_vectors(index, queries, len(asked), job.array("float", vectors)))

        run(work)
        return vectors

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_index": None}

    def _attach(self, corpus: CData) -> None:
        self.corpus_ = Corpus._wrap(corpus)
        self._index: _Index | None = None

    def _searcher(self, path: FilePath | None = None) -> _Index:
        """The index is made when it is first needed."""
        model = self._fitted().handle
        if (known := self._index) is not None:
            return known
        corpus = opened(self.corpus_)

        def work(job: Job) -> CData:
            if path is None:
                call = lib.be_ssi_index_create, model, corpus, job.team(self.threads, self.backend)
            else:
                call = lib.be_ssi_index_open, job.path(path), model, corpus
            return create("be_ssi_index", *call, needs=(model, corpus))

        self._index = made = _Index(run(work), corpus, lib.be_ssi_model_dimensions(model))
        return made

    def _prepare(
        self,
        corpus: CData,
        valid_links: FilePath | Pairs | None = None,
        link_base: int | None = None,
        queries: Queries | None = None,
        qrels: Judgements | None = None,
        valid_qrels: Judgements | None = None,
    ) -> Callable[[Job], CData]:
        if queries is not None and qrels is None and valid_qrels is None:
            raise ArgumentError("queries need qrels or valid_qrels")
        if valid_qrels is not None and self.target_accuracy is not None:
            raise ArgumentError("target_accuracy does not go with valid_qrels, which gives nDCG@10")

        def prepare(job: Job) -> CData:
            options = job.struct(
                "be_ssi_options",
                dimensions=count("dim", self.dim, 1, lib.BE_SSI_MAX_DIMENSIONS),
                drop_read=real("drop-read", self.drop_read, lib.BE_RANGE_SHARE),
                drop_write=real("drop-write", self.drop_write, lib.BE_RANGE_SHARE),
                initial=self._initial(job, KIND, self.init),
            )
            if self.variant is not None:
                variants = ["basic", "full", "search"]
                options.variant = enumerator("variant", self.variant, "BE_SSI_", variants)
            if valid_links is not None:
                options.validation = read_links(job, corpus, valid_links, link_base)
            if qrels is not None:
                options.judgements = read_judgements(job, corpus, queries, qrels)
            if valid_qrels is not None:
                options.valid_judgements = read_judgements(job, corpus, queries, valid_qrels)
            return options

        return prepare

    def _as_subject(self, corpus: Corpus, **data: Any) -> Callable[[Job, CData], None]:
        handle = opened(corpus)
        prepare = self._prepare(handle, **data)
        return lambda job, study: check(lib.be_ssi_study(study, handle, prepare(job)))


def _texts(texts: str | Iterable[str]) -> list[Any]:
    return [texts] if isinstance(texts, str) else listed(texts, "texts")


def _view(vectors: CData, owner: CData, shape: tuple[int, int]) -> Floats:
    if not vectors:
        raise InputError("the vectors are missing, or their file is damaged")
    return read_only(borrow(vectors, owner, np.float32, *shape))


def _queries(job: Job, corpus: CData, asked: list[Any], are_texts: bool) -> CData:
    queries = ffi.new("be_ssi_query[]", len(asked))
    for query, one in zip(queries, asked, strict=True):
        if are_texts:
            query.text = job.keep(ffi.new("char[]", encode_prose(one)))
        elif isinstance(one, str):
            query.document = Corpus._wrap(corpus).find(one)
        else:
            query.document = int(find_documents(job, corpus, [one])[0])
    return queries


def _allow(
    job: Job, corpus: CData, only: Iterable[Name] | None, exclude: Iterable[Name] | None
) -> CData:
    if only is None and exclude is None:
        return ffi.NULL
    allowed = np.full(lib.be_corpus_documents(corpus), only is None)
    for what, names in (("only", only), ("exclude", exclude)):
        places = find_documents(job, corpus, [] if names is None else listed(names, what))
        if unknown := np.count_nonzero(places == SIZE_MAX):
            job.note(f"{what}: {unknown} of the names are no document's")
        allowed[places[places != SIZE_MAX]] = what == "only"
    return job.array("bool", allowed)


def _hit(corpus: CData, hit: CData, parts: CData, wants_snippet: bool) -> Hit:
    snippet = None
    terms: dict[str, float] | None = None
    if wants_snippet:
        lead = ffi.new("char **")
        check(lib.be_corpus_lead(corpus, hit.document, lead))
        snippet = string(lead[0])
    if parts is not None:
        terms = {}
        while len(terms) < lib.BE_SSI_MAX_PARTS and (name := parts.names[len(terms)]):
            terms[string(name)] = parts.values[len(terms)]
    id, title = lib.be_corpus_id(corpus, hit.document), lib.be_corpus_title(corpus, hit.document)
    return Hit(string(id), string(title), hit.score, hit.document, snippet, terms)


def _evaluate_links(common: tuple[CData, ...], links: CData, seed: int) -> dict[str, Any]:
    found = ffi.new("be_ssi_quality[]", lib.BE_RANKER_COUNT)
    check(lib.be_ssi_evaluate_with(*common, links, seed, found))
    rows: list[dict[str, Any]] = [
        {"accuracy": one.accuracy, "map": one.map, "p10": one.p10} for one in found
    ]
    return {
        **rows[lib.BE_RANKER_MODEL],
        "tfidf": rows[lib.BE_RANKER_TFIDF],
        "tfidf_popularity": rows[lib.BE_RANKER_TFIDF_POPULARITY],
    }


def _evaluate_queries(job: Job, common: tuple[CData, ...], judgements: CData) -> dict[str, Any]:
    found = [job.struct("be_ssi_relevance") for _ in range(2)]
    check(lib.be_ssi_evaluate_queries(*common, judgements, *found))
    names = "ndcg10", "map", "mrr", "recall100"
    model, bm25 = ({name: getattr(one, name) for name in names} for one in found)
    return model | {"bm25": bm25}
