"""A seccomp filter for the ways out that no namespace closes."""

import errno
import platform
import struct
from typing import NamedTuple


class _Calls(NamedTuple):
    architecture: int
    socket: int
    # add_key, request_key and keyctl: a run inherits our session's keyring.
    keyring: tuple[int, ...]


_CALLS = {
    "x86_64": _Calls(0xC000003E, 41, (248, 249, 250)),
    "aarch64": _Calls(0xC00000B7, 198, (217, 218, 219)),
}
# It can make sockets that the filter does not see.
_IO_URING_SETUP = 425
# It reaches a virtual machine's host, from any network namespace.
_AF_VSOCK = 40
_FIRST_X32_CALL = 0x40000000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
# Offsets in the kernel's `seccomp_data`.
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
# Each is an operation, how many to skip if true, how many if false, and an operand.
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
# As from a kernel that lacks the feature, which programs are ready for.
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def call_filter() -> bytes:
    """In classic BPF. On a processor whose numbers we lack, it allows everything."""
    program = [_ALLOW]
    if calls := _CALLS.get(platform.machine()):
        # Another instruction set numbers the same calls differently.
        program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, calls.architecture), _REFUSE]
        program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), _REFUSE]
        for number in (*calls.keyring, _IO_URING_SETUP):
            program += [(_IF_EQUAL, 0, 1, number), _REFUSE]
        program += [(_IF_EQUAL, 1, 0, calls.socket), _ALLOW]
        program += [(_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 1, _AF_VSOCK), _REFUSE, _ALLOW]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
