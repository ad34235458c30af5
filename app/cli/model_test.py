"""`footnote model test`."""

from collections import Counter
from statistics import median

import click

from app.agent.events import Finished, Status
from app.agent.runs import Request, Run
from app.cli.terminal import json_option, note, plain, print_json, yes_option


@click.command("test")
@click.argument("name", default="")
@yes_option
@json_option
def test(name: str, yes: bool, as_json: bool) -> None:
    """Put a dozen requests to a model or a GGUF file, and report right answers and speed.

    Whether a GPU is faster is tried anew.
    """
    from app.cli.session import Session
    from app.evaluation.requests import GRADES
    from app.evaluation.self_test import try_model
    from app.export import headline
    from app.libraries import SAMPLE
    from app.model_setup import gpu_choice

    def complete(request: Request) -> Run:
        for event in session.stoppable(session.researcher.run(request)):
            if isinstance(event, Status):
                note(event.text)
        assert isinstance(event, Finished)
        if event.run.result.outcome == "stopped":
            raise KeyboardInterrupt
        return event.run

    trials = []
    with Session(as_json=as_json, yes=yes, private=True) as session:
        model = session.prepare(Request("any", model=name, libraries=(SAMPLE,))).model
        gpu_choice.forget()
        for trial in try_model(model, complete):
            trials.append(trial)
            reply = headline(trial.run.result) or " ".join(trial.run.result.explanation.split())[:60] + "…"
            line = f"{trial.grade:7}{trial.run.usage.seconds:4.0f} s  {trial.run.request.text}  →  {reply}"
            click.echo(plain(line), err=as_json)
    grades, usages = Counter(trial.grade for trial in trials), [trial.run.usage for trial in trials]
    seconds = round(median(usage.seconds for usage in usages), 1)
    tokens = sum(usage.prompt_tokens + usage.generated_tokens for usage in usages)
    rate = round(tokens / (sum(usage.model_seconds for usage in usages) or 1), 1)
    if as_json:
        counts = {"count": len(trials), **{grade: grades[grade] for grade in GRADES}}
        print_json({"model": model, **counts, "median_seconds": seconds, "tokens_per_second": rate})
        return
    click.echo(
        f"\n{model}: {grades['right']} of {len(trials)} right, {grades['partly']} partly, "
        f"{grades['wrong']} wrong, {grades['missed']} needlessly not found.\n"
        f"Median {seconds} s a request; {rate} tokens a second, read and written."
    )
