"""Ask a model about the store, one group of entries after another. The cost is known first."""

from msgspec.structs import replace

from memcurator.config import Provider, Settings
from memcurator.extraction.assisted.digest import size
from memcurator.health.tidy.groups import groups
from memcurator.health.tidy.prompt import request_for, suggestions
from memcurator.health.tidy.proposal import Proposal, proposals
from memcurator.health.tidy.saved import Proposals, Saved
from memcurator.llm.clients import CLIENTS
from memcurator.llm.protocol import ModelError, Request
from memcurator.llm.retry import ask
from memcurator.model.progress import Progress
from memcurator.store import Store
from memcurator.text import count, fingerprint

_ANSWER_TOKENS_PER_ENTRY = 15


class Tidying:
    """Making one sends nothing. A run that was stopped goes on with the groups that are left."""

    def __init__(self, store: Store, settings: Settings, provider: Provider) -> None:
        self.client = CLIENTS[provider](settings)
        self.waiting, self._seconds = Proposals(store), settings.llm_timeout
        self.ignored = 0  # suggestions that could not be made
        self._memory, answered = store.read(), self.waiting.load().seen
        found = groups(self._memory.live, settings.llm_chunk_bytes or self.client.chunk_bytes)
        asked = ((request_for(group, self._memory), group) for group in found)
        self._jobs = [job for job in asked if _name(job[0]) not in answered]

    @property
    def requests(self) -> list[Request]:
        return [request for request, _ in self._jobs]

    @property
    def cost(self) -> str:
        entries = sum(len(group) for _, group in self._jobs)
        read = sum(size(each.instructions + each.content) for each in self.requests)
        tokens = int(float(f"{read // 4 + entries * _ANSWER_TOKENS_PER_ENTRY:.2g}"))
        requests = count(len(self._jobs), "request")
        return f"{count(entries, 'entry')} in {requests}, about {tokens:,} tokens"

    def preview(self) -> str:
        return "\n\n".join(
            f"=== Request {number} of {len(self._jobs)} to {self.client.destination}\n\n"
            f"=== Instructions\n\n{request.instructions}\n\n=== Content\n\n{request.content}"
            for number, request in enumerate(self.requests, 1)
        )

    async def run(self, progress: Progress = lambda done, total: None) -> None:
        """Each answer's proposals are saved as it comes."""
        for done, (request, group) in enumerate(self._jobs):
            progress(done, len(self._jobs))
            memory = self.waiting.store.read()
            reply = await ask(self.client, request, memory, self._seconds, lambda _: None)
            if (suggested := suggestions(reply.text)) is None:
                raise ModelError(
                    f"the reply of {self.client.name} is not the JSON that was asked for; "
                    "try again, or use another model"
                )
            new = list(proposals(list(filter(None, suggested)), group, self._memory))
            self.ignored += len(suggested) - len(new)
            self._keep(new, {entry.id for entry in group}, _name(request))
        self.waiting.update(lambda saved: replace(saved, seen=()))

    def _keep(self, new: list[Proposal], ids: set[str], request: str) -> None:
        """In place of what an earlier run proposed for these entries, unless that is decided."""

        def with_them(saved: Saved) -> Saved:
            kept = [
                each
                for each in saved.proposals
                if each.choice != "undecided" or not ids.issuperset(each.revisions)
            ]
            known = {each.key for each in (*kept, *saved.declined)}
            fresh = {each.key: each for each in new if each.key not in known}
            return replace(saved, proposals=(*kept, *fresh.values()), seen=(*saved.seen, request))

        self.waiting.update(with_them)


def _name(request: Request) -> str:
    return fingerprint(request.content)
