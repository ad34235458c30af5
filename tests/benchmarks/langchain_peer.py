"""Footnote against LangChain's ReAct agent on llama-cpp-python: same GGUF, threads, library and questions.

    python tests/benchmarks/langchain_peer.py QUESTIONS --library hotpotqa --model smollm2-1.7b --threads 2

It needs the `benchmarks` dependency group. The two take turns on each question, so that other load on the
machine falls on both. An untimed question first loads each and fills its prompt cache.

The peer is `create_react_agent` in an `AgentExecutor`, with `handle_parsing_errors` and Footnote's step
limit. Its tool is Footnote's own search. It gets the model's chat template, a worked example, greedy
decoding and a context that it cannot overflow, and llama-cpp-python reuses the prompt's common start.
"""

import argparse
import json
import os
import sys
import time
import traceback
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from app import model_library
from app.agent.answers import normalize_answer
from app.agent.runs import Result, Run
from app.evaluation.datasets import load_questions
from app.evaluation.summary import interval, paired_interval
from app.libraries import open_collection
from app.progress import ignore
from app.researcher import Researcher
from app.settings import load_settings
from models.chat_template import chat_markup

WARM_UP = "Who wrote the novel Moby-Dick?"
INSTRUCTIONS = """Answer the question with the help of these tools:

{tools}

Write in this format:

Thought: what you need to find out next
Action: one of [{tool_names}]
Action Input: what to search for
Observation: what the tool returned
(Thought, Action, Action Input and Observation may repeat)
Thought: I now know the final answer
Final Answer: the answer alone, in as few words as possible: a name, a date, a number, yes or no"""
EXAMPLE_QUESTION = "Question: In which city was the composer of The Four Seasons born?"
EXAMPLE_REPLY = """Thought: I need to find who composed The Four Seasons.
Action: Search
Action Input: The Four Seasons composer
Observation: The Four Seasons: The Four Seasons is a group of violin concertos by Antonio Vivaldi.
Thought: The composer is Antonio Vivaldi. I need his birthplace.
Action: Search
Action Input: Antonio Vivaldi
Observation: Antonio Vivaldi: Antonio Vivaldi was a Baroque composer who was born in Venice in 1678.
Thought: I now know the final answer
Final Answer: Venice"""


def peer_agent(path, collection, arguments):
    os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"
    from langchain_classic.agents import AgentExecutor, create_react_agent
    from langchain_community.llms import LlamaCpp
    from langchain_core.tools import Tool

    def search(query):
        hits = collection.search(query.strip(), arguments.passages)
        return "\n".join(f"{hit.title}: {hit.text}" for hit in hits) or "Nothing was found."

    # LangChain's own defaults would hobble it: batches of 8, and a RoPE base that is not the model's.
    llm = LlamaCpp(
        model_path=str(path),
        n_ctx=8192,
        n_batch=512,
        n_threads=arguments.threads,
        n_gpu_layers=load_settings().gpu_layers,
        rope_freq_base=0,
        rope_freq_scale=0,
        temperature=0,
        repeat_penalty=1,
        model_kwargs={"n_threads_batch": arguments.threads},
        verbose=False,
    )
    tools = [Tool("Search", search, "Searches an encyclopedia. The input is a name or a few words.")]
    return AgentExecutor(
        agent=create_react_agent(llm, tools, peer_prompt(llm.client)),
        tools=tools,
        handle_parsing_errors=True,
        max_iterations=arguments.max_steps,
        return_intermediate_steps=True,
    )


def peer_prompt(llama):
    from langchain_core.prompts import PromptTemplate

    class Trimmed(PromptTemplate):
        """LangChain ends the prompt with a space, which derails a model whose tokens begin with one."""

        def format(self, **values):
            return super().format(**values).rstrip(" ")

    # llama-cpp-python adds the opening token itself, where the model has one.
    end = llama.detokenize([llama.token_eos()], special=True).decode()
    markup = chat_markup(llama.metadata.get("tokenizer.chat_template"), "", end)
    return Trimmed.from_template(
        f"{markup.opening}{INSTRUCTIONS}{markup.after_instructions}"
        f"{EXAMPLE_QUESTION}{markup.after_user}{EXAMPLE_REPLY}{markup.after_assistant}"
        f"Question: {{input}}{markup.after_user}Thought:{{agent_scratchpad}}"
    )


def ask_peer(agent, request, verbose):
    reply = agent.invoke({"input": request.text})
    steps = reply["intermediate_steps"]
    if verbose:
        print(*(f"{action.log}\nObservation: {seen}" for action, seen in steps), sep="\n", file=sys.stderr)
        print(f"Output: {reply['output']}", file=sys.stderr)
    out_of_steps = len(steps) >= agent.max_iterations
    answer = None if out_of_steps else reply["output"].strip().partition("\n")[0]
    return answer, len(steps) + (not out_of_steps), sum(action.tool == "_Exception" for action, _ in steps)


