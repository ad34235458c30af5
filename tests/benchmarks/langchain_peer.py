"""LangChain's ReAct agent on llama-cpp-python. It needs the `benchmarks` dependency group.

It is `create_react_agent` in an `AgentExecutor`, with `handle_parsing_errors` and Footnote's step limit. Its
tool is Footnote's own search. It gets the model's chat template, a worked example, greedy decoding and a
context that it cannot overflow, and llama-cpp-python reuses the prompt's common start.
"""

import os
import sys

from app.system.settings import load_settings
from models.chat_template import chat_markup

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
