"""``symlib choose``: how many clusters are in this file?"""

import shlex
from argparse import Namespace
from dataclasses import replace
from typing import Any

import symlib
from symlib._wording import counted, listed
from symlib.cli.terminal import announced, as_json, labelled_lines, open_file, told, wrapped
from symlib.io.destinations import check_destinations, drafts
from symlib.io.reading import Source
from symlib.io.writing import check_fits, write_table
from symlib.report import sentences
from symlib.report.profiles import Contrasts
lazy from symlib.report.page import choice_page
lazy from symlib.structure.result import Choice

_CLUSTERS_PRINTED = 30


def run(options: Namespace) -> str:
    """Do the work, write the files, and return what to print."""
    if options.k_max is not None and options.k_max < options.k_min:
        raise ValueError(f"--k-min {options.k_min} is more than --k-max {options.k_max}.")
    if options.details and not options.output:
        raise ValueError("--details adds columns to the written table, so it needs --output.")
    check_destinations(options.file, options.output, options.report, options.save)
    source = open_file(options)
    if options.k_min > source.account.n_samples:
        raise ValueError(
            f"--k-min {options.k_min} is more than the {source.account.n_samples} rows."
        )
    if options.output:
        check_fits(source, options.output)

    with announced("Clustering"):
        choice = symlib.choose_k(
            source.X,
            k_min=options.k_min,
            k_max=options.k_max,
            metric=options.metric,
            sample_weight=source.weights,
            random_state=options.seed,
        )
    contrasts = Contrasts(
        source.data, choice.labels, source.others, source.weights, source.account.columns
    )
    written = _write_files(source, choice, contrasts, options)
    if options.json:
        return as_json(_facts(source, choice, contrasts, options))
    return _describe(source, choice, contrasts, written)


def _write_files(
    source: Source, choice: Choice, contrasts: Contrasts, options: Namespace
) -> list[str]:
    written = []
    with drafts([path for path in (options.output, options.report, options.save) if path]) as draft:
        if options.output:
            results = {"cluster": choice.labels}
            if options.details:
                results |= {"firmness": choice.firmness.round(3), "outlier": choice.outliers}
            names = write_table(source, results, draft[options.output])
            written.append(f"{options.output} (your table, with {listed(names)} added)")
        if options.report:
            with announced("Drawing the report"):
                command = shlex.join(["symlib", *options.typed])
                page = choice_page(choice, contrasts, source.account, command)
            draft[options.report].write_text(page, encoding="utf-8", errors="replace")
            written.append(str(options.report))
        if options.save:
            replace(choice._clustering, _precedent=source.precedent).save(draft[options.save])
            written.append(f"{options.save} (for symlib assign; it holds some rows, scaled)")
    return written


def _facts(
    source: Source, choice: Choice, contrasts: Contrasts, options: Namespace
) -> dict[str, Any]:
    return {
        "k": int(choice.k),
        "confidence": round(float(choice.confidence), 4),
        "undecided": bool(choice.undecided),
        "runners_up": [
            {"k": int(reading.k), "support": round(float(reading.support), 4)}
            for reading in choice.runners_up
        ],
        "clusters": choice.clusters.rename_axis("cluster")
        .reset_index()
        .round(4)
        .to_dict("records"),
        "profiles": contrasts.profiles().round({"effect": 4}).to_dict("records"),
        "deciding_column": contrasts.deciding_column(),
        "n_outliers": int(choice.outliers.sum()),
        "scaling": choice.scaling,
        "metric": options.metric,
        **source.account.facts(),
        "notes": [*source.account.notes, *choice.notes],
        "seed": options.seed,
        "version": symlib.__version__,
    }


def _describe(source: Source, choice: Choice, contrasts: Contrasts, written: list[str]) -> str:
    summary = choice._summary(contrasts if choice.k > 1 else None)  # in the file's own terms
    parts = [f"k = {choice.k}\n{wrapped(summary)}"]
    if choice.k > 1:
        traits, lines = sentences.traits(contrasts.profiles()), []
        for label, size in enumerate(choice.sizes[:_CLUSTERS_PRINTED].tolist()):
            marks = ", ".join(f"{what} ({figures})" for what, figures in traits.get(label, []))
            held = counted(size, "row") if type(size) is int else f"weight {sentences.number(size)}"
            lines.append((f"Cluster {label}", f"{held}: {marks or sentences.NO_TRAIT}"))
        if choice.k > _CLUSTERS_PRINTED:
            lines.append(("The rest", "are in --json"))
        parts.append(labelled_lines(lines))
    others = [f"k = {reading.k} (support {reading.support:.2f})" for reading in choice.runners_up]
    account = [("Runners-up", listed(others) or "none"), *told(source.account)]
    return "\n\n".join([*parts, labelled_lines(account + [("Wrote", line) for line in written])])
