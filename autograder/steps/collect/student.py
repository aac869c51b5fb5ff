"""Whose work a standing is of."""

from dataclasses import dataclass, replace

from autograder.course.people import Person, Submitter
from autograder.course.store.facts import Upload
from autograder.steps.collect.counting import Arrival


@dataclass(frozen=True)
class Student:
    """Someone who works alone, a whole group, or one member of a group."""

    id: str
    person: Person | None
    accounts: list[str]
    counting: Arrival
    source: Arrival  # their latest on the platform, even if a file that came by email counts
    members: tuple["Student", ...] = ()  # if this is a group
    group: str = ""  # if this is a member of one
    known_as: Submitter | None = None  # where the upload's own name and id are someone else's
    passed_over: tuple[str, ...] = ()  # the members whose different work does not count
    undecided: str = ""  # why none of a group's uploads can be said to count

    @property
    def submitter(self) -> Submitter:
        return self.known_as or self.source.upload.submitter

    @property
    def uploads(self) -> list[Upload]:
        """The latest from the platform, with each member's own."""
        return [one.source.upload for one in (self, *self.members)]

    @property
    def platform_ids(self) -> list[tuple[str, str]]:
        """Of each person in it."""
        return [(s.submitter.platform, s.submitter.platform_id) for s in self.members or [self]]

    @property
    def name(self) -> str:
        return self.person.name if self.person and self.person.name else self.submitter.name

    @property
    def identity(self) -> Submitter:
        """All that the downloads and the roster say of them."""
        more = self.person.aliases if self.person else ()
        aliases = (self.id, *self.submitter.aliases, *more)
        return replace(self.submitter, name=self.name, aliases=aliases)
