"""The hybrid tagger: its learning curve, and its scores on all of MAGPIE.

    python benchmarks/hybrid.py curve
    python benchmarks/hybrid.py seeds out/hybrid 0 1 2     # train, and save the predictions
    python benchmarks/hybrid.py report out/hybrid          # over the saved seeds, against the saved BERT
    python benchmarks/hybrid.py type-based out/hybrid

Each takes `--split dev`. Training resumes, and what is already in the folder is not made again.
"""

import logging
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np
from cyclopts import App
from judge import calibration_error

import idiomine
from idiomine.cli.console import progress_bars, show_warnings
from idiomine.cli.train import limit_kernel_cache
from idiomine.datasets import Dataset
from idiomine.models.judge import load_judge
from idiomine.scoring import tally
from idiomine.scoring.resampling import paired_tests
from idiomine.taggers.folder import is_trained
from idiomine.text.hashes import sentence_hash
from idiomine.text.spans import overlap

HERE = Path(__file__).parent
MEASURES = ("sequence_accuracy", "f1")
RARE = 20
Split = Literal["dev", "test"]

app = App(help=__doc__, help_format="plaintext")


def remember_the_judges_scores():
    """Every tagger of a run starts from the same judge, which need read each sentence only once."""
    network, known = load_judge().network, {}
    read = network.scores

    def scores(sources):
        new = list(dict.fromkeys(key for key in map(tuple, sources) if key not in known))
        known.update(zip(new, read(new), strict=True))
        return [known[tuple(ids)] for ids in sources]

    network.scores = scores


def trained(folder, data, **options):
    if not is_trained(folder):
        cpu = time.process_time()
        with progress_bars() as progress:
            idiomine.train(data, folder, progress=progress, **options)
        print(f"Trained {folder} in {(time.process_time() - cpu) / 60:.1f} CPU minutes", flush=True)
    return folder


def percent(value, interval):
    return f"{100 * value:.2f} ({100 * interval[0]:.2f} to {100 * interval[1]:.2f})"


def measures(score):
    return "  ".join(f"{name} {percent(getattr(score, name), score.intervals[name])}" for name in MEASURES)


def labels(result):
    """Of the predicted spans that touch the marked idiom, how many have the right label."""
    pairs = [
        (gold.label == "figurative", span.p_figurative)
        for example, prediction in zip(result.examples, result.predictions, strict=True)
        for gold in example.spans
        for span in prediction.spans
        if overlap(span, gold)
    ]
    if not pairs:
        return "no predicted span touches a marked idiom"
    truth, chances = np.array(pairs).T
    several = np.mean([len(prediction.spans) > 1 for prediction in result.predictions])
    return (
        f"right label on found spans {np.mean(truth == (chances >= 0.5)):.2%}, "
        f"calibration error {calibration_error(truth, chances):.3f}, rows with several spans {several:.2%}"
    )


def row_groups(train, examples):
    """Masks of the rows by what training saw of them. MAGPIE marks one idiom in each row."""
    sentences = {sentence_hash(row.text) for row in train}
    uses = Counter(row.spans[0].idiom for row in train)
    is_new = np.array([sentence_hash(row.text) not in sentences for row in examples])
    is_rare = np.array([uses[row.spans[0].idiom] < RARE for row in examples])
    return {
        "sentence in training": ~is_new,
        "new sentence": is_new,
        f"new, idiom in under {RARE} training rows": is_new & is_rare,
        f"new, idiom in {RARE} or more": is_new & ~is_rare,
    }


def show_leads_by_group(groups, hybrids, bert):
    theirs, *ours = (tally(each.examples, each.predictions, each.score.task) for each in (bert, *hybrids))
    print("  sequence accuracy by group of rows")
    for name, chosen in groups.items():
        if not chosen.any():
            continue
        baseline, parts = theirs.where(chosen), [each.where(chosen) for each in ours]
        mean = fmean(part.values["sequence_accuracy"] for part in parts)
        tests = [test for part in parts for test in paired_tests(part, baseline, "BERT")]
        p_value = max(test.p_value for test in tests if test.measure == "sequence_accuracy")
        print(
            f"    {name:38}{chosen.sum():6,} rows  BERT {baseline.values['sequence_accuracy']:.2%}  "
            f"hybrid {mean:.2%}  p at most {p_value:.4f}"
        )


