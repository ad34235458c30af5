"""An invented library, with questions and claims about it in HotpotQA's and FEVER's layouts."""

import json

from app import libraries

PLACES = ["Arvika", "Brindle", "Corvo", "Dunmere", "Elvet", "Farrow"]
BUILDERS = ["Ines Marlow", "Otto Quill", "Pia Renner", "Sam Tolley", "Una Vance", "Walt Yarrow"]
TOWNS = ["Galway", "Hexham", "Ipswich", "Jarrow", "Kendal", "Ludlow"]
ARTICLES = {
    title: sentences
    for at, (place, builder, town) in enumerate(zip(PLACES, BUILDERS, TOWNS, strict=True))
    for title, sentences in {
        f"{place} Light": [
            f"{place} Light is a lighthouse designed by {builder}.",
            "It was closed because of storms.",
        ],
        builder: [f"{builder} (born {1800 + at}) was an engineer.", f"{builder} grew up in {town}."],
    }.items()
}


def question(at):
    light, builder = f"{PLACES[at]} Light", BUILDERS[at]
    return {
        "id": f"q{at}",
        "question": f"Where did the designer of {light} grow up?",
        "answer": TOWNS[at],
        "supporting_facts": [[light, 0], [builder, 1]],
        "context": [[title, ARTICLES[title]] for title in (light, builder)],
    }


def claim(at):
    light, label = f"{PLACES[at]} Light", ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")[at % 3]
    text = f"{light} is {('a lighthouse', 'a bakery', 'painted red')[at % 3]}."
    return {"id": at, "claim": text, "label": label, "evidence": [[light, ARTICLES[light][0]]]}


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def add_library(folder):
    rows = [{"title": title, "text": " ".join(sentences)} for title, sentences in ARTICLES.items()]
    libraries.add_library(write_rows(folder / "lights.jsonl", rows), "lights")
