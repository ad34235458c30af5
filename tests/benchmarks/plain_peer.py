"""The least that a local assistant does: four passages and one free reply, with no citation and no check."""

from llama_cpp import Llama

from models.chat_template import chat_markup

INSTRUCTIONS = "Reply briefly, using nothing but the documents. Where they lack the answer, say: Not found."
PASSAGES, LONGEST_REPLY = 4, 250


def markup_of(llama):
    """llama-cpp-python adds the opening token itself, where the model has one."""
    end = llama.detokenize([llama.token_eos()], special=True).decode()
    return chat_markup(llama.metadata.get("tokenizer.chat_template"), "", end)


def plain_peer(model_file, collection, threads):
    """llama-cpp-python at its defaults, on Footnote's search. It keeps the instructions in its cache."""
    llama = Llama(str(model_file), n_ctx=4096, n_threads=threads, n_threads_batch=threads, verbose=False)
    markup = markup_of(llama)

    def ask(request):
        passages = "\n\n".join(f"{hit.title}:\n{hit.text}" for hit in collection.search(request, PASSAGES))
        prompt = (
            f"{markup.opening}{INSTRUCTIONS}{markup.after_instructions}"
            f"Documents:\n\n{passages}\n\nRequest: {request}{markup.after_user}"
        )
        return llama(prompt, max_tokens=LONGEST_REPLY, temperature=0)["choices"][0]["text"]

    return ask
