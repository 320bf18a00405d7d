"""Gradient descent on an encoder and its heads together, started from the linear heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symptomrank.encoders.sentence_transformer import has_gpu
from symptomrank.errors import InputError
from symptomrank.learning.heads import Design, targets
from symptomrank.records import Head, Progress, Symptom, Vectors

RECIPE = "adamw-2"
PIECES = 48

_ENCODER_RATE, _HEAD_RATE = 6e-5, 3e-3
_FROZEN_SHARE = 0.25
_WARM_UP = 0.1
_BATCH = 32
_SORTED_AT_ONCE = 1024
_MOST_EPOCHS, _ROWS_TO_SEE = 3, 10_000


def fast_precision() -> str:
    from symptomrank.encoders.processor import runs_well

    return "bf16" if not has_gpu() and runs_well("bf16") else "fp32"


def descend(
    model: Any,
    design: Design,
    symptoms: Sequence[Symptom],
    start: Sequence[Head],
    seed: int,
    progress: Progress,
) -> tuple[dict[str, Vectors], list[Head]]:
    """Changes the sentence-transformers model in place. Returns the weights that changed, and the heads."""
    import torch
    from sentence_transformers.util import batch_to_device
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.nn.functional import binary_cross_entropy_with_logits, normalize

    def tensor(values: Any) -> Any:
        return torch.tensor(np.array(values, np.float32), device=model.device)

    labels, weights = (tensor(each).T for each in zip(*(targets(design, s) for s in symptoms), strict=True))
    priors = tensor(np.outer(design.first_person - 1.0, [head.prior for head in start]))
    vectors, biases = tensor([head.vector for head in start]), tensor([head.bias for head in start])
    # Who is speaking is the same question for every symptom, so all of them teach this one vector.
    common = torch.zeros_like(vectors[0])
    own = [each.requires_grad_() for each in (vectors, biases, common)]

    model.eval()  # Without dropout a step is quicker, and the order of the rows is all that is random.
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
        elif isinstance(module, torch.nn.ModuleList):  # The layers: the lowest stay as they are.
            module[: int(_FROZEN_SHARE * len(module))].requires_grad_(False)
    for name, value in model.named_parameters():
        if ".embeddings." in name or ".pooler." in name:
            value.requires_grad_(False)
    trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
    optimizer = torch.optim.AdamW(
        [{"params": trained.values(), "lr": _ENCODER_RATE}, {"params": own, "lr": _HEAD_RATE}], fused=True
    )
    texts = [sentence.text for sentence in design.sentences]
    pieces = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]
    batches = _batches([len(each) for each in pieces], design.labelled, seed)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(batches) + 1), 1 - step / len(batches))
    )
    prompt = model.prompts.get(model.default_prompt_name)  # as `encode` will add it
    in_bf16 = fast_precision() == "bf16"
    for step, rows in enumerate(batches):
        progress("Fine-tuning", step, len(batches))
        features = batch_to_device(model.preprocess([texts[row] for row in rows], prompt), model.device)
        # In bf16, the backward pass of the CPU's fused attention takes six times as long as in fp32.
        with torch.autocast("cpu", torch.bfloat16, enabled=in_bf16), sdpa_kernel(SDPBackend.MATH):
            embedded = model(features)["sentence_embedding"]
        logits = normalize(embedded.float()) @ (vectors + common).T + biases + priors[rows]
        binary_cross_entropy_with_logits(logits, labels[rows], weights[rows], reduction="sum").backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    progress("Fine-tuning", len(batches), len(batches))

    final = (vectors + common).detach().cpu().numpy()
    if not np.isfinite(final).all():
        raise InputError("Fine-tuning diverged. Set SYMPTOMRANK_TUNE_MODEL to another model.")
    heads = [
        Head(vector, bias - head.prior, head.prior, 0.0)
        for vector, bias, head in zip(final, biases.tolist(), start, strict=True)
    ]
    return {name: value.detach().half().cpu().numpy() for name, value in trained.items()}, heads


def _batches(lengths: Sequence[int], labelled: int, seed: int) -> list[list[int]]:
    """Rows of like length, in a random order.

    The corpus's rows come once in all: some of them are relevant, and a second look would learn by heart that
    they are not.
    """
    random = np.random.default_rng(seed)
    epochs = min(max(1, _ROWS_TO_SEE // labelled), _MOST_EPOCHS)
    batches = []
    for share in np.array_split(random.permutation(np.arange(labelled, len(lengths))), epochs):
        rows, epoch = random.permutation(np.r_[np.arange(labelled), share]), []
        for part in np.split(rows, range(_SORTED_AT_ONCE, len(rows), _SORTED_AT_ONCE)):
            ordered = sorted(part.tolist(), key=lengths.__getitem__)
            epoch += [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
        batches += [epoch[at] for at in random.permutation(len(epoch))]
    return batches
