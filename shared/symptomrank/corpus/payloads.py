"""A sentence as the store holds it beside its vector."""

from symptomrank.language.first_person import is_first_person
from symptomrank.records import Sentence
from symptomrank.store.protocol import Payload


def payload_of(sentence: Sentence) -> Payload:
    return {
        "id": sentence.id,
        "text": sentence.text,
        "writer": sentence.writer,
        "pre": sentence.pre,
        "post": sentence.post,
        "first_person": is_first_person(sentence.text),
    }


def sentence_of(payload: Payload) -> Sentence:
    return Sentence(payload["id"], payload["text"], payload["writer"], payload["pre"], payload["post"])
