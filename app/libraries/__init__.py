"""Libraries, for the command line and the window alike. Every long job resumes when it is started again."""

from app.libraries.contents import (
    Contents,
    forget_documents,
    library_contents,
    needs_refresh,
    refresh_library,
)
from app.libraries.estimates import Estimate, estimate_import, estimate_index
from app.libraries.manage import (
    SAMPLE,
    ImportSummary,
    add_library,
    discard_unfinished_transfers,
    export_library,
    get_library,
    index_library,
    library_info,
    list_libraries,
    open_collection,
    remove_library,
)
from app.libraries.origins import is_public, library_reading
from app.model_setup.small_models import ensure_search_models, fetch_search_models, missing_search_models
from knowledge_base.storage.shelf import LibraryInfo

__all__ = [
    "SAMPLE",
    "Contents",
    "Estimate",
    "ImportSummary",
    "LibraryInfo",
    "add_library",
    "discard_unfinished_transfers",
    "ensure_search_models",
    "estimate_import",
    "estimate_index",
    "export_library",
    "fetch_search_models",
    "forget_documents",
    "get_library",
    "index_library",
    "is_public",
    "library_contents",
    "library_info",
    "library_reading",
    "list_libraries",
    "missing_search_models",
    "needs_refresh",
    "open_collection",
    "refresh_library",
    "remove_library",
]
