"""Learning platforms, one module each, behind `Platform`."""

from autograder.base.entries import Entry
from autograder.platforms.blackboard import Blackboard
from autograder.platforms.brightspace import Brightspace
from autograder.platforms.canvas import Canvas
from autograder.platforms.chaoxing import Chaoxing
from autograder.platforms.interface import Platform
from autograder.platforms.moodle import Moodle

# Tried in this order, so those with looser file names come later.
PLATFORMS: list[Platform] = [
    Moodle(),
    Brightspace(),
    Blackboard(),
    Canvas(),
    Chaoxing(),
]
NO_PLATFORM = Platform()


def platform_of(entries: list[Entry]) -> Platform:
    return next((platform for platform in PLATFORMS if platform.made(entries)), NO_PLATFORM)


def platform_named(name: str) -> Platform:
    return next((platform for platform in PLATFORMS if platform.name == name), NO_PLATFORM)
