"""For each family that has them, the shapes of code in which it does no harm."""

from nitless.graders.fault import Fault
from nitless.graders.harmless import bugs, security

_CHECKS = bugs.CHECKS | security.CHECKS


def is_harmless(fault: Fault) -> bool:
    check = _CHECKS.get(fault.family.name)
    return check is not None and check(fault)
