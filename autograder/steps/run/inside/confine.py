"""Locks the calling process in, for good: resource limits, then Landlock, then seccomp."""

import ctypes
import errno
import functools
import mmap
import os
import resource
import signal
from contextlib import suppress
from typing import Any

import psutil
import pyseccomp as seccomp
from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from autograder.base.limits import MB

PR_SET_PDEATHSIG = 1
CLONE_THREAD = 0x10000
OPEN_FILES = 64

# Anything not listed fails with EPERM: sockets, new programs, chmod, utime, xattrs, ptrace,
# mounts, io_uring, shared memory, and whatever a later kernel adds.
ALLOWED_CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    fstat stat lstat newfstatat statx fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir ftruncate fsync fdatasync
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk munmap mremap mprotect madvise msync membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    setitimer getitimer alarm clock_gettime clock_getres clock_nanosleep nanosleep
    gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid gettid getppid getuid geteuid getgid getegid
    poll ppoll select pselect6 recvfrom sendto exit exit_group
""".split()  # noqa: SIM905
# F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC. F_SETOWN could signal others.
ALLOWED_FCNTL = (0, 1, 2, 3, 4, 1030)

READ = AccessFs.READ_FILE | AccessFs.READ_DIR
OWN = (
    READ
    | AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)


with suppress(LandlockError):
    get_abi_version()  # looks up the C library by running a program: once here, not in each child


def confine(setup: dict[str, Any]) -> None:
    cap_resources(setup["limits"])
    if setup["landlock"]:
        restrict_files(setup["readable"], setup["listable"], setup["scratch"])
    if setup["user"] is not None:
        become(setup["user"], setup["scratch"])
    die_with_parent()  # after the change of user, which would clear it
    restrict_calls(fixed_umask=setup["user"] is not None)


def become(user: int, scratch: str) -> None:
    os.chown(scratch, user, user)
    os.umask(0o077)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def cap_resources(limits: dict[str, float]) -> None:
    caps = {
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + limits["memory_mb"] * MB,
        resource.RLIMIT_FSIZE: limits["disk_mb"] * MB,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for name, cap in caps.items():
        resource.setrlimit(name, (int(cap), int(cap)))


def prepare(readable: list[list[Any]], listable: list[str]) -> None:
    """In the warm parent, which spares each child the checking of some hundreds of paths."""
    with suppress(LandlockError):  # a child will say so
        _library_rules(tuple(map(tuple, readable)), tuple(listable))


@functools.cache
def _library_rules(readable: tuple[tuple[Any, ...], ...], listable: tuple[str, ...]) -> Landlock:
    # Not strict: rights that an older Landlock lacks are covered by the seccomp filter.
    rules = Landlock(strict=False)
    # So are signals and sockets, whose scopes some RHEL 9 kernels claim to have and then reject.
    rules.allow_all_scope()
    for path, is_folder in readable:
        rules.add_path_rule(path, access=READ if is_folder else AccessFs.READ_FILE)
    rules.add_path_rule(*listable, access=AccessFs.READ_DIR)
    return rules


def restrict_files(readable: list[list[Any]], listable: list[str], scratch: str) -> None:
    """The last that is `readable` is the lab's own folder, and the others are libraries."""
    rules = _library_rules(tuple(map(tuple, readable[:-1])), tuple(listable))
    for path, is_folder in readable[-1:]:
        rules.add_path_rule(path, access=READ if is_folder else AccessFs.READ_FILE)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    # Its own list of loaded libraries, in which scikit-learn looks for BLAS.
    rules.add_path_rule("/proc/self/maps", access=AccessFs.READ_FILE)
    rules.add_path_rule(scratch, access=OWN)
    rules.apply()


def restrict_calls(fixed_umask: bool) -> None:
    def equal(index: int, value: int) -> Any:
        return seccomp.Arg(index, seccomp.EQ, value)

    def masked(index: int, mask: int, value: int) -> Any:
        return seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)

    rules: list[tuple[Any, ...]] = [(name,) for name in ALLOWED_CALLS]
    rules += [("fcntl", equal(1, command)) for command in ALLOWED_FCNTL]
    rules += [(name, equal(0, os.getpid())) for name in ("kill", "tgkill")]
    # A shared mapping can hold memory or disk that no limit counts.
    rules.append(("mmap", masked(3, mmap.MAP_SHARED, 0)))
    rules.append(("clone", masked(0, CLONE_THREAD, CLONE_THREAD)))
    rules.append(("prlimit64", equal(0, 0), equal(2, 0)))  # read its own limits, set none
    # Landlock before Linux 6.2 lets a read-only open truncate the file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.append((name, masked(flags, os.O_TRUNC, 0)))
        rules += [(name, masked(flags, os.O_ACCMODE, mode)) for mode in (os.O_WRONLY, os.O_RDWR)]

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for rule in rules:
        calls.add_rule(seccomp.ALLOW, *rule)
    # These answers make the C library and Python fall back to calls that are allowed.
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    calls.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    # Where modes protect, it may make no file that another student's process could open.
    calls.add_rule(seccomp.ERRNO(0) if fixed_umask else seccomp.ALLOW, "umask")
    calls.load()
