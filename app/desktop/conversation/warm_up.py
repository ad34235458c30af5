"""Has the model loaded, and its instructions read, while the user is still typing."""

from app.agent.events import Status
from app.agent.runs import Request
from app.desktop.children import research
from app.desktop.conversation.archive import Archive
from app.desktop.worker import Call


class WarmUp:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._services = archive, archive.services
        self._prepared: object = None
        self._call: Call | None = None
        archive.activity.connect(self._give_way)

    def prepare(self, request: Request) -> None:
        """Once for each kind of request. A failure is not retried, but left for the request to report."""
        agent = self._services.agent
        if request.model and not agent.is_busy and _kind(request) != self._prepared:
            self._prepared = _kind(request)
            self._services.share_private_files(agent)
            self._call = Call(research.warm_up, (request,), self._end, self._end, self._end, self._hear)
            agent.submit(self._call)

    def _give_way(self) -> None:
        """The first reading can take minutes. Only a run that needs it waits for it, and Stop ends both."""
        running = self._archive.running
        if self._call and not (running and _kind(running.run.request) == self._prepared):
            self._services.agent.cancel(self._call)
        self._prepared = None  # a run may leave other instructions in the model's cache

    def _hear(self, status: Status) -> None:
        self._services.model_status = status.text.removesuffix(".")

    def _end(self, _: object) -> None:
        self._call, self._services.model_status = None, ""


def _kind(request: Request) -> object:
    """What decides which instructions the model reads first."""
    return request.model, request.task, request.method, bool(request.earlier)