def ask_footnote(researcher, request, usages):
    run = researcher.complete(request)
    usages.append(run.usage)
    return run.result.answer, len(run.steps), 0  # a step that did not parse would have raised an error


def measure(ask, item):
    began = time.perf_counter()
    try:
        (answer, steps, parsing_errors), crashes = ask(item.request), 0
    except Exception:
        traceback.print_exc()
        answer, steps, parsing_errors, crashes = None, 0, 0, 1
    seconds = time.perf_counter() - began
    scores = item.score(Run(item.request, result=Result("answered", answer))).scores
    # Exact match punishes a wordy reply, so a lenient score stands beside it.
    words = normalize_answer(answer or "").split()
    spans = (" ".join(words[at : at + size]) for at in range(len(words)) for size in range(1, 16))
    holds = any(
        item.score(Run(item.request, result=Result("answered", s))).scores["exact_match"] for s in spans
    )
    return {
        "seconds": round(seconds, 2),
        "exact_match": scores["exact_match"],
        "f1": round(scores["f1"], 3),
        "holds_answer": float(holds),
        "no_answer": float(not answer),
        "steps": steps,
        "parsing_errors": parsing_errors,
        "crashes": crashes,
    }


def summarize(rows):
    def column(name):
        return [row[name] for row in rows]

    shares = ("exact_match", "f1", "holds_answer", "no_answer")
    return {
        **{name: round(sum(column(name)) / len(rows), 2) for name in ("seconds", "steps")},
        **{name: round(100 * sum(column(name)) / len(rows), 1) for name in shares},
        "exact_match_interval": [round(100 * end, 1) for end in interval(column("exact_match"))],
        **{name: sum(column(name)) for name in ("parsing_errors", "crashes")},
    }


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--library", action="append", default=[])
    parser.add_argument("--model", default="")
    parser.add_argument("--tuned", help="a tuned model, with which Footnote takes a third turn")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--limit", type=int, default=20)
    parser.add_argument("--max-steps", type=int, default=load_settings().max_steps)
    parser.add_argument("--passages", type=int, default=4, help="for each of the peer's searches")
    parser.add_argument("--verbose", action="store_true", help="show the peer's steps")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    os.environ["FOOTNOTE_THREADS"] = str(arguments.threads)
    model = model_library.resolve_model(arguments.model, lambda question: False, ignore, ignore)
    choices = {"model": model.name, "libraries": tuple(arguments.library), "max_steps": arguments.max_steps}
    items = load_questions(arguments.questions)[: arguments.limit]
    items = [replace(item, request=replace(item.request, **choices)) for item in items]
    rows, usages = defaultdict(list), []
    with (
        closing(Researcher()) as researcher,
        closing(Researcher()) as second,
        open_collection(arguments.library) as collection,
    ):
        agent = peer_agent(model.path, collection, arguments)
        sides = {
            "footnote": lambda request: ask_footnote(researcher, request, usages),
            "langchain": lambda request: ask_peer(agent, request, arguments.verbose),
        }
        warm_up = replace(items[0].request, text=WARM_UP)
        researcher.complete(warm_up)
        if tuned := arguments.tuned:
            sides["tuned"] = lambda request: ask_footnote(second, replace(request, model=tuned), [])
            sides["tuned"](warm_up)
        collection.search(WARM_UP)
        next(iter(agent.iter({"input": WARM_UP})))
        for item in items:
            for name, ask in sides.items():
                rows[name].append(measure(ask, item))
                print(json.dumps({"id": item.id, "agent": name, **rows[name][-1]}), file=sys.stderr)
    summary = {name: summarize(own) for name, own in rows.items()}
    pairs = zip(rows["footnote"], rows["langchain"], strict=True)
    gains = [ours["exact_match"] - theirs["exact_match"] for ours, theirs in pairs]
    inside = sum(usage.model_seconds for usage in usages) / sum(usage.seconds for usage in usages)
    summary["footnote"] |= {
        "outside_model": round(100 * (1 - inside), 1),
        "prompt_tokens": round(sum(usage.prompt_tokens for usage in usages) / len(usages)),
        "generated_tokens": round(sum(usage.generated_tokens for usage in usages) / len(usages)),
    }
    summary |= {
        "count": len(items),
        "model": Path(model.name).name,
        "threads": arguments.threads,
        "times_as_fast": round(summary["langchain"]["seconds"] / summary["footnote"]["seconds"], 2),
        "exact_match_gain_interval": [round(100 * end, 1) for end in paired_interval(gains)],
    }
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
