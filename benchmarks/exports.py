"""Handing the facts on."""

from benchmarks.harness import Bench, show
from benchmarks.workloads import notes


def measure_exports(bench: Bench) -> None:
    """A folder of results to OMOP and FHIR, beside CSV, at two sizes."""
    athena = bench.data / "codes" / "omop"
    show("", "seconds", "MB", "of CSV's speed")
    for words in (1_100_000, 11_000_000):
        source, results = notes(bench, words)[0], bench.scratch / f"results-{words}"
        source.write_bytes(source.read_bytes().replace(b'{"id": "n', b'{"id": "'))  # as note_ids
        bench.clinterm("run", source, "-o", results, cores=2)
        with (results / "mentions.csv").open("rb") as lines:
            size = sum(1 for _ in lines)
        csv = None
        for name, options in {"csv": [], "omop": ["--concepts", athena], "fhir": []}.items():
            output = bench.scratch / f"export-{name}"
            cost = bench.clinterm("convert", results, "-o", output, "--format", name, *options)
            csv = csv or cost
            figures = cost.seconds, round(cost.megabytes), csv.seconds / cost.seconds
            show(f"{name}, {size:,} lines of mentions", *figures)
