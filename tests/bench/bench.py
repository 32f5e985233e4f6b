"""Measures speed against textbook loops and peers. docs/benchmarks.md has the figures.

Each round runs every setting once. A figure is the median over the rounds of a ratio within a
round, so that a machine whose speed drifts moves both sides alike.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import corpus_speed
import eye_speed
import full_speed
import glvq_speed
import glvq_tables
import histogram_speed
import large_search
import offload
import python_speed
import query_speed
import rerank_speed
import scaling
import search_speed
import ssi_speed
import table_speed
import template_speed
from harness import DATA, Bench, MissingDataError

SUITES: dict[str, Callable[[Bench], None]] = {
    "ssi": ssi_speed.measure,
    "ssi-release": ssi_speed.measure_against_release,
    "full": full_speed.measure,
    "full-precision": full_speed.measure_precision,
    "search": search_speed.measure_quality,
    "queries": query_speed.measure,
    "dumps": search_speed.measure_dumps,
    "corpora": corpus_speed.measure,
    "python": python_speed.measure,
    "tables": table_speed.measure,
    "mf": template_speed.measure_mf,
    "svm": template_speed.measure_svm,
    "skipgram": template_speed.measure_skipgram,
    "kmeans": template_speed.measure_kmeans,
    "scaling": scaling.measure,
    "release": scaling.measure_against_release,
    "ranks": scaling.measure_ranks,
    "glvq": glvq_speed.measure_training,
    "glvq-release": glvq_speed.measure_against_release,
    "relevance": glvq_tables.measure_relevance,
    "profile": glvq_speed.measure_profiling,
    "accuracy": glvq_speed.measure_accuracy,
    "probabilities": glvq_speed.measure_probabilities,
    "eyes": eye_speed.measure,
    "rerank": rerank_speed.measure,
    "rerank-digits": rerank_speed.measure_digits,
    "rerank-devices": rerank_speed.measure_devices,
    "offload": offload.measure,
    "histograms": histogram_speed.measure,
}
LONG_SUITES: dict[str, Callable[[Bench], None]] = {
    "search-large": large_search.measure,
    "full-large": full_speed.measure_large,
    "basic-large": large_search.measure_basic,
    "glvq-precision": glvq_tables.measure_precision,
    "rerank-large": rerank_speed.measure_large,
    "histogram-devices": histogram_speed.measure_devices,
    "texture-large": histogram_speed.measure_large,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"default: {', '.join(SUITES)}; also {', '.join(LONG_SUITES)}"
    )
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of data sets")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--side", type=int, default=512, help="of histogram-devices' image")
    parser.add_argument("--large", type=Path, help="a folder to keep the large corpora in")
    parser.add_argument("--python", help="a Python that has the peers' modules")
    parser.add_argument("--starspace", type=Path, help="StarSpace's program, to time it too")
    parser.add_argument("--udlf", type=Path, help="UDLF's program, to time it too")
    parser.add_argument("--libmf", type=Path, help="LIBMF's mf-train, to time it too")
    parser.add_argument(
        "--release", type=Path, help="an earlier release's besteffort, to time it too"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES | LONG_SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory(dir=build) as shared:
        for name in arguments.suites or SUITES:
            print(f"\n## {name}", flush=True)
            with tempfile.TemporaryDirectory(dir=build) as folder:
                try:
                    (SUITES | LONG_SUITES)[name](
                        Bench(build, Path(folder), Path(shared), arguments)
                    )
                except MissingDataError as error:
                    print(f"Skipped: {error} is missing. docs/benchmarks.md lists the data.")


if __name__ == "__main__":
    main()
