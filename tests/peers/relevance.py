"""Checks the measures of `ssi eval` against pytrec_eval's, on the run that `ssi search` writes."""

import json
import random
import subprocess
from pathlib import Path
from statistics import mean

import pytrec_eval

MEASURES = {"ndcg10": "ndcg_cut_10", "map": "map", "mrr": "recip_rank", "recall100": "recall_100"}
TOPICS = ["lava", "reef", "comet", "violin", "tensor", "glacier"]


def besteffort(line):
    return subprocess.check_output(["besteffort", *line.split()], text=True)


def main():
    chance = random.Random(1)
    # "twin" gives a tie, and the last query has nothing relevant.
    texts = [f"{chance.choice(TOPICS)} a{chance.choice('bcdef')}" for _ in range(30)]
    texts += ["twin", "lava"]
    qrels = {
        f"q{q}": {f"p{d:03}": chance.randint(0, 3) for d in chance.sample(range(130), 25)}
        for q in range(30)
    }
    qrels |= {"q30": {"twin-a": 1}, "q31": {"p001": 0}}
    Path("queries").write_text("".join(f"q{q}\t{text}\n" for q, text in enumerate(texts)))
    Path("qrels").write_text(
        "".join(f"{q} 0 {d} {gain}\n" for q, gains in qrels.items() for d, gain in gains.items())
    )
    files = "model c.corpus --queries queries"
    ours = json.loads(besteffort(f"ssi eval {files} --qrels qrels --json"))
    lines = besteffort(f"ssi search {files} --query-ids --trec --top 1000").splitlines()
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(MEASURES.values()))
    theirs = evaluator.evaluate(pytrec_eval.parse_run(lines))
    assert len(theirs) == ours["queries"] == len(texts)
    for key, name in MEASURES.items():
        expected = mean(one[name] for one in theirs.values())
        assert abs(ours[key] - expected) < 1e-6, (key, ours[key], expected)


main()