@app.command
def curve(
    *,
    split: Split = "test",
    data: tuple[str, ...] = ("flute", "semeval", "magpie-random"),
    sizes: tuple[int, ...] = (50, 100, 200, 500, 1000),
    scratch_sizes: tuple[int, ...] = (50, 500),
    scored_rows: int = 500,
    seed: int = 0,
):
    """F1 against the number of labelled rows, of which a tenth are for development."""
    logging.getLogger("idiomine").setLevel(logging.ERROR)
    remember_the_judges_scores()
    for name in data:
        dataset = idiomine.load(name)
        rows = dataset.split("train")
        random.Random(seed).shuffle(rows)
        print(f"\n{name}, {split}: F1 in the candidate and the figurative task")

        def show(title, tagger, dataset=dataset):
            scores = idiomine.evaluate(tagger, dataset, task="both", split=split, max_rows=scored_rows)
            print(f"  {title:26}", *(percent(s.f1, s.intervals["f1"]) for s in scores), sep="  ", flush=True)

        show("lexicon", "lexicon")
        show("default", "default")
        for size, from_scratch in [(size, False) for size in sizes] + [
            (size, True) for size in scratch_sizes
        ]:
            part = rows[:size]
            splits = ["dev" if at % 10 == 9 else "train" for at in range(len(part))]
            with tempfile.TemporaryDirectory() as folder:
                tagger = idiomine.train(
                    Dataset(name, part, splits), folder, from_scratch=from_scratch, seed=seed
                )
                show(f"{len(part):,} rows{', from scratch' * from_scratch}", tagger)
    print(f"\n{time.process_time() / 60:.1f} CPU minutes")


@app.command
def seeds(folder: Path, /, *seeds: int, split: Split = "test", max_rows: int | None = None):
    """Train on MAGPIE's random split with each seed, and save the predictions. The seeds of one call share
    the judge's scores, so only the first one's time is that of a whole training.
    """
    remember_the_judges_scores()
    for seed in seeds:
        saved = folder / f"predictions-{seed}"
        if not any(saved.glob(f"*.{split}.jsonl")):
            tagger = trained(folder / f"seed-{seed}", "magpie-random", seed=seed, max_rows=max_rows)
            options = {"split": split, "max_rows": max_rows, "save_predictions": saved, "force": True}
            for score in idiomine.evaluate(tagger, "magpie-random", task="both", **options):
                print(f"  seed {seed}  {score.task:11}{measures(score)}", flush=True)


@app.command
def report(folder: Path, /, *, split: Split = "test", max_rows: int | None = None):
    """Each saved seed, their mean and range, and a paired test of each against BERT."""
    saved = sorted(folder.glob(f"predictions-*/*.{split}.jsonl"))
    if not saved:
        raise SystemExit(f"{folder} holds no {split} predictions. Run `seeds` first.")
    bert = list((HERE / "predictions").glob(f"bert.magpie-random.{split}.jsonl"))
    options = {"task": "both", "split": split, "max_rows": max_rows}
    magpie = idiomine.load("magpie-random")
    runs = [idiomine.evaluate([path, *bert], magpie, **options) for path in saved]
    groups = row_groups(magpie.split("train"), runs[0].results[0].examples)
    for task in "candidate", "figurative":
        print(f"\n{task}")
        results = [[result for result in scores.results if result.score.task == task] for scores in runs]
        for baseline in results[0][1:]:
            print(f"  {'BERT':15}{measures(baseline.score)}")
        for path, (ours, *_) in zip(saved, results, strict=True):
            print(f"  {path.parent.name:15}{measures(ours.score)}")
            for test in ours.score.comparisons:
                lead = percent(test.difference, test.interval)
                print(f"    {test.measure} over BERT: {lead}, p = {test.p_value:.4f}")
            if task == "figurative":
                print(f"    {labels(ours)}")
        for name in MEASURES:
            values = [getattr(ours.score, name) for ours, *_ in results]
            spread = percent(fmean(values), (min(values), max(values)))
            print(f"  {name}, mean and range of {len(values)}: {spread}")
        for baseline in results[0][1:]:
            show_leads_by_group(groups, [ours for ours, *_ in results], baseline)


@app.command
def type_based(folder: Path, /, *, split: Split = "test", max_rows: int | None = None):
    """Idioms that training never saw. The shipped judge has seen them, so this trains from scratch."""
    tagger = trained(folder / "typebased", "magpie-typebased", from_scratch=True, max_rows=max_rows)
    listed = idiomine.Lexicon.from_phrases(idiomine.load("magpie-typebased").idioms)
    for title, lexicon in ("in the lexicon", listed), ("in no lexicon", None):
        print(f"\nWith the new idioms {title}")
        options = {"task": "both", "split": split, "lexicon": lexicon, "max_rows": max_rows}
        scores = idiomine.evaluate(tagger, "magpie-typebased", **options)
        for score in scores:
            print(f"  {score.task:11}{measures(score)}")
        print(f"    {labels(scores.results[-1])}")


if __name__ == "__main__":
    show_warnings()
    limit_kernel_cache()
    app()
