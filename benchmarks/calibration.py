"""How close each model's vectors are to sentence-transformers', in the precision that `index` chooses.

python -m benchmarks.calibration intfloat/e5-small-v2 --texts spanish.txt

No text here was seen in calibration.
"""

import argparse
import random
from pathlib import Path

from benchmarks.corpora import PRACTICE, long_texts, split_texts
from symptomrank.encoders import choose_encoder, load_encoder
from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--texts", type=Path, help="further texts, one on each line")
    args = parser.parse_args()

    test = split_texts(args.practice, "test")
    kinds = {
        "sentences": random.Random(0).sample(test, args.sentences),
        "long texts": list(long_texts(test, args.sentences // 20, joined=20)),
    }
    if args.texts:
        kinds[args.texts.stem] = args.texts.read_text(encoding="utf-8").splitlines()[: args.sentences]
    print("| Encoder | Texts | Cosine, mean | Worst |\n|---|---|---|---|")
    for model in args.models:
        spec = choose_encoder(model, None)
        ours, reference = load_encoder(spec), SentenceTransformerEncoder(model)
        for kind, texts in kinds.items():
            cosines = (ours.encode(texts) * reference.encode(texts)).sum(axis=1)
            print(f"| {spec} | {kind} | {cosines.mean():.4f} | {cosines.min():.4f} |")


if __name__ == "__main__":
    main()
