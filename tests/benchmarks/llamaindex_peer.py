"""LlamaIndex's CitationQueryEngine at its defaults. It needs the `benchmarks` dependency group.

It gets the model's chat template, greedy decoding and Footnote's embedder, and reads the files itself.
"""

from tests.benchmarks.plain_peer import markup_of

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
INSTRUCTIONS = "You are a helpful assistant."


def llamaindex_peer(model_file, folder, threads):
    from llama_index.core import SimpleDirectoryReader, VectorStoreIndex
    from llama_index.core.query_engine import CitationQueryEngine
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding
    from llama_index.llms.llama_cpp import LlamaCPP

    def in_chat_format(text):
        return f"{markup.opening}{INSTRUCTIONS}{markup.after_instructions}{text}{markup.after_user}"

    llm = LlamaCPP(
        model_path=str(model_file),
        temperature=0,
        completion_to_prompt=in_chat_format,
        model_kwargs={"n_threads": threads, "n_threads_batch": threads},
        verbose=False,
    )
    markup = markup_of(llm._model)
    documents = SimpleDirectoryReader(folder, recursive=True).load_data()
    index = VectorStoreIndex.from_documents(documents, embed_model=HuggingFaceEmbedding(EMBEDDER))
    engine = CitationQueryEngine.from_args(index, llm=llm)
    return lambda request: str(engine.query(request))
