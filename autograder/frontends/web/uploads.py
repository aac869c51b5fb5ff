"""Reads an upload from a request, within the limits of size and rate."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PureWindowsPath

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from autograder.base.limits import MB
from autograder.frontends.web.guard import Visit, declared_size
from autograder.operations.site.handing_in import not_stored, upload_limit
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Refused

UPLOADS_A_MINUTE = 12
FULL_UPLOADS_AN_HOUR = 10  # by size
MAX_FILES = 50
WRAPPING = 64 * 1024  # what a form adds to its files


class TooLarge(Refused):
    pass


class TooOften(Refused):
    pass


def too_large(limit: int) -> TooLarge:
    told = say("It is over the limit of {0} MB. Clear the outputs, and try again.", limit / MB)
    return TooLarge(told)


async def with_files(visit: Visit) -> Visit:
    """Its time is when its last byte came, less whatever the server itself kept it waiting."""
    site, size = visit.site, declared_size(visit.request)
    limit = upload_limit((await run_in_threadpool(site.room.plan)).course)
    if size > limit + WRAPPING:
        raise too_large(limit)
    if not site.uploads.allows(visit.person, UPLOADS_A_MINUTE):
        raise TooOften(
            say("That is over {0} uploads in a minute. Wait a minute.", UPLOADS_A_MINUTE)
        )
    if not site.uploaded.allows(visit.person, most := FULL_UPLOADS_AN_HOUR * limit, size):
        told = say("That is over {0} MB in an hour. Clear the outputs, or wait.", most // MB)
        raise TooOften(told)
    reading, files = datetime.now(UTC), {}
    try:
        async with visit.request.form(max_files=MAX_FILES, max_fields=MAX_FILES) as form:
            time = visit.time + (datetime.now(UTC) - reading)
            for _, file in form.multi_items():
                if isinstance(file, UploadFile) and file.filename:
                    files[PureWindowsPath(file.filename).name] = await file.read()
    except ClientDisconnect as error:
        raise HTTPException(400) from error
    except HTTPException as error:
        raise Refused(say("Send at most {0} files, or one zip.", MAX_FILES)) from error
    except OSError as error:  # a large one passes through a temporary file
        raise not_stored(error) from error
    if not files:
        raise Refused(say("Choose your notebook first."))
    if sum(map(len, files.values())) > limit:
        raise too_large(limit)
    return replace(visit, files=files, time=time)
