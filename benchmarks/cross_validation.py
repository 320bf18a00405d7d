"""Cross-validates the learned methods on the practice collection's `train` split. Choose recipes by it.

python -m benchmarks.cross_validation --fine-tune
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.corpora import PRACTICE
from symptomrank.evaluation import evaluate
from symptomrank.folder import BACKGROUND_SIZE, Folder
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.formats.qrels import read_qrels
from symptomrank.formats.runs import Run
from symptomrank.learning import finetune, heads
from symptomrank.learning.training import Training
from symptomrank.records import Judgment, Qrel, Sentence, Symptom, silent
from symptomrank.rerankers.ensemble import EnsembleReranker
from symptomrank.rerankers.tuned import Scorer, TunedReranker
from symptomrank.settings import Settings
from symptomrank.text import digest


def without(symptom: Symptom, texts: set[str]) -> Symptom:
    """The questionnaire's sentences are in `train`, so a fold's must leave the questionnaire too."""
    return replace(
        symptom,
        examples=tuple(text for text in symptom.examples if text not in texts),
        near_misses=tuple(text for text in symptom.near_misses if text not in texts),
    )


def fold_runs(
    folder: Folder,
    corpus: Sequence[Sentence],
    qrels: Sequence[Qrel],
    held: Sequence[Sentence],
    depth: int,
    fine_tune: bool,
) -> Iterator[Run]:
    """Each method's ranking of the held-out sentences. As in use, some of those are among the negatives."""
    texts, by_id = [sentence.text for sentence in held], {sentence.id: sentence for sentence in corpus}
    hidden, vectors = set(texts), folder.embed(held)
    symptoms = [without(symptom, hidden) for symptom in folder.questionnaire.symptoms]
    judgments = tuple(
        Judgment(symptom, by_id[id], relevant)
        for symptom, id, relevant in qrels
        if by_id[id].text not in hidden
    )
    background = sorted(corpus, key=lambda sentence: digest(sentence.id))[:BACKGROUND_SIZE]

    def linear(name: str, known: Sequence[Judgment]) -> Run:
        design, scores = heads.design(symptoms, known, background, None, folder.embed), {}
        for symptom in symptoms:
            head = heads.fit_head(design, symptom)
            if top := heads.feedback_depth(len(held)):
                best = np.argsort(-heads.logits([head], vectors, texts)[:, 0])[:top]
                head = heads.with_feedback(head, vectors[best])
            logits = heads.logits([head], vectors, texts)[:, 0]
            scores[symptom.id] = {held[row].id: float(logits[row]) for row in np.argsort(-logits)[:depth]}
        return Run(name, scores)

    yield linear("learned, no judgments", ())
    yield (learned := linear("learned", judgments))
    if fine_tune:
        scorer = Scorer(
            folder, finetune.train(folder, symptoms, Training(judgments, "", ()), background, silent)
        )
        for name, reranker in ("tuned", TunedReranker), ("ensemble", EnsembleReranker):
            scores = {}
            for symptom in symptoms:
                ids = learned.scores[symptom.id]
                rescored = reranker.score_with(scorer, symptom, [by_id[id] for id in ids])
                scores[symptom.id] = dict(zip(ids, rescored.tolist(), strict=True))
            yield Run(name, scores)


def average_precision(run: Run, qrels: Sequence[Qrel], ids: set[str]) -> float:
    """Among these sentences alone, over the symptoms that have a relevant one."""
    relevant = [qrel for qrel in qrels if qrel.relevant and qrel.id in ids]
    scores = {
        symptom: {id: score for id, score in run.scores[symptom].items() if id in ids}
        for symptom in {qrel.symptom for qrel in relevant}
    }
    return evaluate(relevant, [Run(run.name, scores)]).overall[run.name]["AP"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--data", type=Path, help="a data folder that keeps the embeddings between runs")
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--first", type=int, help="run only so many of the folds")
    parser.add_argument("--depth", type=int, default=333, help="candidates for each symptom in a fold")
    parser.add_argument("--fine-tune", action="store_true")
    options = parser.parse_args()

    files = find_files([options.practice / "train"]).files
    corpus = [sentence for file in files for sentence in read_sentences(file) if sentence.text]
    qrels = read_qrels(options.practice / "train-qrels.csv")
    figures = defaultdict(list)
    with (
        TemporaryDirectory() as scratch,
        closing(Folder(Settings.read(data=options.data or scratch))) as folder,
    ):
        written = {
            text for each in folder.questionnaire.symptoms for text in each.examples + each.near_misses
        }
        for fold in range(options.folds)[: options.first]:
            held = [sentence for sentence in corpus if digest(sentence.text) % options.folds == fold]
            groups = {each.id for each in held}, {each.id for each in held if each.text not in written}
            for run in fold_runs(folder, corpus, qrels, held, options.depth, options.fine_tune):
                figures[run.name].append([average_precision(run, qrels, ids) for ids in groups])
    print("| Method | AP | AP on people's sentences alone |\n|---|---|---|")
    for name, rows in figures.items():
        print("| {} | {:.3f} | {:.3f} |".format(name, *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
