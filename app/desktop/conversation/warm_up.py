"""Has the model loaded, and its instructions read, while the user is still typing."""

from app.agent.events import Status
from app.agent.runs import Request
from app.desktop.children import research
from app.desktop.services import Services
from app.desktop.worker import Call


class WarmUp:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._prepared: object = None

    def prepare(self, request: Request) -> None:
        """Once for each kind of request. A failure is not retried, but left for the request to report."""
        agent = self._services.agent
        kind = (request.model, request.task, request.method, request.libraries, request.earlier)
        if request.model and not agent.is_busy and kind != self._prepared:
            self._prepared = kind
            self._services.share_private_files(agent)
            agent.submit(Call(research.warm_up, (request,), self._end, self._end, self._end, self._hear))

    def forget(self) -> None:
        """A run may leave other instructions in the model's cache."""
        self._prepared = None

    def _hear(self, status: Status) -> None:
        self._services.model_status = status.text.removesuffix(".")

    def _end(self, _: object) -> None:
        self._services.model_status = ""
