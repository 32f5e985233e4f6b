import gc
import json
import pickle
from pathlib import Path

import besteffort as be
import numpy as np
import pytest
import scipy.io
from conftest import TOPICS, assert_same_file, command, make_documents, write_documents

QUERIES = {f"q{i}": topic for i, topic in enumerate(TOPICS)}
QRELS = {f"q{i}": {f"Page {20 * i + 3:03}": 2, "Unknown": 1} for i in range(6)}


def write_judgements():
    rows = [json.dumps({"_id": id, "text": text}) + "\n" for id, text in QUERIES.items()]
    Path("queries.jsonl").write_text("".join(rows))
    rows = [f"{q}\t{d}\t{gain}\n" for q, gains in QRELS.items() for d, gain in gains.items()]
    Path("qrels.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(rows))


def assert_same_figures(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key, value in ours.items():
        assert value == pytest.approx(theirs[key], 1e-4)


def test_texts_and_files_give_the_corpus_of_the_command(corpus):
    write_documents()
    command("corpus build texts.jsonl --links links.tsv -o corpus")
    assert_same_file(corpus, "corpus")
    assert_same_file(be.Corpus.build("texts.jsonl", links=Path("links.tsv")), "corpus")
    texts, titles, links = make_documents()
    named = [(titles[a].replace(" ", "_"), titles[b]) for a, b in links] + [("Page 000", "None")]
    with pytest.warns(be.Note, match="left out 1 link"):
        assert_same_file(be.Corpus.from_texts(iter(texts), titles=titles, links=named), "corpus")
    opened = be.Corpus.open("corpus")
    assert (len(opened), opened.titles, opened.language) == (120, titles, "english")
    assert opened.links.tolist() == sorted(map(list, links))


def test_a_matrix_and_a_gensim_corpus_train_as_their_file_does(corpus):
    corpus.save("texts")
    command("corpus export texts -o .")
    command("corpus build tfidf.mm --words words.txt --titles titles.txt --links links.tsv -o c")
    matrix, names = scipy.io.mmread("tfidf.mm"), {"titles": corpus.titles, "links": corpus.links}
    bags = [list(zip(row.indices, row.data, strict=True)) for row in matrix.tocsr()]
    command("ssi train c --dim 8 --epochs 1 -o model")
    for ours in (
        be.Corpus.from_matrix(matrix, words=corpus.words, **names),
        be.Corpus.from_gensim(bags, dict(enumerate(corpus.words)), **names),
    ):
        assert_same_file(be.SSI(8, epochs=1).fit(ours), "model")


def test_links_between_numeric_ids_must_be_strings():
    texts = make_documents()[0][:3]
    by_id = be.Corpus.from_texts(texts, ids=[1, 2, 3], links=[("1", "2")])
    assert by_id.links.tolist() == [[0, 1]]
    with pytest.raises(be.ArgumentError, match="ids or places"):
        be.Corpus.from_texts(texts, ids=[1, 2, 3], links=[(1, 2)])


def test_an_encoding_lasts_for_one_call():
    Path("a.txt").write_bytes("вулкан остров".encode("koi8-r"))
    Path("b.txt").write_bytes("вулкан море".encode("koi8-r"))
    assert "вулкан" in be.Corpus.build(["a.txt", "b.txt"], encoding="koi8-r").words
    assert "вулкан" not in be.Corpus.build(["a.txt", "b.txt"]).words


def test_training_and_search_are_the_commands(corpus, searcher):
    corpus.save("corpus")
    command("ssi train corpus --dim 16 --epochs 3 -o model")
    assert_same_file(searcher, "model")
    assert [row["epoch"] for row in searcher.history_] == [1, 2, 3]
    searcher.save_index("index")
    loaded = be.SSI.load("model", be.Corpus.open("corpus"), index="index")
    for asked, words in [
        ({"text": "comet"}, ["comet"]),
        ({"similar": "Page 003"}, ["--similar", "Page 003"]),
        ({"like": 3}, ["--like", "Page 003"]),
    ]:
        rows = [x.split("\t") for x in command("ssi search model corpus", *words).splitlines()]
        hits = loaded.search(**asked)
        assert [hit.title for hit in hits] == [row[-2] for row in rows]
        assert [hit.score for hit in hits] == pytest.approx([float(x[-1]) for x in rows], 1e-3)


def test_the_options_of_a_search(searcher):
    first, second = searcher.search("comet", 2, snippets=True, explain=True)
    assert first.snippet.startswith("comet ")
    assert sum(first.parts.values()) == pytest.approx(first.score, 1e-4)
    assert searcher.search("comet", 1, exclude=[first.id])[0].id == second.id
    assert [hit.id for hit in searcher.search("comet", only=[second.document])] == [second.id]
    assert searcher.search(["reef", "qqqqqqqq"]) == [searcher.search("reef"), []]
    assert len(searcher.search("comet", 10**15)) == 120


def test_judgements_and_evaluation_are_the_commands(corpus):
    write_judgements()
    corpus.save("whole")
    command("corpus split whole -o corpus --held-out test.tsv --share 0.2")
    rest, held_out = corpus.split(0.2)
    assert_same_file(rest, "corpus")
    judged = "--queries queries.jsonl --qrels qrels.tsv"
    command(f"ssi train corpus --dim 16 --epochs 2 {judged} -o model")
    model = be.SSI(16, epochs=2).fit(rest, queries=QUERIES, qrels=QRELS)
    assert_same_file(model, "model")
    expected = json.loads(command(f"ssi eval model corpus {judged} --json"))
    assert_same_figures(model.evaluate(queries=QUERIES, qrels=QRELS), expected)
    expected = json.loads(command("ssi eval model corpus --links test.tsv --json"))
    assert_same_figures(model.evaluate(held_out), expected)


def test_vectors_are_the_exported_ones_and_outlive_their_model(corpus, searcher):
    corpus.save("corpus")
    searcher.save("model")
    command("ssi export model corpus -o .")
    model = pickle.loads(pickle.dumps(searcher))
    words, documents = model.word_vectors_, model.document_vectors_
    query = model.query_vectors(make_documents()[0][0])
    del model
    gc.collect()
    np.testing.assert_array_equal(words, np.load("words.npy"))
    np.testing.assert_array_equal(documents, np.load("documents.npy"))
    np.testing.assert_allclose(query[0], np.load("queries.npy")[0], atol=1e-4)
    with pytest.raises(ValueError, match="WRITEABLE"):
        documents.flags.writeable = True


def test_faults_in_judgements_name_the_arguments_and_no_temporary_file(searcher):
    with pytest.raises(be.InputError, match="^qrels: no judgement matches: queries has no query"):
        searcher.evaluate(queries=QUERIES, qrels={"other": {"Page 003": 1}})
    with pytest.warns(be.Note, match="^qrels: "):
        searcher.evaluate(queries=QUERIES, qrels=QRELS)
    with pytest.raises(TypeError, match="{document: gain}"):
        searcher.evaluate(queries=QUERIES, qrels={"q0": ["Page 003"]})
    with pytest.raises(TypeError, match="{id: text}"):
        searcher.evaluate(queries=["lava"], qrels=QRELS)


def test_documents_need_an_order_and_a_text():
    with pytest.raises(TypeError, match="titles .* order"):
        be.Corpus.from_texts(["lava", "reef"], titles={"Lava", "Reef"})
    with pytest.raises(TypeError, match="texts .* order"):
        be.Corpus.from_texts({"lava", "reef"})
    for absent in (None, np.nan):
        with pytest.raises(TypeError, match=r"texts\[1\] must be a string"):
            be.Corpus.from_texts(["lava", absent])
        with pytest.raises(TypeError, match=r"titles\[1\] must be a string"):
            be.Corpus.from_texts(["lava", "reef"], titles=["Lava", absent])


def test_what_is_no_gensim_corpus_is_refused():
    for wrong in ([[0, 1, 2, 3], [1, 2, 3, 4]], [[(0.5, 1)], [(1, 1)]], [["lava", "reef"]]):
        with pytest.raises(be.InputError, match="document 0 .* pairs"):
            be.Corpus.from_gensim(wrong)
    for dictionary in ({0: "lava", 1: "reef"}, {0: "lava", 1: "reef", 5: "ash"}):
        with pytest.raises(be.InputError, match="dictionary has no word 2"):
            be.Corpus.from_gensim([[(0, 1)], [(2, 1)]], dictionary)
    assert len(be.Corpus.from_gensim([[(0, 1)], [], [(1, 1)]])) == 3


@pytest.mark.filterwarnings("ignore")
def test_an_empty_query_is_not_the_title_of_untitled_documents():
    searcher = be.SSI().fit(be.Corpus.from_texts(["lava rock", "violin bow", "reef fish"]))
    assert len(searcher.search("lava")) > 0
    assert len(searcher.search("")) == 0
