"""A sentence as the store holds it beside its vector."""

from symptomrank.language.first_person import is_first_person
from symptomrank.records import Sentence
from symptomrank.store.conditions import FIELDS, filter_keys
from symptomrank.store.protocol import Payload


def payload_of(sentence: Sentence) -> Payload:
    return {
        "id": sentence.id,
        "text": sentence.text,
        "writer": sentence.writer,
        "pre": sentence.pre,
        "post": sentence.post,
        "first_person": is_first_person(sentence.text),
        **({"writing": sentence.writing} if sentence.writing else {}),
        **({"date": sentence.date} if sentence.date else {}),
        **filter_keys(sentence),
    }


def sentence_of(payload: Payload) -> Sentence:
    fields = dict(each.split("=", 1) for each in payload.get(FIELDS, ()))
    details = (
        payload.get("writing", ""),
        payload.get("date", ""),
        fields.pop("group", ""),
        tuple(fields.items()),
    )
    return Sentence(
        payload["id"], payload["text"], payload["writer"], payload["pre"], payload["post"], *details
    )
